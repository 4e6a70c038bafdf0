"""A meter's limit of error on one range, and the terms that it gives a budget."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from joulelab.analysis.meter.corrections import Correction, Use
from joulelab.analysis.uncertainty.propagation import Inputs, Sittings, Uncertain
from joulelab.configs.meter import MeterConfig


@dataclass(frozen=True)
class Tolerance:
    """A limit on the relative error of something that power is multiplied by."""

    label: str
    scope: str
    share: float | None  # None if it was not given
    is_lasting: bool = False  # the same error in every sitting, as a resistor's is


@dataclass(frozen=True)
class Accuracy:
    """One meter on one range. Its data sheet allows d(W) = reading_share * |W| + range_w."""

    meter: str
    range: str
    reading_share: float
    range_w: float
    # The meter's own burden is counted with the load: the shunt's if voltage is sensed at the
    # supply, else the voltmeter's.
    series_ohm: float = 0.0
    parallel_siemens: float = 0.0
    tolerances: tuple[Tolerance, ...] = ()
    corrections: tuple[Correction, ...] = ()
    data_sheet_applies: bool = True
    # The most that `reading_share` and `range_w` change between sittings. A data sheet does not
    # say, so unless the meter's config does, they may change wholly.
    drift: tuple[float, float] = (math.inf, math.inf)

    def limit_w(self, power_w: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.reading_share * np.abs(power_w) + self.range_w

    def corrected_w(self, reading_w: float, voltage_v: float | None) -> float:
        power_w = reading_w
        for correction in self.corrections:  # the voltage's is last, so the others see a reading
            per_unit = _watts_per(correction.fit.table.unit, power_w, voltage_v)
            power_w = correction.fit.corrected(power_w / per_unit) * per_unit
        return power_w

    def error_w(
        self, reading_w: float, voltage_v: float | None, inputs: Inputs, sittings: Sittings
    ) -> Uncertain:
        at_w, power_w = inputs.range_as_gain_at_w, self.corrected_w(reading_w, voltage_v)

        def within(label: str, scope: str, size: float, limit: float, drift: float) -> Uncertain:
            passing = min(drift, limit)
            lasting = inputs.within(label, scope, size * math.sqrt(limit**2 - passing**2))
            return lasting + inputs.within_each_sitting(label, scope, size * passing, sittings)

        error = sum(
            within(each.label, each.scope, power_w, each.share, 0 if each.is_lasting else math.inf)
            for each in self.tolerances
            if each.share
        )
        if self.data_sheet_applies:
            error += within("meter gain", self.meter, power_w, self.reading_share, self.drift[0])
            error += within(
                "meter offset" if at_w is None else "meter range, as a gain",
                f"{self.meter} {self.range}",
                1 if at_w is None else power_w / at_w,
                self.range_w,
                self.drift[1],
            )
        for correction in self.corrections:
            unit = correction.fit.table.unit
            per_unit = _watts_per(unit, power_w, voltage_v)
            gain_at = None if at_w is None or unit == "V" else at_w / per_unit
            error += per_unit * correction.error(power_w / per_unit, inputs, gain_at, sittings)
        if voltage_v:
            burden_w = self.series_ohm * (power_w / voltage_v) ** 2
            burden_w += self.parallel_siemens * voltage_v**2
            error += inputs.within("meter burden", self.meter, burden_w)
        return error


def data_sheet_accuracy(
    meter: MeterConfig,
    use: Use,
    full_scale_w: float,
    supply_v: float | None,
    shunt_ohm: float | None,
) -> Accuracy:
    """Return what a meter's config says of its readings in that use."""
    sheet, drift = meter.accuracy, meter.drift
    return Accuracy(
        meter=use.serial,
        range=f"{use.voltage_range_v} V {use.current_range_a} A",
        reading_share=sheet.reading_at(use.value_in("A") or 0.0, use.current_range_a),
        range_w=sheet.fixed(full_scale_w, supply_v, shunt_ohm),
        drift=(drift.reading, drift.range * full_scale_w) if drift else (math.inf, math.inf),
    )


def _watts_per(unit: str, power_w: float, voltage_v: float | None) -> float:
    if unit == "W":
        return 1.0
    assert voltage_v is not None
    return voltage_v if unit == "A" else (power_w or 1e-30) / voltage_v
