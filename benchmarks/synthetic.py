"""Seeded rows. The same arguments always give the same table."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from benchmarks.rules import COUNTRIES, CURRENCIES, STATUSES, WIDE_COLUMNS

Keys = Literal["sequential", "random", "skewed", "doubled"]
Integers = NDArray[np.int64]

SEED = 7
YEAR_START, YEAR = 1_704_067_200, 366 * 86_400
FIRST_NAMES = ("ana", "ben", "chloe", "dmitri", "elena", "farid", "grace", "hiroshi", "isabella")
LAST_NAMES = ("garcia", "smith", "muller", "kowalski", "tanaka", "okafor", "li", "johansson")
DOMAINS = ("example.com", "example.org", "mail.example.net", "shop.example", "post.example.com")


def orders(rows: range, total: int, keys: Keys = "sequential") -> pa.Table:
    """Some rows of a year of `total` orders. Rows past `total` are later orders."""
    dice = _Dice(rows)
    row = np.arange(rows.start, rows.stop)
    order, reference, customer = _keys(row, total, keys, dice)
    amount = dice.random.lognormal(4, 1, len(row)).clip(1, 9_999).round(2)
    discount = (amount * dice.random.choice([0, 0, 0.05, 0.1, 0.25], len(row))).round(2)
    ordered = YEAR_START + row * YEAR // total
    shipped = ordered + dice.spoil(dice.random.integers(3_600, 500_000, len(row)), -86_400, 0.004)
    stored = scramble if keys == "random" else np.asarray
    return pa.table(
        {
            "order_id": stored(order),
            "order_ref": dice.blank(_hexadecimal(reference), 0.0003),
            "customer_id": dice.blank(stored(customer), 0.002),
            "email": dice.blank(_emails(customer, dice), 0.02),
            "phone": dice.blank(_phones(customer, dice), 0.04),
            "country": dice.blank(dice.choose(COUNTRIES, "XX", 0.005), 0.003),
            "status": dice.blank(dice.choose(STATUSES, "unknown", 0.002), 0.001),
            "currency": dice.blank(dice.choose(CURRENCIES, "usd", 0.001), 0.0005),
            "channel": dice.blank(dice.choose(("web", "app", "store"), "phone", 0.05), 0.01),
            "amount": dice.blank(dice.spoil(amount, -amount, 0.003), 0.001),
            "discount": dice.blank(dice.spoil(discount, 999.99, 0.002), 0.01),
            "quantity": dice.blank(
                dice.spoil(dice.random.integers(1, 21, len(row), np.int32), 0, 0.001), 0.0005
            ),
            "tax": dice.blank(dice.spoil((amount * 0.2).round(2), -1, 0.0005), 0.005),
            "ordered_at": _times(ordered),
            "shipped_at": dice.blank(_times(shipped), 0.03),
        }
    )


def customers(total_orders: int, keys: Keys = "sequential") -> pa.Table:
    ids = np.arange(_customer_count(total_orders))
    return pa.table(
        {"customer_id": scramble(ids) if keys == "random" else ids, "name": _pick(LAST_NAMES, ids)}
    )


def wide(rows: range) -> pa.Table:
    dice = _Dice(rows)

    def column() -> pa.Array:
        values = dice.random.integers(0, 999, len(rows), np.int32)
        return dice.blank(dice.spoil(dice.spoil(values, 999, 0.001), -1, 0.002), 0.01)

    return pa.table({name: column() for name in WIDE_COLUMNS})


def scramble(numbers: Integers) -> Integers:
    """SplitMix64: one to one, and spread over all 64 bits."""
    bits = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits.view(np.int64)


class _Dice:
    def __init__(self, rows: range) -> None:
        self.random, self._size = np.random.default_rng([SEED, rows.start]), len(rows)

    def chance(self, share: float) -> NDArray[np.bool_]:
        return self.random.random(self._size) < share

    def spoil(self, values: np.ndarray, bad: np.ndarray | float, share: float) -> np.ndarray:
        return np.where(self.chance(share), bad, values)

    def blank(self, values: pa.Array | np.ndarray, share: float) -> pa.Array:
        return pc.if_else(self.chance(share), None, values)

    def choose(self, usual: Sequence[str], rare: str, share: float) -> pa.Array:
        numbers = self.spoil(self.random.integers(0, len(usual), self._size), len(usual), share)
        return _pick((*usual, rare), numbers)


def _customer_count(total_orders: int) -> int:
    return max(total_orders // 10, 1)


def _keys(row: Integers, total: int, keys: Keys, dice: _Dice) -> list[Integers]:
    def with_repeats(share: float) -> Integers:
        return dice.spoil(row, dice.random.integers(0, row + 1), share)

    known = _customer_count(total)
    customer = dice.random.integers(0, known, len(row))
    columns = [with_repeats(0.0005), with_repeats(0.0003)]
    if keys == "doubled":
        columns = [row % (total // 2)] * 2
    columns.append(dice.spoil(customer, customer + known, 0.005))
    if keys == "skewed":
        return [np.where(row % 2, 0, column) for column in columns]
    return columns


def _hexadecimal(numbers: Integers) -> pa.Array:
    halves = np.column_stack([scramble(2 * numbers), scramble(2 * numbers + 1)])
    digits = np.frombuffer(halves.astype("<i8").tobytes().hex().encode(), "S32")
    return pa.array(digits, pa.binary(32)).cast(pa.string())


def _emails(customer: Integers, dice: _Dice) -> pa.Array:
    at = _pick(("@", " at "), dice.chance(0.015).astype(np.int64))
    first, last = _pick(FIRST_NAMES, customer), _pick(LAST_NAMES, customer)
    return _joined(first, ".", last, _digits(customer), at, _pick(DOMAINS, customer))


def _phones(customer: Integers, dice: _Dice) -> pa.Array:
    bits = scramble(customer) & (2**62 - 1)
    line = dice.spoil(1000 + bits // 10**6 % 9000, 12, 0.025)
    area, exchange = _digits(200 + bits % 800), _digits(200 + bits // 1000 % 800)
    country = _pick(("+1", "+44", "+49", "+351"), customer)
    return _joined(country, " ", area, "-", exchange, "-", _digits(line))


def _pick(words: Sequence[str], numbers: Integers) -> pa.Array:
    return pa.array(words).take(numbers % len(words))


def _digits(numbers: Integers) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _times(seconds: Integers) -> pa.Array:
    return pa.array(seconds * 1_000_000, pa.timestamp("us", "UTC"))
