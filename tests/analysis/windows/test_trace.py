"""Windows of made-up signals, whose integrals are known."""

import numpy as np
import pytest

from joulelab.analysis.signals.integral import Integral
from joulelab.analysis.signals.settling import settling_of_step, without_lag
from joulelab.analysis.signals.span import Span
from joulelab.analysis.windows.measurement import Timing
from joulelab.analysis.windows.trace import marks_of, measure_span

EDGES_S = np.linspace(0, 10, 1001)


def measured(power_w, span):
    integral = Integral()
    integral.add(EDGES_S, power_w, None, marks_of([span]))
    return measure_span("w", span, 4, integral, 3.3, Timing("", 0.0), alone=False)


def test_a_window_takes_its_share_of_the_readings_at_its_edges():
    power_w = np.where(EDGES_S[:-1] < 4.999, 1.0, 3.0)
    found = measured(power_w, Span(4.005, 7.0025))
    assert found.energy_per_op_j == pytest.approx((0.995 + 3 * 2.0025) / 4)


@pytest.mark.parametrize(
    ("bad", "count", "check"), [(np.nan, 11, "readings"), (np.inf, 1, "range")]
)
def test_lost_readings_and_overloads_void_a_window(bad, count, check):
    power_w = np.ones(1000)
    power_w[500 : 500 + count] = bad
    assert measured(power_w, Span(0, 10)).check == check


def test_the_mean_stands_in_for_a_few_lost_readings():
    power_w = np.full(1000, 2.0)
    power_w[500:509] = np.nan
    found = measured(power_w, Span(0, 10))
    assert (found.reading_w, found.lost_share) == pytest.approx((2.0, 0.009))


def test_a_first_order_lag_is_found_and_undone():
    time_s = (np.arange(400) - 99) * 1e-3
    seen_w = 0.01 + 0.05 * -np.expm1(-np.maximum(time_s, 0) / 0.02)
    assert settling_of_step(seen_w, 1e-3, 100, 400).time_constant_s == pytest.approx(0.02, rel=0.02)
    assert without_lag(seen_w, 0.01, 1e-3, 0.02) == pytest.approx(np.where(time_s > 0, 0.06, 0.01))
