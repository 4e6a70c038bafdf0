import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, recorded, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


def line(second, watts=10, mark="notset"):
    return (
        f"Time,01-02-2023 10:00:{second:02}.250,Watts,{watts:f},Volts,230.000000,Amps,0.100000,"
        f"PF,0.500000,Mark,{mark}\n"
    )


def log(tmp_path, *lines):
    (tmp_path / "x").write_text("".join(lines))
    return tmp_path / "x"


@pytest.mark.parametrize(
    ("name", "window", "watts"),
    [
        ("wt310e", "22.940:623.188", 11.377935),
        ("wt310", "267.119:899.917", 16.106597),
        ("wt333e-3ch", "53.916:726.561", 2219.577415),
    ],
)
def test_published_means(name, window, watts):
    result = analyze(recorded(f"ptdaemon/{name}.txt"), f"--window {window} --power Watts")
    assert result["power_w"]["value"] == pytest.approx(watts, rel=1.5e-3)


def test_published_energy_per_operation():
    result = analyze(recorded("ptdaemon/wt310e.txt"), "--window 22.940:623.188 --ops 5270")
    assert result["energy_per_op_j"]["value"] == pytest.approx(1.295936, rel=1.5e-3)


def test_real_failed_readings_and_channels():
    trace = open_trace(recorded("ptdaemon/wt310e-ranging.txt"))
    assert np.flatnonzero(np.isnan(columns(trace, "Watts")[0])).tolist() == [24, 625]
    assert (trace.marks, trace.flaws) == ([], [])
    trace = open_trace(recorded("ptdaemon/wt333e-3ch.txt"))
    total, *parts = columns(trace, "Watts", "Ch1 Watts", "Ch2 Watts", "Ch3 Watts")
    assert_allclose(sum(parts), total, rtol=1e-3)


def test_other_lines_damage_and_a_cut_off_end(tmp_path):
    trace = open_trace(
        log(
            tmp_path,
            "SPEC PTDaemon Tool\n",
            line(0),
            "01-02-2023 10:00:00.500: Response to client sent: Watts,99,Volts,1,Amps,1,PF,1\n",
            line(1, -2),
            line(2)[:40] + line(3),
            line(4, 12).removeprefix("Time,"),
            line(5, 123)[:36],
        )
    )
    for _ in range(2):
        assert_array_equal(
            columns(trace, "Time", "Watts"), [36000.25 + np.array([0, 1, 4]), [10, np.nan, 12]]
        )
    assert trace.flaws == [
        "The last line (7) is cut off, and was left out.",
        "Damaged samples were skipped: 1, first on line 5.",
    ]


@pytest.mark.parametrize(
    ("marks", "windows"),
    [
        ("notset job job notset job job", [(1, 3), (4, 6)]),
        ("run1 run1 run2 run2", [(0, 2), (2, 4)]),
        ("ranging ranging testing testing", []),
        ("load100 load100 load50 load50", []),
    ],
)
def test_only_repeats_become_windows(tmp_path, marks, windows):
    trace = open_trace(log(tmp_path, *(line(n, mark=m) for n, m in enumerate(marks.split()))))
    assert trace.marks == windows
    assert ("' at 2:4" in "".join(trace.flaws)) == (not windows)


def test_no_whole_sample(tmp_path):
    assert "without a whole sample" in refusal("analyze", log(tmp_path, line(99)))
