"""Choose, among the prices of a schema.org offer, the one that an ordinary buyer pays now."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from enum import IntEnum
from typing import Any

from webmine.config.validation import as_list
from webmine.errors import UnreadableValueError
from webmine.extractors.deadlines import has_come
from webmine.extractors.entities import EMPTY, Entity, types_of
from webmine.extractors.metadata_amounts import read_amount
from webmine.values.conventions import Conventions
from webmine.values.json_values import objects_in

_HINT = 'Pick one with "find", from offers.priceSpecification'

_SALE = re.compile(r"^sale(?!s)|special|promo|discount|reduced")
_NOT_ASKED = re.compile(r"strike|srp|rrp|uvp|suggested|recommended|minimum|invoice|^was|^old")
_PART_PAYMENT = re.compile(r"instal|downpayment|fee")
_CHARGES = frozenset({"deliverychargespecification", "paymentchargespecification"})
_ANY_BUYER = re.compile(r"enduser|consumer|public$|all$")
# Units as UN/CEFACT codes, and as words.
_PIECE = re.compile(r"|c62|h87|ea|pce|nar|each|items?|pieces?|pcs?|units?|st(?:k|ück)?\.?")
_PERIOD = re.compile(r"ann|mon|wee|day|hur|(?:per )?(?:year|month|week|day|night|hour)(?:s|ly)?")


class _Kind(IntEnum):
    """What a price is. The lowest kind is paid, and none from `NOT_ASKED` on."""

    SALE = 0
    PLAIN = 1
    LIST = 2
    RATE = 3
    BULK = 4
    NOT_ASKED = 5
    PART = 6
    MEASURE = 7
    RESTRICTED = 8
    OTHER_TIME = 9


_UNPAID = {
    _Kind.NOT_ASKED: "a former or suggested price",
    _Kind.PART: "an instalment or a fee",
    _Kind.MEASURE: "a price for a unit of measure",
    _Kind.RESTRICTED: "a price for members or the trade",
    _Kind.OTHER_TIME: "a price that is not valid now",
}


def price_to_pay(offer: Entity, conventions: Conventions) -> Entity:
    """Return the offer or the specification whose `price` is paid, or {} if there is no price.

    Raises `UnreadableValueError` if no price is an ordinary buyer's, or several are.
    """

    def amount(priced: Entity) -> Any:
        currency = priced.get("priceCurrency") or offer.get("priceCurrency")
        return read_amount(priced["price"], "price", currency, conventions)

    specifications = [s for s in objects_in(offer.get("priceSpecification")) if has_price(s)]
    if has_price(offer) and _is_restricted(offer):
        raise UnreadableValueError(f"the metadata has only {_UNPAID[_Kind.RESTRICTED]}")
    if not specifications:
        return offer if has_price(offer) else {}
    if currency := offer.get("priceCurrency"):
        alike = [s for s in specifications if s.get("priceCurrency", currency) == currency]
        if has_price(offer) and not alike:
            return offer
        specifications = alike or specifications
    if not has_price(offer):
        return _best(specifications, amount)
    with suppress(UnreadableValueError):
        best = _best(specifications, amount)
        if _replaces(best, amount(offer), specifications, amount):
            return best
    return offer


def has_price(priced: Entity) -> bool:
    return priced.get("price") not in EMPTY


def is_ordinary(offer: Entity) -> bool:
    """Tell whether anyone can take the offer now, for a single item."""
    return _kind(offer) < _Kind.BULK


def _replaces(
    best: Entity, own: float, specifications: list[Entity], amount: Callable[[Entity], Any]
) -> bool:
    """The offer's own price stands, unless its specifications show that it is not the one paid."""
    if _kind(best) == _Kind.SALE:
        return bool(amount(best) < own or not own)
    kinds = {_kind(s) for s in specifications if amount(s) == own}
    is_other_kind = not own or (kinds and min(kinds) > _Kind.PLAIN)
    return bool(is_other_kind) and _kind(best) == _Kind.PLAIN


