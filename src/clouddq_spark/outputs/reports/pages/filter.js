// Narrows the list of rules by typed words, by a tag, and by one table, column or dimension.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const search = document.getElementById("search");
  const facetChip = document.getElementById("facet");
  const rules = all(".rule").map((element) => ({
    element,
    tags: element.dataset.tags.split(" "),
    text: all(":scope > summary, .description, .message", element)
      .reduce((text, part) => `${text} ${part.textContent}`, element.dataset.table)
      .toLowerCase(),
  }));
  let tag = "";
  let facet = null;

  function apply() {
    const words = search.value.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const { element, tags, text } of rules) {
      const matches =
        (!tag || tags.includes(tag)) &&
        (!facet || element.dataset[facet.dataset.facet] === facet.value) &&
        words.every((word) => text.includes(word));
      element.hidden = !matches;
      shown += matches;
    }
    for (const section of all(".rules")) {
      section.hidden = !section.querySelector(".rule:not([hidden])");
    }
    document.getElementById("nothing").hidden = shown > 0;
    document.getElementById("shown").value =
      `${shown.toLocaleString("en")} of ${rules.length.toLocaleString("en")}`;
  }

  function chooseTag(button) {
    tag = button.dataset.tag;
    for (const other of all("[data-tag]")) other.setAttribute("aria-pressed", other === button);
    apply();
  }

  function chooseFacet(button) {
    facet?.setAttribute("aria-pressed", false);
    facet = button === facet ? null : button;
    facet?.setAttribute("aria-pressed", true);
    facetChip.hidden = !facet;
    facetChip.textContent = facet ? `${facet.querySelector(".label").firstChild?.textContent} ×` : "";
    apply();
    document.dispatchEvent(new CustomEvent("facet", { detail: facet?.value }));
  }

  search.addEventListener("input", apply);
  facetChip.addEventListener("click", () => chooseFacet(facet));
  for (const button of all("[data-tag]")) button.onclick = () => chooseTag(button);
  for (const button of all("[data-facet]")) button.onclick = () => chooseFacet(button);
  apply();
})();
