"""The user's options for text files: Spark's own, and a few of ours."""

import codecs
import csv
import re
from collections.abc import Mapping

from clouddq_spark.errors import RuleError

SYNONYMS = {"delimiter": "sep", "charset": "encoding", "skiprows": "skip_rows"}
# Lines and types are ours to judge: these would hide records or change a cell's text.
OVERRULED = {
    "basepath",
    "columnnameofcorruptrecord",
    "columnpruning",
    "dropfieldifallnull",
    "enforceschema",
    "inferschema",
    "recursivefilelookup",
    "samplingratio",
}
PERMISSIVE_ONLY = (
    "Option {} would hide bad records or stop at the first. "
    "Remove it: they are counted under WELL_FORMED and rejected."
)


class Options(dict[str, str]):
    """Options under their lower-case names."""

    def __init__(self, given: Mapping[str, str]) -> None:
        lower_case = {key.lower(): str(value) for key, value in given.items()}
        super().__init__(
            (SYNONYMS.get(key, key), value)
            for key, value in lower_case.items()
            if key not in OVERRULED
        )
        if self.pop("mode", "PERMISSIVE").upper() != "PERMISSIVE":
            raise RuleError(PERMISSIVE_ONLY.format("`mode`"))
        if self.get("unescapedquotehandling", "").upper() in ("SKIP_VALUE", "RAISE_ERROR"):
            raise RuleError(PERMISSIVE_ONLY.format("`unescapedQuoteHandling`"))
        if self.get("linesep", "\n") not in ("\n", "\r", "\r\n"):
            raise RuleError("Option `lineSep`: records must end in LF, CRLF or CR.")
        self.pop("linesep", None)
        if self.flag("ignoreCorruptFiles") or self.flag("ignoreMissingFiles"):
            raise RuleError(
                "Options `ignoreCorruptFiles` and `ignoreMissingFiles` would leave rows "
                "unchecked. Remove them."
            )

    def flag(self, name: str) -> bool | None:
        value = self.get(name.lower())
        if value is not None and value.lower() not in ("true", "false"):
            raise RuleError(f"Option `{name}` must be true or false, not {value!r}.")
        return None if value is None else value.lower() == "true"

    def character(self, name: str, default: str) -> str:
        """One character, or none to switch the feature off."""
        value = self.get(name, default).strip("\0")
        if len(value) > 1:
            raise RuleError(f"Option `{name}` must be one character, not {value!r}.")
        return value

    @property
    def has_header(self) -> bool:
        return self.flag("header") is not False

    @property
    def column_names(self) -> tuple[str, ...]:
        listed = csv.reader([self.get("column_names", "")], skipinitialspace=True)
        return tuple(name.strip() for name in next(listed))

    @property
    def sep(self) -> str | None:
        if "sep" not in self:
            return None
        sep = re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), self["sep"])
        if not sep or "\n" in sep or "\r" in sep:
            raise RuleError("Option `sep` cannot be empty or hold a line break.")
        return sep.replace("\\t", "\t")

    @property
    def skip_rows(self) -> int | None:
        value = self.get("skip_rows")
        if value is not None and not value.isdecimal():
            raise RuleError(f"Option `skip_rows` must be a number of lines, not {value!r}.")
        return None if value is None else int(value)

    @property
    def decimal(self) -> str | None:
        if self.get("decimal") not in (None, ",", "."):
            raise RuleError(f'Option `decimal` must be "," or ".", not {self["decimal"]!r}.')
        return self.get("decimal")

    @property
    def encoding(self) -> str | None:
        """Python's name for the encoding."""
        if "encoding" not in self:
            return None
        try:
            "".encode(self["encoding"])
        except LookupError:
            raise RuleError(f"Option `encoding`: {self['encoding']!r} is not known.") from None
        return codecs.lookup(self["encoding"]).name.removesuffix("-sig")