def _best(specifications: list[Entity], amount: Callable[[Entity], Any]) -> Entity:
    # Shops leave old end dates on prices that still hold, so dates count only if a price is valid.
    is_stale = all(_has_ended(s) for s in specifications)
    if is_stale:
        specifications = [s for s in specifications if not _is_sale(s)] or specifications
        is_stale = not _is_sale(specifications[0])
    ranks = [_rank(s, is_stale) for s in specifications]
    best = min(ranks)
    if best[0] in _UNPAID:
        raise UnreadableValueError(f"the metadata has only {_UNPAID[best[0]]}. {_HINT}")
    tied = [s for s, rank in zip(specifications, ranks, strict=True) if rank == best]
    if len(tied) > 1 and len(amounts := set(map(amount, tied))) > 1:
        cause = f"has {len(amounts)} prices, from {min(amounts)} to {max(amounts)}"
        raise UnreadableValueError(f"an offer in the metadata {cause}. {_HINT}")
    return tied[0]


def _rank(priced: Entity, ignore_dates: bool) -> tuple[_Kind, float, bool, bool]:
    """Within a kind, prefer the smallest order, a price with tax, and one for a limited time."""
    lacks_tax = str(priced.get("valueAddedTaxIncluded")).lower() == "false"
    is_open_ended = not (priced.get("validFrom") or priced.get("validThrough"))
    return _kind(priced, ignore_dates), _smallest_order(priced), lacks_tax, is_open_ended


def _kind(priced: Entity, ignore_dates: bool = False) -> _Kind:
    price_type = _words(priced.get("priceType"))
    component = _words(priced.get("priceComponentType"))
    if _is_restricted(priced):
        return _Kind.RESTRICTED
    if not ignore_dates and (_has_ended(priced) or _compared_with_now(priced.get("validFrom")) > 0):
        return _Kind.OTHER_TIME
    if _NOT_ASKED.search(price_type):
        return _Kind.NOT_ASKED
    if _PART_PAYMENT.search(component + price_type) or _CHARGES & set(types_of(priced)):
        return _Kind.PART
    reference = _first(priced.get("referenceQuantity"))
    # With a `valueReference`, the quantity is what the pack holds, and the price is the pack's.
    if reference and "valueReference" not in reference:
        if _PERIOD.fullmatch(_unit(reference)):
            return _Kind.RATE
        if not _PIECE.fullmatch(_unit(reference)):
            return _Kind.MEASURE
        if _number(reference.get("value")) > 1:
            return _Kind.BULK
    if _smallest_order(priced) > 1 or priced.get("eligibleTransactionVolume"):
        return _Kind.BULK
    if component or priced.get("billingDuration") or not _PIECE.fullmatch(_unit(priced)):
        return _Kind.RATE
    if _is_sale(priced):
        return _Kind.SALE
    return _Kind.LIST if price_type else _Kind.PLAIN


def _is_sale(priced: Entity) -> bool:
    if price_type := _words(priced.get("priceType")):
        return _SALE.search(price_type) is not None
    return bool(priced.get("validFrom") and priced.get("validThrough"))


def _is_restricted(priced: Entity) -> bool:
    buyers = [_words(buyer) for buyer in as_list(priced.get("eligibleCustomerType")) if buyer]
    if buyers and not any(map(_ANY_BUYER.search, buyers)):
        return True
    return bool(priced.get("validForMemberTier")) or "member" in _words(priced.get("priceType"))


def _has_ended(priced: Entity) -> bool:
    return _compared_with_now(priced.get("validThrough") or priced.get("priceValidUntil")) < 0


def _compared_with_now(written: Any) -> int:
    """Return -1 for the past, 1 for the future, and 0 for today or no date. No zone means UTC."""
    text = str(written)
    with suppress(ValueError):
        if len(text) > len("2000-01-01Z"):
            moment = datetime.fromisoformat(text)
            return -1 if has_come(moment.replace(tzinfo=moment.tzinfo or UTC)) else 1
    with suppress(ValueError):
        day = date.fromisoformat(text[:10])
        if not has_come(datetime.combine(day, time.min, UTC)):
            return 1
        return -1 if has_come(datetime.combine(day, time.max, UTC)) else 0
    return 0


def _smallest_order(priced: Entity) -> float:
    quantity = _first(priced.get("eligibleQuantity"))
    return max(1, _number(quantity.get("minValue") or quantity.get("value")))


def _unit(measured: Entity) -> str:
    return str(measured.get("unitCode") or measured.get("unitText") or "").lower()


def _words(value: Any) -> str:
    """Return a member of an enumeration without its vocabulary's address, in lower case."""
    if isinstance(value, dict):
        value = value.get("@id") or value.get("name")
    return re.split("[/#]", str(value or ""))[-1].lower()


def _first(value: Any) -> Entity:
    return next(iter(objects_in(value)), {})


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
