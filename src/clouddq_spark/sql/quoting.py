"""Names and values as Spark SQL. Users' text reaches our SQL only through here."""

import math
import re
from datetime import date, datetime, timezone
from decimal import Decimal

MOST_DECIMAL_DIGITS = 38


def ident(*parts: str) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)


def literal(value: str | bool | int | float | Decimal | date | None) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case str():
            return "'" + re.sub(r"[\\']|[\x00-\x1f]", _escape, value) + "'"
        case datetime():
            return f"TIMESTAMP '{value.astimezone(timezone.utc).isoformat(' ')}'"
        case date():
            return f"DATE '{value.isoformat()}'"
        case float():
            return f"{value!r}D" if math.isfinite(value) else f"double('{value}')"
        case _:
            return _exact_number(Decimal(value))


def _escape(found: re.Match[str]) -> str:
    return f"\\{found[0]}" if found[0] in "\\'" else f"\\u{ord(found[0]):04x}"


def _exact_number(number: Decimal) -> str:
    if number.is_finite() and abs(number.adjusted()) <= MOST_DECIMAL_DIGITS:
        text = f"{number:f}"
        if len(text.lstrip("-0").replace(".", "")) <= MOST_DECIMAL_DIGITS:
            return text
    return literal(float(number))


def without_variables(sql: str) -> str:
    """Keep Spark from filling in `${...}`, which it does even inside quotes.

    It makes one pass, and an unset variable becomes nothing, so `$${unset}{a}` reads `${a}`.
    """
    return sql.replace("${", "$${clouddq.unset}{")
