"""Numbers that are worked out from others, for a device or a use that was not measured."""

import re
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from joulelab.configs.parsing.fields import Config, Many, ParameterName, key_error
from joulelab.configs.parsing.toleranced import (
    Toleranced,
    TolerancedHertz,
    TolerancedSeconds,
    TolerancedWatts,
    toleranced,
)
from joulelab.configs.reporting.select import Select
from joulelab.units import parse_bytes

_HOUR_S = 3600


class Scenario(Config):
    """An error after a value is a limit, within which the truth may lie anywhere."""

    clock: TolerancedHertz | None = None
    power: TolerancedWatts | None = None
    period: TolerancedSeconds | None = None  # from one report to the next
    key_lifetime: TolerancedSeconds | None = None
    idle_power: Annotated[Toleranced, toleranced("W", zero=True)] | None = None
    battery: Annotated[Toleranced, toleranced("J", "Wh", "Ah")] | None = None
    voltage: Annotated[Toleranced, toleranced("V")] | None = None  # for a battery given in Ah
    radio: Annotated[Toleranced, toleranced("J/bit", "J/B")] | None = None

    @property
    def radio_j_per_byte(self) -> Toleranced | None:
        return self.radio and self.radio.times(8 if self.radio.unit == "J/bit" else 1, "J/B")

    @property
    def capacity(self) -> Toleranced | None:
        """The battery's capacity in joules, or in coulombs if there is a `voltage`."""
        if self.battery is None or self.battery.unit == "J":
            return self.battery
        return self.battery.times(_HOUR_S, "J" if self.battery.unit == "Wh" else "C")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.battery is not None and self.battery.unit == "Ah") != (self.voltage is not None):
            raise key_error("voltage", "goes with a battery in Ah, and only with that")
        for key in ("key_lifetime", "idle_power"):
            if getattr(self, key) is not None and self.period is None:
                raise key_error(key, "needs a `period`")
        return self


@dataclass(frozen=True)
class SizeSum:
    names: tuple[str, ...]
    constant: int


def _size_sum(text: object) -> SizeSum:
    terms = [term.strip() for term in str(text).split("+")]
    names = [term.replace("-", "_") for term in terms if re.fullmatch(r"[a-z][\w-]*", term)]
    return SizeSum(tuple(names), sum(parse_bytes(t) for t in terms if t[:1].isdigit() or not t))


class Projection(Scenario):
    name: str  # what its rows have in place of a bench
    of: Annotated[Many[Select], Field(min_length=1)]
    sum: str | None = None  # the name of one operation for each scheme, in which all add up
    plus: Many[Select] = ()  # cases that go into every sum
    minus: Many[Select] = ()
    costs: bool = True  # else its rows have only the sizes
    sizes: dict[ParameterName, Annotated[SizeSum, PlainValidator(_size_sum)]] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _summed(self) -> Self:
        for key in ("plus", "minus"):
            if getattr(self, key) and self.sum is None:
                raise key_error(key, "needs a name for the `sum`")
        return self
