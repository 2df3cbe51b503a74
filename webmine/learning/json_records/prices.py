"""Write the prices of JSON records as what one pays now, in whole units of their currency."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from webmine.errors import UnreadableValueError
from webmine.learning.json_records.columns import JsonColumn
from webmine.learning.json_records.standard_names import StandardColumn
from webmine.values.conventions import Conventions
from webmine.values.conversion import convert

_PRICES = ("price", "sale_price", "old_price")
_MINOR_UNITS = re.compile(r"(?:^|_)(?:cent|pence|minor|unit_amount)(?:_|$)")
_DIGITS_KEY = re.compile(r"(?:minor_unit|fraction_digit|precision|decimal_place)$")
_SHOPIFY_KEYS = frozenset({"price_varie", "compare_at_price_varie", "variant_public_title"})
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def with_prices_settled(
    standard: dict[str, StandardColumn], columns: Sequence[JsonColumn], shown: str = ""
) -> dict[str, StandardColumn]:
    """Return the columns with `price` and `old_price` ready. `shown` is the page's visible text."""
    settled = {name: found for name, found in standard.items() if name not in _PRICES}
    price, sale, old = (standard.get(name) for name in _PRICES)
    if price is None and sale is not None:
        price, old = (old, None) if old and sale.column.presence < 1 else (None, old)
        price, sale = (price, sale) if price else (sale, None)
    if price is None:
        # A list price is the price, if there is no other.
        is_only_price = old and re.search("list|regular|retail", old.column.name)
        price, old = (old, None) if is_only_price else (None, None)
    if price is None:
        return settled
    divisor = _divisor(price.column, columns, standard.get("currency"), shown)
    now, before = _amount(price), _amount(old) if old else None
    if sale and now and (reduced := _amount(sale)):
        now, before = f"({reduced} > `0` && {reduced} || {now})", before or now
        old, price = old or price, replace(price, others=(sale.column,))
    elif sale and sale.column.presence == 1:
        price, now, before = sale, None, None
    elif sale:
        price = replace(price, keys=price.keys | {"find": [sale.keys["find"], price.keys["find"]]})
    if now and (divisor > 1 or price.others):
        price = replace(price, keys=price.keys | {"find": _divided(now, divisor)})
    if divisor == 1 and not _is_confirmed(price.column, columns, standard.get("currency"), shown):
        find = _divided(now or price.column.find_first, 100)
        sample = price.column.filled[0]
        price = price.doubted(f'may be in cents ({sample}). If so, give it "find": "{find}"')
    settled["price"] = price
    if old and now and before:
        # Many shops repeat the price, or write 0, where there is no old one.
        find = f"{before} > {now} && {_divided(before, divisor)} || `null`"
        settled["old_price"] = replace(old, keys=old.keys | {"find": find})
    elif old and old.column.firsts != price.column.firsts:
        settled["old_price"] = old
    return settled


def _amount(price: StandardColumn) -> str | None:
    """Return JMESPath for the price as a number, if it is written as a plain one."""
    column = price.column
    if column.is_number:
        return column.find_first
    is_plain = all(_PLAIN_NUMBER.fullmatch(str(value)) for value in column.filled)
    return f"to_number({column.find_first})" if is_plain else None


def _divided(amount: str, divisor: int) -> str:
    return f"divide({amount}, `{divisor}`)" if divisor > 1 else amount


def _divisor(
    price: JsonColumn, columns: Sequence[JsonColumn], currency: StandardColumn | None, shown: str
) -> int:
    """Return 100 for a price in cents. Its key, another column or the page must say so."""
    if not all(_WHOLE_NUMBER.fullmatch(str(value)) for value in price.filled):
        return 1
    for column in columns:
        if _DIGITS_KEY.search(column.name) and set(column.filled) in ({0}, {2}, {3}):
            return int(10 ** column.filled[0])
        if column.name.endswith("divisor") and set(column.filled) in ({100}, {1000}):
            return int(column.filled[0])
    if "micro" in price.name:
        return 1_000_000
    if _MINOR_UNITS.search(price.name):
        return int(10 ** _decimals_of(currency))
    # Shopify's themes and its Ajax API write hundredths in any currency, beside these keys.
    if price.is_number and _SHOPIFY_KEYS.intersection(column.name for column in columns):
        return 100
    if _is_shown(price, 100, shown) and not _is_shown(price, 1, shown):
        return 100
    others = (c for c in columns if c is not price and "price" in c.name and c.filled)
    return 100 if any(_is_multiple(other, price, 100) for other in others) else 1


def _decimals_of(currency: StandardColumn | None) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(str(currency.column.filled[0]).upper() if currency else "USD")


def _is_confirmed(
    price: JsonColumn, columns: Sequence[JsonColumn], currency: StandardColumn | None, shown: str
) -> bool:
    """Tell whether anything says that whole numbers are whole units."""
    if not _may_be_cents(price) or _decimals_of(currency) == 0:
        return True
    labels = (c for c in columns if c.is_text and not c.texts[0].isdecimal() and "price" in c.name)
    return _is_shown(price, 1, shown) or any(_is_multiple(label, price, 1) for label in labels)


def _is_multiple(other: JsonColumn, price: JsonColumn, factor: int) -> bool:
    pairs = [pair for pair in zip(other.firsts, price.firsts, strict=True) if all(pair)][:8]
    with suppress(UnreadableValueError):
        amounts = [(convert(str(a), "price", Conventions()), int(b)) for a, b in pairs]
        return bool(pairs) and all(round(factor * amount) == cents for amount, cents in amounts)
    return False


def _is_shown(price: JsonColumn, divisor: int, shown: str) -> bool:
    """Tell whether the page shows some of the prices, once they are divided."""
    values = list(dict.fromkeys(int(value) for value in price.filled if int(value)))[:12]
    found = 0
    for value in values if shown else ():
        whole, cents = divmod(value, divisor)
        digits = f"{whole:,}".replace(",", r"[.,'\s]?")
        decimals = rf"[.,]{cents:02}" if cents else r"(?:[.,]00)?"
        found += bool(re.search(rf"(?<![\d.,]){digits}{decimals}(?![.,]?\d)", shown))
    return found >= min(3, len(values)) > 0


def _may_be_cents(price: JsonColumn) -> bool:
    """Whole numbers such as 1999 and 4950 may be cents, and nothing in the JSON tells."""
    values = [str(value) for value in price.filled if value]
    are_whole = all(_WHOLE_NUMBER.fullmatch(value) and len(value) > 2 for value in values)
    return are_whole and any(len(value) > 3 or value.endswith("99") for value in values)
