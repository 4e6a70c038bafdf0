"""A meter's limit of error, against its data sheet worked out by hand."""

from datetime import date

import pytest

from joulelab.analysis.meter.accuracy import data_sheet_accuracy
from joulelab.analysis.meter.corrections import Use, calibration_for
from joulelab.configs.calibration import Certificate
from joulelab.configs.meter import MeterConfig

METER = MeterConfig.model_validate({"accuracy": "1 %", "drift": {"reading": "0 %", "range": "0 %"}})


def use(power_w=0.03, day=date(2026, 6, 1)):
    return Use("A1", day, None, 0.02, power_w, 3.0)


def record(day, gain):
    points = [
        {"reference": f"{ma} mA", "reading": f"{ma * gain} mA", "uncertainty": "1 uA"}
        for ma in (2, 6, 10, 14, 18)
    ]
    ranges = [{"current_range": "20 mA", "points": points}]
    when = {"date": day, "due": day.replace("2026", "2027"), "coverage_factor": 2}
    return Certificate.model_validate({"serial": "A1", "laboratory": "L", "ranges": ranges, **when})


@pytest.mark.parametrize(
    ("floor", "watts"), [("1 mW", 1e-3), ("2 uA", 2e-6 * 3), ("5 uV", 5e-6 / 0.5 * 3)]
)
def test_the_fixed_part_is_the_ranges_share_and_the_floor(floor, watts):
    sheet = {"reading": "0.1 %", "range": "0.2 %", "floor": floor}
    found = data_sheet_accuracy(MeterConfig(accuracy=sheet), use(), 0.3, 3.0, 0.5)
    assert (found.reading_share, found.range_w) == pytest.approx((0.001, 0.0006 + watts))


@pytest.mark.parametrize(("current_a", "share"), [(0.021, 0.001), (0.023, 0.0015)])
def test_a_reading_above_110_per_cent_of_the_range_is_less_certain(current_a, share):
    meter = MeterConfig(accuracy={"reading": "0.1 %", "reading_near_limit": "0.15 %"})
    assert data_sheet_accuracy(meter, use(3 * current_a), 0.3, 3.0, None).reading_share == share


@pytest.mark.parametrize(("month", "gain"), [(1, 1.002), (4, 1.002), (8, 1.005)])
def test_the_calibration_in_force_applies_or_else_the_next(month, gain):
    records = [record("2026-03-01", 1.002), record("2026-07-01", 1.005)]
    (correction,) = calibration_for(use(day=date(2026, month, 9)), records, METER).corrections
    assert correction.fit.corrected(0.01 * gain) == pytest.approx(0.01)
