"""The functions that webmine adds to JMESPath."""

from decimal import Decimal
from typing import Any

from jmespath.functions import Functions, signature


class AddedFunctions(Functions):
    """`items`, `zip`, `divide` and `lower`. The library finds each by its method's name."""

    @signature({"types": ["object"]})
    def _func_items(self, members: dict[str, Any]) -> list[list[Any]]:
        return [[key, value] for key, value in members.items()]

    @signature({"types": ["array"], "variadic": True})
    def _func_zip(self, *arrays: list[Any]) -> list[list[Any]]:
        return [list(row) for row in zip(*arrays, strict=False)]

    @signature({"types": ["number"]}, {"types": ["number"]})
    def _func_divide(self, number: float, divisor: float) -> float:
        return float(Decimal(str(number)) / Decimal(str(divisor)))

    @signature({"types": ["string"]})
    def _func_lower(self, text: str) -> str:
        return text.lower()
