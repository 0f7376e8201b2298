"""The rules, in no tool's words. Every contestant translates these same values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    column: str

    @property
    def id(self) -> str:
        return f"{self.column}_{type(self).__name__}".upper()


@dataclass(frozen=True)
class Present(Rule):
    """Not NULL."""


@dataclass(frozen=True)
class Listed(Rule):
    values: tuple[str, ...]


@dataclass(frozen=True)
class Between(Rule):
    """Both ends are allowed."""

    least: int
    most: int


@dataclass(frozen=True)
class Forbidden(Rule):
    value: int


@dataclass(frozen=True)
class Pattern(Rule):
    pattern: str


@dataclass(frozen=True)
class NotBelow(Rule):
    other: str

    @property
    def sql(self) -> str:
        return f"{self.column} >= {self.other}"


@dataclass(frozen=True)
class Unique(Rule):
    """Occurs once."""


@dataclass(frozen=True)
class Known(Rule):
    """Occurs in the column of the same name in `customers`."""


@dataclass(frozen=True)
class Counts:
    """What is true of a rule on a table. Each tool reports its own mix of these."""

    rows: int
    nulls: int
    """Rows with NULL in the rule's column."""
    failed: int
    """Rows that break the rule. Only `Present` counts a NULL here."""
    unknown: int = 0
    """Rows where `NotBelow` compares with a NULL on either side."""
    repeated_keys: int = 0
    """Values, other than NULL, that `Unique` finds more than once."""
    missing_keys: int = 0
    """Distinct values, other than NULL, that `Known` does not find."""


ORDERS_SCHEMA = {
    "order_id": "BIGINT",
    "order_ref": "STRING",
    "customer_id": "BIGINT",
    **dict.fromkeys(("email", "phone", "country", "status", "currency", "channel"), "STRING"),
    "amount": "DOUBLE",
    "discount": "DOUBLE",
    "quantity": "INT",
    "tax": "DOUBLE",
    "ordered_at": "TIMESTAMP",
    "shipped_at": "TIMESTAMP",
}
COUNTRIES = ("US", "GB", "DE", "FR", "ES", "IT", "NL", "SE", "PL", "CA", "MX", "BR", "JP", "IN")
STATUSES = ("placed", "paid", "shipped", "delivered", "returned", "cancelled")
CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CAD", "BRL")
WIDE_COLUMNS = tuple(f"c{number:03}" for number in range(300))

ROW_RULES: tuple[Rule, ...] = (
    *(Present(column) for column in ORDERS_SCHEMA if column != "shipped_at"),
    Listed("country", COUNTRIES),
    Listed("status", STATUSES),
    Listed("currency", CURRENCIES),
    Between("amount", 0, 10_000),
    Between("discount", 0, 500),
    Between("quantity", 1, 100),
    Between("tax", 0, 2_500),
    Pattern("email", r"^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$"),
    Pattern("phone", r"^\+?[0-9]{1,3}[ -]?\(?[0-9]{3}\)?[ -]?[0-9]{3}[ -]?[0-9]{4}$"),
    NotBelow("amount", "discount"),
    NotBelow("shipped_at", "ordered_at"),
)
RULE_SETS: dict[str, tuple[Rule, ...]] = {
    "rows": ROW_RULES,
    "orders": (*ROW_RULES, Unique("order_id"), Unique("order_ref"), Known("customer_id")),
    "wide": tuple(
        rule
        for column in WIDE_COLUMNS
        for rule in (Present(column), Between(column, 0, 1000), Forbidden(column, 999))
    ),
}
