"""YAML as nodes. Built from the parser's events, so that limits bite before memory or stack do."""

import re
from dataclasses import dataclass, field

import yaml

from clouddq_spark.errors import Location, SpecError
from clouddq_spark.frontends.reading.nodes import Allowance, Node, Style, mistake
from clouddq_spark.frontends.reading.problems import Problems, shown

# The compiled parser is missing when PyYAML is imported from a zip.
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
STYLES: dict[str | None, Style] = {"": "plain", None: "plain", "|": "block", ">": "block"}
QUOTE_IT = "Put the value in quotes if it is meant as text."


def parse(content: bytes, file: str, allowance: Allowance, problems: Problems) -> list[Node]:
    """The file's documents, less the empty ones."""
    if content.lstrip().startswith(b"{"):
        # JSON may be indented with tabs, which the pure parser refuses.
        content = re.sub(rb"(?m)^\t+", b" ", content)
    composer = _Composer(file, allowance, problems)
    try:
        for event in yaml.parse(content, LOADER):
            composer.take(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, content, file) from None
    except yaml.reader.ReaderError as error:
        at = Location(file, content.count(b"\n", 0, error.position) + 1)
        raise mistake(at, f"not UTF-8 text: {error.reason}", "Save the file as UTF-8.") from None
    except (ValueError, OverflowError):
        raise mistake(Location(file), "not valid YAML: an escape names no character") from None
    return [document for document in composer.documents if not document.is_null]


def _syntax_error(error: yaml.MarkedYAMLError, content: bytes, file: str) -> SpecError:
    """PyYAML's own message quotes the line, which may hold a password."""
    mark = error.problem_mark or error.context_mark
    line = mark.line if mark else 0
    # The parser often trips one line after the mistake.
    typed = b"".join(content.splitlines()[max(line - 1, 0) : line + 1])
    hint = ""
    if b"\t" in typed:
        hint = "There is a tab here or just above. YAML is indented with spaces."
    elif "\N{NO-BREAK SPACE}".encode() in typed:
        hint = "There is a no-break space here or just above. Use ordinary spaces."
    elif b"${" in typed:
        hint = "Between brackets, a value that holds ${...} needs quotes."
    elif "escape" in str(error.problem):
        hint = "A backslash in double quotes is an escape. Use single quotes."
    elif error.context and error.context_mark and error.context_mark.line != line:
        hint = f"Found {error.context} that starts on line {error.context_mark.line + 1}."
    cause = re.sub(r" '[^']{3,}'", "", str(error.problem))
    return mistake(Location(file, line + 1), f"not valid YAML: {cause}", hint)


@dataclass(slots=True)
class _Open:
    """A list or a map whose end has not come yet."""

    node: Node
    anchor: str | None
    spent_before: tuple[int, int]
    is_in_brackets: bool
    height: int = 1
    key: Node | None = None
    merged: list[Node] = field(default_factory=list)


class _Composer:
    def __init__(self, file: str, allowance: Allowance, problems: Problems) -> None:
        self.file = file
        self.allowance = allowance
        self.problems = problems
        self.documents: list[Node] = []
        self.open: list[_Open] = []
        self.anchors: dict[str | None, tuple[Node, int, int, int]] = {}
        self.at = Location(file, 1)

    def take(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionEndEvent):
            self._close(self.open.pop())
        elif isinstance(event, yaml.NodeEvent):
            if event.start_mark and event.start_mark.line + 1 != self.at.line:
                self.at = Location(self.file, event.start_mark.line + 1)
            self._start(event)

    def _start(self, event: yaml.NodeEvent) -> None:
        tag = getattr(event, "tag", None)
        if tag and not re.fullmatch(r"tag:yaml.org,2002:\w+", tag):
            raise mistake(self.at, "a value that starts with ! is a YAML tag", QUOTE_IT)
        if isinstance(event, yaml.ScalarEvent):
            style = "quoted" if tag and tag.endswith(":str") else STYLES.get(event.style, "quoted")
            node = Node(event.value, self.at, style=style)
            self.allowance.spend(self.at, 0, 1, len(event.value))
            self.anchors[event.anchor] = (node, 0, 1, len(event.value))
            self._attach(node, 0)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise mistake(self.at, "this alias (*) has no complete anchor before it", QUOTE_IT)
            node, height, values, characters = self.anchors[event.anchor]
            self.allowance.spend(self.at, len(self.open) + height, values, characters)
            self._attach(Node(node.value, self.at, style=node.style), height)
        else:
            node = Node({} if isinstance(event, yaml.MappingStartEvent) else [], self.at)
            spent = (self.allowance.values, self.allowance.characters)
            self.open.append(_Open(node, event.anchor, spent, getattr(event, "flow_style", False)))
            self.allowance.spend(self.at, len(self.open), 1, 0)

    def _close(self, done: _Open) -> None:
        for source in done.merged:
            if not isinstance(source.value, dict) or not isinstance(done.node.value, dict):
                raise source.mistake("<< must be followed by a map or a list of maps")
            for key, node in source.value.items():
                done.node.value.setdefault(key, node)
        values = self.allowance.values - done.spent_before[0]
        characters = self.allowance.characters - done.spent_before[1]
        self.anchors[done.anchor] = (done.node, done.height, values, characters)
        self._attach(done.node, done.height)

    def _attach(self, node: Node, height: int) -> None:
        if not self.open:
            self.documents.append(node)
            return
        parent = self.open[-1]
        parent.height = max(parent.height, height + 1)
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.key is None:
            parent.key = node
        else:
            self._put(parent, parent.key, node)
            parent.key = None

    def _put(self, parent: _Open, key: Node, node: Node) -> None:
        assert isinstance(parent.node.value, dict)
        if not isinstance(key.value, str):
            raise key.mistake("a key cannot be a list or a map", QUOTE_IT)
        if key.value.startswith("\N{NO-BREAK SPACE}"):
            raise key.mistake("this line is indented with no-break spaces", "Use ordinary spaces.")
        if key.value == "<<" and key.style == "plain":
            parent.merged += node.value if isinstance(node.value, list) else [node]
            return
        if parent.is_in_brackets and node.is_null and not node.value:
            hint = "Put a space after each colon, and quotes around a value that holds a comma."
            self.problems.error(key.at, "an entry between { and } has no value", hint)
            return
        node.name, node.at = key.value, key.at
        first = parent.node.value.setdefault(key.value, node)
        if first is not node and not first.says_same(node):
            self.problems.given_twice(shown(key.value), first, node)
