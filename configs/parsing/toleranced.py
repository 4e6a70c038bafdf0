"""Values with a limit of error, as a user states them for a projection or a paper gives them."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainValidator

from joulelab.units import parse_quantity

_ZERO = re.compile(r"0+(\.0*)?")
_GROUPED = re.compile(r"\d{1,3}([,_ ]\d{3})+")


@dataclass(frozen=True)
class Toleranced:
    value: float
    unit: str
    error: float | None = None  # in the same unit

    def times(self, factor: float, unit: str) -> "Toleranced":
        return Toleranced(self.value * factor, unit, self.error and self.error * factor)


def parse_toleranced(text: str, *units: str, zero: bool = False) -> Toleranced:
    """Return the value of `50 mW`, `50 mW +- 2 %` or `50 mW ± 1 mW`, in the first of `units` that
    fits. The empty unit is a count. Raises ValueError with the reason."""
    bare, *errors = (part.strip() for part in re.split(r"\+/?-|±", text, maxsplit=1))
    problems = []
    for unit in units:
        try:
            value = _parse(bare, unit)
        except ValueError as problem:
            problems.append(str(problem))
            continue
        if value < 0 or (value == 0 and not zero):
            raise ValueError(f"{text!r} must be {'zero or more' if zero else 'more than zero'}")
        if not errors:
            return Toleranced(value, unit)
        is_share = errors[0].endswith(("%", "ppm"))
        error = value * parse_quantity(errors[0], "%") if is_share else _parse(errors[0], unit)
        if not 0 <= error < value:
            raise ValueError(f"the error in {text!r} must lie between zero and the value")
        return Toleranced(value, unit, error)
    raise ValueError(problems[0].replace(f" in {units[0]} ", f" in {' or '.join(units)} "))


def _parse(text: str, unit: str) -> float:
    if _ZERO.fullmatch(text):
        return 0.0
    if unit:
        return parse_quantity(text, unit)
    try:
        return parse_quantity(
            f"{re.sub('[,_ ]', '', text) if _GROUPED.fullmatch(text) else text}x", "x"
        )
    except ValueError:
        raise ValueError(f"{text!r} is not a number") from None


def toleranced(*units: str, zero: bool = False) -> PlainValidator:
    return PlainValidator(lambda text: parse_toleranced(str(text), *units, zero=zero))


TolerancedHertz = Annotated[Toleranced, toleranced("Hz")]
TolerancedSeconds = Annotated[Toleranced, toleranced("s")]
TolerancedWatts = Annotated[Toleranced, toleranced("W")]
