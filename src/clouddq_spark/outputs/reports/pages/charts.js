// Draws the dashboard's score charts, and a rule's trend when that rule is opened.
(() => {
  const COLOURS = ["#3b82f6", "#f08c1a", "#14b8a6", "#e0529c", "#8b5cf6", "#7fae1b", "#e5484d", "#a1805c"];
  // uPlot's tick formats: the least step in seconds, the format, and what a new day adds.
  const TIME_TICKS = [
    [28 * 86400, "{MMM} {YYYY}"],
    [86400, "{MMM} {D}"],
    [60, "{HH}:{mm}", null, null, "\n{MMM} {D}"],
    [0, "{HH}:{mm}:{ss}"],
  ];
  const scores = JSON.parse(document.getElementById("scores").textContent);
  const labels = new Map(scores.labels);
  const labelOf = (name) => labels.get(name) ?? name;
  const theme = (name) => () => getComputedStyle(document.body).getPropertyValue(name);
  const number = (value) =>
    value.toLocaleString("en", Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : {});
  const minute = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ");
  const plots = new Map();
  const resizer = new ResizeObserver((entries) => {
    for (const { target, contentRect: { width } } of entries) {
      const plot = plots.get(target);
      if (width) plot.setSize({ width, height: plot.height });
    }
  });

  // With the pointer elsewhere, the legend shows the latest values.
  const legend = (format) => (plot, value, series, index) => {
    const shown = index == null ? plot.data[series].at(-1) : value;
    return shown == null ? "–" : format(shown);
  };

  function draw(element, times, lines, { height, range, tick, format }) {
    const grid = { stroke: theme("--line"), width: 1 };
    const axis = { stroke: theme("--muted"), grid, ticks: grid, font: "11px system-ui, sans-serif" };
    const hourAround = [times[0] - 1800, times[0] + 1800];
    const options = {
      width: element.clientWidth,
      height,
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      scales: { x: { range: (_, min, max) => (times.length > 1 ? [min, max] : hourAround) }, y: { range } },
      axes: [
        { ...axis, size: 40, space: 70, grid: { show: false }, values: TIME_TICKS },
        { ...axis, size: 52, values: (_, ticks) => ticks.map(tick) },
      ],
      legend: { markers: { width: 0, fill: (plot, series) => plot.series[series].stroke(plot, series) } },
      series: [
        { label: "UTC", value: legend(minute) },
        ...lines.map(({ label, stroke, width = 1.5 }) => ({
          label,
          stroke,
          width,
          value: legend(format),
          points: { size: 5, space: 14, fill: stroke },
        })),
      ],
    };
    plots.get(element)?.destroy();
    plots.set(element, new uPlot(options, [times, ...lines.map((line) => line.values)], element));
    resizer.observe(element);
  }

  function scoreOf(members) {
    const sum = (name, index) => members.reduce((total, series) => total + series[name][index], 0);
    return scores.times.map((_, index) => {
      const total = sum("total", index);
      return total ? (100 * sum("passed", index)) / total : null;
    });
  }

  // The whole, and as many of its parts as there are colours: those with the lowest score now.
  function drawScores(id, whole, parts, key) {
    const names = [...new Set(parts.map((series) => series[key]))].filter(Boolean).sort();
    const lines = names
      .map((name) => ({ label: labelOf(name), values: scoreOf(parts.filter((series) => series[key] === name)) }))
      .sort((a, b) => (a.values.at(-1) ?? 101) - (b.values.at(-1) ?? 101))
      .slice(0, COLOURS.length)
      .map((line, index) => ({ ...line, stroke: COLOURS[index] }));
    const all = { label: "All", values: scoreOf(whole), stroke: theme("--text"), width: 2.5 };
    const element = document.getElementById(id);
    element.previousElementSibling.querySelector(".cut").textContent =
      names.length > lines.length ? `the lowest ${lines.length} of ${names.length}` : "";
    draw(element, scores.times, [all, ...lines], {
      height: 210,
      range: (_, min) => [Math.max(0, Math.floor(((min ?? 0) - 1) / 10) * 10), 100],
      tick: (value) => `${value}%`,
      format: (value) => (99.9 < value && value < 100 ? ">99.9%" : `${+value.toFixed(1)}%`),
    });
  }

  function drawScoreCharts(table) {
    if (!scores.times.length) return;
    const chosen = scores.series.filter((series) => !table || series.table === table);
    document.getElementById("dimension-scope").textContent = labelOf(table) ?? "";
    drawScores("by-table", scores.series, chosen, "table");
    drawScores("by-dimension", chosen, chosen, "dimension");
  }

  function drawTrend({ target }) {
    const element = target.open && target.querySelector("[data-chart]");
    if (!element || plots.has(element)) return;
    const { unit, times, values } = JSON.parse(element.dataset.chart);
    draw(element, times, [{ label: unit, values, stroke: theme("--accent"), width: 2 }], {
      height: 160,
      range: (_, min, max) => uPlot.rangeNum(Math.min(min, 0), Math.max(max, 0) || 1, 0.1, true),
      tick: (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }),
      format: number,
    });
  }

  document.addEventListener("facet", (event) => drawScoreCharts(event.detail));
  document.addEventListener("toggle", drawTrend, true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    for (const plot of plots.values()) plot.redraw();
  });
  drawScoreCharts();
})();
