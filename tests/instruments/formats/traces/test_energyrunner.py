import json
import re
import shutil
import struct
from statistics import median

import numpy as np
import pytest
from numpy.testing import assert_allclose

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, recorded, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


OFFICIAL = [0.02, 2, 12, 14, 24, 26, 36, 38, 48, 50, 60]
WINDOWS = [(2, 12), (14, 24), (26, 36), (38, 48), (50, 60)]


def session(folder, times, seconds=62, stem="trace1"):
    path = folder / f"{stem}-energy.bin"
    path.write_bytes(struct.pack("<Bf", 0xF1, 100) + struct.pack("<f", 30) * 100 * seconds)
    (folder / f"{stem}-timestamps.json").write_text(json.dumps(times))
    return path


@pytest.mark.parametrize(
    ("name", "ops", "median_uj"),
    [("l4r5zi_kws", 300, 1820.454), ("u575_ad", 3000, 81.875), ("pynq_kws", 800_000, 30.667)],
)
def test_published_energies(name, ops, median_uj):
    folder = recorded(f"energyrunner/{name}")
    trace = open_trace(folder)
    assert (trace.ops, trace.flaws) == (ops, [])
    options = "".join(f"--window {start}:{end} " for start, end in trace.marks)
    windows = analyze(folder, f"{options} --ops {ops}")["windows"]
    published = re.findall(r"Energy +: +([\d.]+) uJ", (folder / "results.txt").read_text())
    assert_allclose([w["energy_j"] * 1e6 for w in windows], np.array(published, float), rtol=2e-4)
    measured_uj = 1e6 * median(window["energy_per_op_j"] for window in windows)
    assert measured_uj == pytest.approx(median_uj, rel=2e-4)


def test_copies_open_as_the_original_does(tmp_path):
    trace = open_trace(recorded("energyrunner/u575_ad/trace1-timestamps.json"))
    assert trace.path.name == "trace1-energy.bin"
    for path in trace.companions:
        shutil.copyfile(path, tmp_path / path.name)
    copy = open_trace(shutil.copyfile(trace.path, tmp_path / "renamed"))
    assert (copy.marks, copy.ops) == (trace.marks, 3000)
    (tmp_path / "results.txt").unlink()
    copy = open_trace(tmp_path / "renamed")
    assert (copy.marks, copy.ops) == (trace.marks, None)


@pytest.mark.parametrize(
    ("times", "windows", "flaw"),
    [
        (OFFICIAL, WINDOWS, ""),
        (OFFICIAL[1:], WINDOWS, ""),
        ([0.5, *OFFICIAL[1:]], WINDOWS, ""),
        ([0.01, *OFFICIAL], WINDOWS, ""),
        (OFFICIAL[:3], WINDOWS[:1], ""),
        (OFFICIAL[:-1], WINDOWS[:4], "has no end"),
        (OFFICIAL[:4] + OFFICIAL[5:], [], "do not pair"),
        (OFFICIAL[:1] + OFFICIAL[2:], [], "do not pair"),
        (OFFICIAL[2:], [], "do not pair"),
        ([], [], "do not pair"),
    ],
)
def test_pairing(tmp_path, times, windows, flaw):
    trace = open_trace(session(tmp_path, times))
    assert (trace.marks, trace.ops, len(trace.flaws)) == (windows, None, bool(flaw))
    assert flaw in "".join(trace.flaws)


def test_the_results_of_another_run_are_not_used(tmp_path):
    (tmp_path / "results.txt").write_text(
        "Energy data for window 2 at time 2.50 for 10.00 sec.:\n"
        "Performance results for window 2:\n  # Inferences : 7\n"
    )
    trace = open_trace(session(tmp_path, OFFICIAL))
    assert (trace.ops, [path.name for path in trace.companions]) == (
        None,
        ["trace1-timestamps.json"],
    )


def test_a_cut_off_trace(tmp_path):
    path = session(tmp_path, OFFICIAL, seconds=40)
    path.write_bytes(path.read_bytes()[:-1])
    trace = open_trace(path)
    for _ in range(2):
        assert_allclose(columns(trace, "power", "power"), np.full((2, 3999), 0.003))
    assert (trace.marks, len(trace.flaws)) == (WINDOWS[:3], 2)


def test_bad_sessions(tmp_path):
    assert "no EnergyRunner trace" in refusal("analyze", tmp_path)
    assert "without samples" in refusal("analyze", session(tmp_path, OFFICIAL, seconds=0))
    assert "backwards" in refusal("analyze", session(tmp_path, [2, 1]))
    assert "list of times" in refusal("analyze", session(tmp_path, {"a": 1}))
    second = session(tmp_path, OFFICIAL, stem="trace2")
    assert "trace1-energy.bin, trace2-energy.bin" in refusal("analyze", tmp_path)
    second.unlink()
    assert "trace2-energy.bin beside it" in refusal("analyze", tmp_path / "trace2-timestamps.json")
