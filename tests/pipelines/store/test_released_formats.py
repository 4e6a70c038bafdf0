"""Workspaces that released versions wrote. They are never regenerated, and must always report."""

import json
from pathlib import Path

import pytest

from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.store.verify import verify
from joulelab.pipelines.workspace import Workspace


def test_format_1():
    folder = Path(__file__).parents[1] / "format-1"
    *captured, imported = analyse(load_plan(Workspace(folder), "sample"))
    assert [result.case.bench for result in captured] == ["virtual", "virtual-lpm01a"]
    for result in captured:
        lines = (folder / "truth" / f"{result.case.bench}.jsonl").read_text().splitlines()
        own = [t for t in map(json.loads, lines) if t["operation"] == "keygen" and t["seed"]]
        truth = sum(t["energy_j"] for t in own) / sum(t["count"] for t in own)
        energy = result.metrics["energy_per_op_j"]
        assert len(result.repeats.windows) == len(own) == 3
        assert energy.low95 < truth < energy.high95
    assert imported.metrics["energy_per_op_j"].value == pytest.approx((0.030 + 0.050) / 4)


def test_format_2():
    workspace = Workspace(Path(__file__).parents[1] / "format-2")
    retried, unbuilt, timed, *imported = analyse(load_plan(workspace, "sample"))
    lines = (workspace.root / "truth/flaky.jsonl").read_text().splitlines()
    own = [t for t in map(json.loads, lines) if t["operation"] == "run" and t["seed"]]
    energy = retried.metrics["energy_per_op_j"]
    assert (
        energy.low95
        < sum(t["energy_j"] for t in own) / sum(t["count"] for t in own)
        < energy.high95
    )
    assert [each.window.round for each in retried.origin.windows] == [0, 1, 1, 2]
    assert "282,424 bytes of RAM" in unbuilt.reason
    assert (timed.origin.machine.model, list(timed.metrics)) == (
        "AMD EPYC",
        ["time_per_op_s", "throughput_per_s"],
    )
    assert [result.cycles["per_op"] for result in imported] == [1000, 2000, 3000]
    foreign = analyse(load_plan(workspace, "elsewhere"))
    assert [round(result.cycles["per_op"], -3) for result in foreign] == [4e5, 6e5, 8e5]


def test_format_3():
    workspace = Workspace(Path(__file__).parents[1] / "format-3")
    looped, traced, told = analyse(load_plan(workspace, "sample"))
    lines = (workspace.root / "truth/lagging.jsonl").read_text().splitlines()
    own = [t for t in map(json.loads, lines) if t["operation"] == "run" and t["seed"]]
    power = looped.metrics["power_w"]
    assert (
        power.low95
        < sum(t["energy_j"] for t in own) / sum(t["duration_s"] for t in own)
        < power.high95
    )
    assert (looped.status, looped.origin.manifests[-1].kind) == ("pass", "rebuild")
    assert (
        looped.surveyed[0]
        == sum(len(b.cycles) for m in looped.origin.manifests for b in m.survey)
        > 0
    )
    assert traced.metrics["power_w"].value == pytest.approx(3 * (0.010 + 0.014) / 2 / 2)
    assert told.cycles == {"per_op": 2000, "min": 1000, "max": 3000}
    assert verify(workspace.root).findings == []
