"""Traces of a load behind decoupling capacitors."""

import numpy as np
import pytest
from scipy.signal import lfilter

from support.traces import analyze, recorded

OPTIONS = "--trigger marker --voltage 3.3V --accuracy 0.5%+1uA"
RATE_HZ, REST_A, WORK_A, PULSE = 100_000, 0.002, 0.02, 100
ENERGY_J = 3.3 * WORK_A * PULSE / RATE_HZ


def write(path, tau_s, gap, noise_a=2e-5, fading=0):
    marker = np.concatenate([np.zeros(gap), *[np.ones(PULSE), np.zeros(gap)] * 12])
    drawn = REST_A + (WORK_A - REST_A) * marker
    if fading:  # work that goes on after the marker, and dies away
        tail = lfilter([1], [1, -np.exp(-1 / fading)], np.diff(marker, prepend=0) < 0)
        drawn += (WORK_A - REST_A) * tail * (1 - marker)
    # The circuit is solved in twenty steps for each sample, which is their mean.
    keep = np.exp(-1 / (20 * RATE_HZ * tau_s)) if tau_s else 0.0
    seen = REST_A + lfilter([1 - keep], [1, -keep], np.repeat(drawn - REST_A, 20))
    seen = seen.reshape(-1, 20).mean(axis=1) + np.random.default_rng(0).normal(
        0, noise_a, len(drawn)
    )
    rows = np.column_stack([np.arange(len(seen)) / RATE_HZ, seen, marker])
    np.savetxt(path, rows, "%.9g", ",", header="time_s,current_A,marker", comments="")
    return path


@pytest.mark.parametrize("tau_s", [5e-5, 2e-4, 1e-3])
def test_the_late_charge_is_counted(tmp_path, tau_s):
    result = analyze(write(tmp_path / "t.csv", tau_s, gap=900), OPTIONS)
    energy = result["energy_per_op_j"]
    assert energy["value"] == pytest.approx(ENERGY_J, rel=0.005)
    assert energy["low95"] < ENERGY_J < energy["high95"] < 1.04 * ENERGY_J
    assert (result["status"], result["check"]["settling"]["status"]) == ("pass", "pass")


@pytest.mark.parametrize(("tau_s", "gap"), [(1e-3, 30), (1e-3, 100), (5e-3, 50), (2e-4, 10)])
def test_windows_that_are_too_close_still_hold_the_truth(tmp_path, tau_s, gap):
    energy = analyze(write(tmp_path / "t.csv", tau_s, gap), OPTIONS)["energy_per_op_j"]
    assert energy["low95"] < ENERGY_J < energy["high95"]


@pytest.mark.parametrize("fading", [0, 30])
def test_sharp_edges_and_work_after_the_marker_are_no_lag(tmp_path, fading):
    result = analyze(write(tmp_path / "t.csv", 0, gap=900, fading=fading), OPTIONS)
    assert result["energy_per_op_j"]["value"] == pytest.approx(ENERGY_J, rel=0.001)


@pytest.mark.parametrize("name", ["rc-100us", "rc-1ms"])
def test_traces_made_elsewhere(name):
    energy = analyze(recorded(f"cases/{name}.csv"), OPTIONS)["energy_per_op_j"]
    assert energy["value"] == pytest.approx(66e-6, rel=0.005)
    assert energy["low95"] < 66e-6 < energy["high95"]
