"""`$name` in rule SQL. Arguments are SQL and are pasted as typed; `$column` is only a name."""

import re
from collections.abc import Mapping

from clouddq_spark.checks.tables import Dialect
from clouddq_spark.frontends.reading.nodes import MOST_BYTES, Node
from clouddq_spark.frontends.reading.problems import Problems
from clouddq_spark.frontends.reading.scalars import VALUE
from clouddq_spark.sql.quoting import ident, literal

PLACEHOLDER = re.compile(r"\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", re.ASCII)
COLUMN = r"\$(?:column(?![A-Za-z0-9_])|\{column\})"
SQL_CONSTANT = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|true|false|null", re.IGNORECASE)
# Each quoted form runs to the end of the text if it is not closed, so nothing is scanned twice.
PIECES: dict[Dialect, str] = {
    "spark": r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))
        | (?P<raw>\b[rR](?:'[^']*'?|"[^"]*"?))
        | (?P<string>(?P<quote>['"])(?:\\.?|[^\\])*?(?:(?P=quote)|\Z))
        | (?P<name>`[^`]*`?)""",
    "bigquery": r"""(?P<comment>(?:--|\#)[^\n]*|/\*.*?(?:\*/|\Z))
        | (?P<string>(?P<raw>\b[rR])?(?P<quote>'{3}|"{3}|['"])(?:\\.?|[^\\])*?(?:(?P=quote)|\Z))
        | (?P<name>`(?:\\.?|[^\\`])*`?)""",
}
WORD = rf"(?P<word>(?:\$\$|{COLUMN}|\w)+)"


def names_in(text: str) -> set[str]:
    return {bare or braced for bare, braced in PLACEHOLDER.findall(text)} - {""}


def argument_text(node: Node, problems: Problems) -> str:
    """A list becomes `[1, 'a']`, as in CloudDQ."""
    if not isinstance(node.value, list):
        return str(VALUE.read(node, problems))
    items = []
    for item in node.value:
        text = argument_text(Node(item.value, item.at, node.name, item.style), problems)
        is_bare = item.style == "plain" and SQL_CONSTANT.fullmatch(text)
        items.append(text if is_bare or isinstance(item.value, list) else literal(text))
    return f"[{', '.join(items)}]"


def with_arguments(text: str, arguments: Mapping[str, str]) -> str:
    """Leaves `$column` and `$$` for `with_column`. An argument's own `$$` comes through that."""
    escaped = {name: value.replace("$$", "$$$$") for name, value in arguments.items()}
    _refuse_growth(sum(len(escaped.get(a or b, "")) for a, b in PLACEHOLDER.findall(text)))
    return PLACEHOLDER.sub(lambda found: escaped.get(found[1] or found[2], found[0]), text)


def with_column(text: str, column: str, dialect: Dialect) -> str:
    """Writes the name so that it stays a name, or text, wherever the placeholder stands."""
    _refuse_growth(text.count("$") * len(column))

    def fill(piece: re.Match[str]) -> str:
        if piece["comment"] or "column" not in names_in(piece[0]):
            return piece[0]
        if piece["word"]:
            return _in_code(piece, column, dialect)
        if piece["name"]:
            return _paste(piece[0], _quoted(column, dialect)[1:-1])
        if not piece["raw"]:
            return _paste(piece[0], literal(column)[1:-1].replace('"', '\\"'))
        if re.search(r"""['"\\\n]""", column):
            raise ValueError(f"the column name {column!r} cannot stand in a raw string")
        return _paste(piece[0], column)

    return re.sub(f"{PIECES[dialect]}|{WORD}", fill, text, flags=re.VERBOSE | re.DOTALL)


def _in_code(word: re.Match[str], column: str, dialect: Dialect) -> str:
    name = _quoted(_paste(word[0], column), dialect)
    is_qualified = word.string[word.start() - 1 : word.start()] == "."
    # Alone, `data` would mean the table.
    return f"data.{name}" if name.lower() == "`data`" and not is_qualified else name


def _quoted(name: str, dialect: Dialect) -> str:
    return ident(name) if dialect == "spark" else "`" + re.sub(r"([\\`])", r"\\\1", name) + "`"


def _paste(text: str, column: str) -> str:
    return re.sub(rf"\$\$|{COLUMN}", lambda found: "$$" if found[0] == "$$" else column, text)


def _refuse_growth(characters: int) -> None:
    if characters > MOST_BYTES:
        raise ValueError(f"with its arguments, the SQL is over the limit of {MOST_BYTES >> 20} MB")
