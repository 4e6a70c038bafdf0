"""What changes from one day to the next, and what lags behind the chip."""

import json

import pytest

from support.lab import check
from support.traces import joulelab

KEYGEN = [{"name": "ml-kem-512", "operations": "keygen"}]


def test_a_gain_within_the_data_sheet_on_another_day_is_no_regression(lab, monkeypatch):
    for name, gain in (("monday", "-0.1 %"), ("tuesday", "0.1 %")):
        lab.bench(name, simulation={"meter_gain_error": gain})
        lab.write("experiments", name, {"benches": name, "workloads": KEYGEN})
        lab.measure(name)
    monkeypatch.chdir(lab.root)
    status, out, _ = joulelab("compare", "monday", "tuesday", "--fail-on-regression", "--json")
    (pair,) = json.loads(out)
    assert pair["ratio"]["value"] == pytest.approx(1.002, abs=0.0005)
    assert (status, pair["verdict"], pair["across_sittings"]) == (0, "not resolved", True)


@pytest.mark.parametrize(
    ("like", "meter", "tau_s", "window"),
    [("virtual", "wt310", 0.3, "1 s"), ("virtual-lpm01a", "lpm01a", 0.02, "200 ms")],
)
def test_decoupling_is_found_and_undone(lab, like, meter, tau_s, window):
    lab.meter(like=meter)
    lab.bench(like=like, simulation={"decoupling": f"{tau_s} s"})
    lab.experiment(workloads=KEYGEN, window=window, warm_up="0 s")
    result = lab.measure()["keygen"]
    energy = result.metrics["energy_per_op_j"]
    assert result.origin.manifests[-1].settling.time_constant_s == pytest.approx(tau_s, rel=0.05)
    assert energy.value == pytest.approx(lab.true_energy_per_op(result), rel=0.02)
    assert energy.low95 < lab.true_energy_per_op(result) < energy.high95
    assert "corrected" in check(result, "settling").detail


def test_a_bench_without_decoupling_shows_no_lag(lab):
    lab.experiment(workloads=KEYGEN)
    assert lab.measure()["keygen"].origin.manifests[-1].settling.time_constant_s == 0
