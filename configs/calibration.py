"""A calibration record: a certificate that was typed in, or what `joulelab calibrate` found."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from joulelab.configs.parsing.fields import (
    Amperes,
    Config,
    Electrical,
    Limit,
    Many,
    Volts,
    key_error,
)
from joulelab.units import Amount, format_quantity

MAX_SHARE_OF_RANGE = 1.3
_MAX_ERROR = 0.1  # of full scale; more is a slip of unit or digit


def _iso_date(text: object) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(text))
    except ValueError:
        raise ValueError(f"{text!r} is not a date in the form 2026-03-31") from None


Date = Annotated[datetime.date, BeforeValidator(_iso_date)]


class CalibrationPoint(Config):
    reference: Electrical
    reading: Electrical
    uncertainty: Limit  # expanded by the record's coverage factor
    scatter: Electrical | None = None  # the standard uncertainty of `reading` from its noise

    @classmethod
    def expand(cls, data: Any) -> Any:
        names = ("reference", "reading", "uncertainty")
        return (
            dict(zip(names, data, strict=True))
            if isinstance(data, list) and len(data) == 3
            else data
        )

    @property
    def uncertainty_of_reference(self) -> float:
        return self.uncertainty.at(self.reference.value)

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        others: dict[str, Amount | None] = {
            "reading": self.reading, "uncertainty": self.uncertainty.floor, "scatter": self.scatter,
        }  # fmt: skip
        for key, amount in others.items():
            if amount is not None and amount.unit != self.reference.unit:
                raise key_error(
                    key, f"is in {amount.unit}, but the reference is in {self.reference.unit}"
                )
        if self.uncertainty_of_reference <= 0:
            raise key_error("uncertainty", "must be more than zero: no reference is exact")
        return self


class CalibratedRange(Config):
    """The points of one quantity on one range. Their unit says which quantity."""

    voltage_range: Volts | None = None
    current_range: Amperes | None = None
    at_voltage: Volts | None = None
    points: tuple[CalibrationPoint, ...]

    @classmethod
    def expand(cls, data: Any) -> Any:
        """A record's `fit` is for people. The analysis fits the points itself."""
        return {k: v for k, v in data.items() if k != "fit"} if isinstance(data, dict) else data

    @property
    def unit(self) -> str:
        return self.points[0].reference.unit

    @property
    def full_scale(self) -> float:
        volts, amperes = self.voltage_range or 0.0, self.current_range or 0.0
        return {"V": volts, "A": amperes, "W": volts * amperes}[self.unit]

    @property
    def key(self) -> tuple[object, ...]:
        at_voltage = self.at_voltage and round(self.at_voltage, 1)
        volts = None if self.unit == "A" else self.voltage_range
        return self.unit, volts, None if self.unit == "V" else self.current_range, at_voltage

    @property
    def label(self) -> str:
        quantity = {"V": "Voltage", "A": "Current", "W": "Power"}[self.unit]
        _, volts, amperes, _ = self.key
        ranges = [
            format_quantity(v, u) for v, u in ((volts, "V"), (amperes, "A")) if isinstance(v, float)
        ]
        at = f", at {format_quantity(self.at_voltage, 'V')}" if self.at_voltage else ""
        return f"{quantity} on {' and '.join(ranges)}{at}"

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if len({point.reference.value for point in self.points}) < 2:
            raise key_error(
                "points", "one point cannot tell gain from offset; give two different ones or more"
            )
        if len({point.reference.unit for point in self.points}) > 1:
            raise key_error(
                "points", "mix units; give each quantity an entry of its own under `ranges`"
            )
        needs = {"V": ["voltage_range"], "A": ["current_range"]}
        for key in needs.get(self.unit, ["voltage_range", "current_range", "at_voltage"]):
            if getattr(self, key) is None:
                raise key_error(key, f"points in {self.unit} need this key")
        # At a low voltage the current reaches its range long before the power does.
        top = (
            (self.at_voltage or 0) * (self.current_range or 0)
            if self.unit == "W"
            else self.full_scale
        )
        for number, point in enumerate(self.points, 1):
            reference, reading = (
                format_quantity(a.value, a.unit, 6) for a in (point.reference, point.reading)
            )
            if not 0 <= point.reference.value <= MAX_SHARE_OF_RANGE * top * (1 + 1e-9):
                raise key_error(
                    "points",
                    f"point {number}, {reference}, is outside the range, which holds 0 to "
                    f"{format_quantity(MAX_SHARE_OF_RANGE * top, self.unit)}",
                )
            if abs(point.reading.value - point.reference.value) > _MAX_ERROR * top:
                raise key_error(
                    "points", f"point {number} reads {reading} for {reference}; check its units"
                )
        return self


class Certificate(Config):
    title: str | None = None
    serial: str
    date: Date
    due: Date
    laboratory: str
    number: str | None = None
    method: str | None = None
    source: Literal["measured", "simulated"] = "measured"
    sequence: int = 1  # among records of one day
    adjusted: bool = False  # if so the points are as left, and say nothing of earlier captures
    coverage_factor: Annotated[float, Field(ge=1, le=5)] = 2.0
    ranges: Annotated[Many[CalibratedRange], Field(min_length=1)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.due <= self.date:
            raise key_error("due", f"{self.due} is not after the calibration's date, {self.date}")
        if len({table.key for table in self.ranges}) < len(self.ranges):
            raise key_error("ranges", "one range is given twice; put its points in one entry")
        return self
