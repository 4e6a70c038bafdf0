"""How `joulelab calibrate` steps through reference points."""

import string
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from joulelab.configs.calibration import MAX_SHARE_OF_RANGE
from joulelab.configs.meter import Resistor
from joulelab.configs.parsing.fields import (
    Amperes,
    Config,
    Limit,
    Many,
    Seconds,
    SecondsOrZero,
    Share,
    Volts,
    key_error,
)
from joulelab.units import format_share

Quantity = Literal["power", "current", "voltage"]
UNITS: dict[Quantity, str] = {"power": "W", "current": "A", "voltage": "V"}


def _only_our_fields(command: str) -> str:
    for _, name, _, _ in string.Formatter().parse(command):
        if name not in (None, "voltage", "current"):
            raise ValueError(f"only {{voltage}} and {{current}} can be filled in, not {{{name}}}")
    return command


Commands = Many[Annotated[str, AfterValidator(_only_our_fields)]]


class Output(Config):
    """How a source gives one quantity."""

    set: Commands
    accuracy: Limit


class SourceConfig(Config):
    resource: str
    baud: int = 9600
    identity: str | None = None  # must be part of its answer to *IDN?
    start: Many[str] = ()
    stop: Annotated[Many[str], Field(min_length=1)]
    error_query: str = ":SYST:ERR?"
    outputs: dict[Quantity, Output]

    @model_validator(mode="after")
    def _units_match(self) -> Self:
        for quantity, output in self.outputs.items():
            floor = output.accuracy.floor
            if floor is not None and floor.unit != UNITS[quantity]:
                raise key_error("outputs", f"the accuracy of {quantity} is given in {floor.unit}")
        return self


class Step(Config):
    voltage_range: Volts | None = None  # left out for a meter that reads only current
    current_range: Amperes
    quantity: Quantity = "power"
    points: Many[Share] = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1.0)  # of the range, with a source
    resistors: Many[Resistor] = ()

    @model_validator(mode="after")
    def _usable(self) -> Self:
        key = "resistors" if self.resistors else "points"
        if len(set(self.resistors or self.points)) < 2:
            raise key_error(key, "one point cannot tell gain from offset; give two or more")
        if max(self.points) > MAX_SHARE_OF_RANGE:
            raise key_error("points", f"{format_share(max(self.points))} is outside the range")
        if self.voltage_range is None and self.quantity != "current":
            raise key_error("voltage_range", f"is needed to calibrate {self.quantity}")
        if self.resistors and self.quantity == "voltage":
            raise key_error("quantity", "resistors give a current or a power")
        return self


class Procedure(Config):
    title: str | None = None
    laboratory: str
    valid_for: Seconds = 365 * 86_400.0
    settle: SecondsOrZero = 2.0
    readings: Annotated[int, Field(ge=3, le=10_000)] = 30
    source: SourceConfig | None = None
    voltmeter: Limit | None = None  # the accuracy of the one that is read by hand, with resistors
    ranges: Annotated[Many[Step], Field(min_length=1)]

    @model_validator(mode="after")
    def _has_its_references(self) -> Self:
        for step in self.ranges:
            if step.resistors and self.voltmeter is None:
                raise key_error("voltmeter", "resistors need the accuracy of a reference voltmeter")
            if bool(step.resistors) == (self.source is not None):
                raise key_error("ranges", "give either a `source`, or `resistors` for each range")
            if self.source is not None and step.quantity not in self.source.outputs:
                raise key_error("ranges", f"the source has no output for {step.quantity}")
        if self.voltmeter and self.voltmeter.floor and self.voltmeter.floor.unit != "V":
            raise key_error("voltmeter", "its accuracy is a share plus a voltage")
        return self
