"""Metrics of made-up windows, against GTC and against sums done by hand."""

import math

import GTC
import pytest

from joulelab.analysis.metrics.combine import compare, total
from joulelab.analysis.metrics.evaluate import metrics_of
from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.metrics.registry import METRICS, Metric
from support.invented import window

ROOT_3 = math.sqrt(3)


def model(power_w=0.1, name="a", ops=100, **more):
    """Three windows of 2 s, on a meter of 2 % + 3 mW and a clock of 0.5 %."""
    return MeasurementModel([window(f"{name}{n}", 2.0, ops, power_w, **more) for n in range(3)])


def by_gtc(*loads):
    """The powers and times of loads that share a meter and a clock."""
    gain, offset, clock = (GTC.ureal(0, limit / ROOT_3) for limit in (0.02, 0.003, 0.005))
    return [(power_w * (1 + gain) + offset, time_s * (1 + clock)) for power_w, time_s in loads]


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("power", lambda p, t: p),
        ("time", lambda p, t: t),
        ("energy", lambda p, t: p * t),
        ("efficiency", lambda p, t: 1 / (p * t)),
        ("energy-delay", lambda p, t: p * t * t),
        ("throughput", lambda p, t: 1 / t),
    ],
)
def test_a_metric_has_the_value_and_uncertainty_that_gtc_gives(name, formula):
    ours, theirs = metrics_of(model())[METRICS[name].column], formula(*by_gtc((0.1, 0.02))[0])
    assert (ours.value, ours.u) == pytest.approx((theirs.x, theirs.u), rel=1e-6)


def test_the_spec_bar_takes_the_meters_error_to_be_new_each_second():
    assert metrics_of(model())["power_w"].spec == pytest.approx((0.02 * 0.1 + 0.003) / 6**0.5)


def test_windows_count_by_their_length():
    windows = [window("a", 1.0, 10, 0.1), window("b", 3.0, 30, 0.2)]
    assert metrics_of(MeasurementModel(windows))["energy_per_op_j"].value == pytest.approx(0.7 / 40)


def test_scatter_between_windows_is_a_t_distribution():
    powers_w = [0.100, 0.104, 0.099, 0.101]
    windows = [window(str(p), 2.0, 100, p) for p in powers_w]
    budget = metrics_of(MeasurementModel(windows))["power_w"].budget
    (line,) = (line for line in budget if line.label == "repeatability")
    theirs = GTC.type_a.estimate(powers_w)
    assert (line.u, line.dof, line.shape) == (pytest.approx(theirs.u), theirs.df, "t")


def test_the_harness_is_subtracted():
    assert metrics_of(model(harness_s=0.5))["time_per_op_s"].value == pytest.approx(1.5 / 100)


def test_without_an_accuracy_only_times_have_bars():
    metrics = metrics_of(model(accuracy=None))
    assert metrics["energy_per_op_j"].value == pytest.approx(0.002)
    assert [name for name, each in metrics.items() if each.u] == [
        "time_per_op_s",
        "throughput_per_s",
    ]


def test_net_energy_allows_for_a_range_error_that_does_not_cancel():
    busy = MeasurementModel(model().windows, idle=model(0.04, "idle").windows)
    net = metrics_of(busy)["net_energy_per_op_j"]
    share = math.hypot(0.02, 0.003 / 0.1, 0.005) / ROOT_3  # all three as gains
    assert (net.value, net.u) == pytest.approx((0.06 * 0.02, 0.06 * 0.02 * share), rel=1e-6)


def test_a_new_difference_of_powers_allows_for_that_too(monkeypatch):
    net = Metric("power", "power_w", "Net", "W", 0, lambda power, idle_power: power - idle_power)
    monkeypatch.setitem(METRICS, "power", net)
    found = metrics_of(MeasurementModel(model().windows, idle=model(0.04, "idle").windows))
    assert found["power_w"].u == pytest.approx(0.06 * math.hypot(0.02, 0.003 / 0.1) / ROOT_3)
    with pytest.raises(ValueError, match="takes a prefix"):
        Metric("squared", "power_w2", "Squared", "W²")


def test_shared_errors_add_up_in_a_sum_and_cancel_in_a_ratio():
    a, b = model(), model(0.2, "b", ops=50)
    first, second = (p * t for p, t in by_gtc((0.1, 0.02), (0.2, 0.04)))
    whole, ratio = total([a, b], METRICS["energy"]), compare([a], [b], METRICS["energy"]).ratio
    assert (whole.value, whole.u) == pytest.approx((0.01, (first + second).u), rel=1e-6)
    assert (ratio.value, ratio.u) == pytest.approx((4, (second / first).u), rel=1e-6)


@pytest.mark.parametrize(("sitting", "verdict"), [("", "dearer"), ("later", "not resolved")])
def test_a_small_difference_is_resolved_only_within_one_sitting(sitting, verdict):
    dearer = model(0.101, "b", sitting=sitting)
    assert compare([model()], [dearer], METRICS["energy"]).verdict == verdict
