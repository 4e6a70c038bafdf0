import json

import pytest

from joulelab.analysis.metrics.combine import total
from joulelab.analysis.metrics.registry import METRICS
from support.traces import joulelab, refusal

KEYGEN, ENCAPS = "small:ml-kem-512/keygen", "small:ml-kem-512/encaps"


@pytest.fixture(scope="module")
def measured(module_lab):
    module_lab.experiment("slow", flags="-O0")
    module_lab.experiment("reseeded", seed=2)
    for name in ("small", "slow", "reseeded"):
        module_lab.measure(name)
    module_lab.measure("reseeded", mode="remeasure")
    return module_lab


@pytest.fixture
def lab(measured, monkeypatch):
    monkeypatch.chdir(measured.root)
    return measured


def compare(*arguments):
    status, out, err = joulelab("compare", *arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def relative(quantity):
    return quantity["u"] / quantity["value"]


def test_a_ratio_on_one_meter_is_tighter_than_its_parts_and_holds_the_truth(lab):
    (pair,) = compare(KEYGEN, ENCAPS)
    keygen, encaps = (lab.true_energy_per_op(result) for result in lab.results().values())
    assert pair["verdict"] == "dearer"
    assert relative(pair["ratio"]) < relative(pair["a"]) / 2
    assert pair["ratio"]["low95"] < encaps / keygen < pair["ratio"]["high95"]
    assert pair["difference"]["low95"] < encaps - keygen < pair["difference"]["high95"]
    (reverse,) = compare(ENCAPS, KEYGEN)
    assert reverse["verdict"] == "cheaper"
    assert reverse["ratio"]["low95"] == pytest.approx(1 / pair["ratio"]["high95"], rel=1e-4)


def test_a_sum_keeps_the_meters_error_whole(lab):
    results = list(lab.results().values())
    parts = [result.metrics["energy_per_op_j"] for result in results]
    whole = total([result.repeats for result in results], METRICS["energy"])
    assert whole.value == pytest.approx(sum(part.value for part in parts))
    assert whole.budget[0].u == pytest.approx(sum(part.budget[0].u for part in parts))
    (pair,) = compare(KEYGEN, f"{KEYGEN}+encaps")
    assert pair["difference"]["u"] == pytest.approx(parts[1].u, rel=0.02)


def test_the_same_work_is_not_resolved(lab):
    assert {pair["verdict"] for pair in compare("small", "reseeded")} == {"not resolved"}
    assert {pair["verdict"] for pair in compare("reseeded~1", "reseeded")} == {"not resolved"}
    assert compare(KEYGEN, KEYGEN, "--metric", "net-energy")[0]["verdict"] == "not resolved"


def test_a_regression_fails_only_on_request_and_beyond_the_margin(lab):
    status, out, _ = joulelab("compare", "small", "slow")
    assert (status, out.count("dearer"), out.count("SIMULATED")) == (0, 2, 2)
    assert joulelab("compare", "small", "slow", "--fail-on-regression")[0] == 1
    assert joulelab("compare", "slow", "small", "--fail-on-regression")[0] == 0
    assert joulelab("compare", "small", "slow", "--fail-on-regression", "--margin", "900%")[0] == 0


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (KEYGEN, "small:ml-kem-512/encap", "did you mean 'encaps'"),
        (KEYGEN, "small:ml-kem-768", "small has no workload 'ml-kem-768'"),
        ("small", "small~1", "no whole measurement of small~1"),
        ("small", KEYGEN, "cannot be compared with a whole experiment"),
    ],
)
def test_bad_sides_are_named(lab, a, b, cause):
    assert cause in refusal("compare", a, b)
