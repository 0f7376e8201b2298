"""Unicode normalisation, which Spark lacks, from a table of the European scripts and signs."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import Literal

from clouddq_spark.sql.googlesql.casts import as_text
from clouddq_spark.sql.googlesql.functions.strings import characters
from clouddq_spark.sql.googlesql.registry import function, reader
from clouddq_spark.sql.googlesql.types import BOOL, STRING, array_of
from clouddq_spark.sql.googlesql.values import Call, Value, each, invalid, let
from clouddq_spark.sql.quoting import literal

Form = Literal["NFD", "NFKD"]

_COVERED = [(0x80, 0x52F), (0x1E00, 0x218F), (0x3000, 0x3000), (0xFB00, 0xFB06), (0xFF01, 0xFF5E)]
_ACCENT = r"[\x{300}-\x{36F}]"
_NOT_ASCII = literal(r"[^\x00-\x7F]")

reader("search_text")(str)


@reader("form")
def read_form(text: str) -> str:
    if text not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise invalid(f"{text} is no normal form")
    return text


@cache
def _letters() -> list[str]:
    return [chr(code) for first, last in _COVERED for code in range(first, last + 1)]


@cache
def _decompositions(form: Form, fold: bool) -> dict[str, str]:
    def decomposed(letter: str) -> str:
        parts = unicodedata.normalize(form, letter)
        return unicodedata.normalize(form, parts.casefold()) if fold else parts

    return {letter: parts for letter in _letters() if (parts := decomposed(letter)) != letter}


@cache
def _compositions() -> dict[str, str]:
    wholes = _decompositions("NFD", False).values()
    return {parts: unicodedata.normalize("NFC", parts) for parts in wholes if len(parts) > 1}


@cache
def _beyond_the_table(form: Form) -> str:
    """A pattern for the other characters that normalising could change."""

    covered = set(_letters())

    def changes(code: int) -> bool:
        letter = chr(code)
        if unicodedata.combining(letter) or unicodedata.category(letter) == "Mc":
            return code not in range(0x300, 0x370)
        is_jamo = code in range(0x1100, 0x1200)
        return is_jamo or not (letter in covered or unicodedata.is_normalized(form, letter))

    runs = [list(codes) for change, codes in groupby(range(0x30000), changes) if change]
    return f"[{''.join(f'{chr(run[0])}-{chr(run[-1])}' for run in runs)}]"


def _looked_up(table: dict[str, str], key: Value) -> str:
    entries = literal("\n".join(f"{old}\t{new}" for old, new in table.items()))
    return rf"str_to_map({entries}, '\n', '\t')[{key}]"


def _decompose(text: Value, form: Form, fold: bool) -> str:
    def one(letter: Value) -> str:
        found = _looked_up(_decompositions(form, fold), letter)
        return f"coalesce({found}, {f'lower({letter})' if fold else letter})"

    return f"array_join({each(characters(text), one)}, '')"


@function("NORMALIZE NORMALIZE_AND_CASEFOLD", "STRING form?")
def normalize(call: Call, text: Value, form: str = "NFC") -> Value:
    fold = call.name.endswith("CASEFOLD")
    apart: Form = "NFKD" if "K" in form else "NFD"
    # Even SAFE. must not turn what is our limit into a NULL.
    refusal = Call(call.name).fail("a script or a run of accents that is not supported")

    def settle(cluster: Value) -> str:
        def chosen(whole: Value) -> str:
            known = f"coalesce({whole}, {cluster})" if form.endswith("C") else cluster
            return f"IF(length({cluster}) > 2 AND {whole} IS NULL, {refusal}, {known})"

        return let(_looked_up(_compositions(), cluster), chosen)

    pattern = literal(f"(?s).{_ACCENT}*")
    parts = Value(
        f"regexp_extract_all({_decompose(text, apart, fold)}, {pattern}, 0)", array_of(STRING)
    )
    return Value(
        f"(CASE WHEN {text} RLIKE {literal(_beyond_the_table(apart))} THEN {refusal}"
        f" WHEN {text} RLIKE {_NOT_ASCII} THEN array_join({each(parts, settle)}, '')"
        f" ELSE {f'lower({text})' if fold else text} END)",
        STRING,
    )


@function("CONTAINS_SUBSTR", "ANY search_text")
def contains_substr(call: Call, value: Value, needle: str) -> Value:
    if value.kind == "STRUCT":
        tests = [contains_substr(call, field, needle).sql for _, field in value.fields()]
        return Value(f"({' OR '.join(tests)})", BOOL)
    if value.kind == "ARRAY":
        return Value(each(value, lambda x: contains_substr(call, x, needle), "exists"), BOOL)
    text, table = as_text(value), _decompositions("NFKD", True)
    folded = f"IF({text} RLIKE {_NOT_ASCII}, {_decompose(text, 'NFKD', True)}, lower({text}))"
    wanted = re.escape("".join(table.get(letter, letter.lower()) for letter in needle))
    return Value(f"({folded} RLIKE {literal(f'{wanted}(?!{_ACCENT})')})", BOOL)
