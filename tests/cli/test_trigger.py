import numpy as np
import pytest

from joulelab.instruments.formats.table import delimited
from support.traces import analyze, joulelab, recorded, refusal

WINDOWS = [(1.0, 2.0), (3.0, 4.1), (5.0, 6.0)]
TIME = np.arange(7000) / 1000
INSIDE = sum((start - 1e-9 <= TIME) & (end - 1e-9 > TIME) for start, end in WINDOWS) > 0


def write(path, marker, power=None):
    power = np.where(INSIDE, 50, 20) if power is None else power
    rows = "".join(f"{t},{p},{m:.4g}\n" for t, p, m in zip(TIME, power, marker, strict=True))
    path.write_text(f"time_s,power_mW,marker\n{rows}")
    return path


def spans(result):
    return [(window["start_s"], window["end_s"]) for window in result["windows"]]


@pytest.mark.parametrize(
    ("low", "high", "noise", "options"),
    [
        (0, 1, 0, "marker"),
        (1, 0, 0, "marker --polarity low"),
        (2.05, 3.3, 0.08, "marker"),
        (2.05, 3.3, 0.15, "marker:2.7"),
        (0, 3.3, 0.4, "marker:1650mV --hysteresis 1V"),
        (-5, 5, 0.1, "3"),
    ],
)
def test_a_marker_gives_the_windows(tmp_path, monkeypatch, low, high, noise, options):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 9000)
    marker = np.where(INSIDE, high, low) + np.random.default_rng(1).normal(0, noise, len(TIME))
    result = analyze(write(tmp_path / "t.csv", marker), f"--trigger {options} --ops 10")
    assert spans(result) == [pytest.approx(each, abs=0.0011) for each in WINDOWS]
    assert result["energy_per_op_j"]["value"] == pytest.approx(0.05 * 3.1 / 30, rel=1e-3)


def test_a_slow_noisy_edge_is_one_edge(tmp_path):
    ramp = np.convolve(INSIDE, np.ones(41) / 41, "same") + np.random.default_rng(2).normal(
        0, 0.03, 7000
    )
    result = analyze(write(tmp_path / "t.csv", 3.3 * ramp), "--trigger marker --glitch 0")
    assert spans(result) == [pytest.approx(each, abs=0.01) for each in WINDOWS]


def test_glitches_are_ignored_and_counted(tmp_path):
    marker = INSIDE.astype(float)
    marker[[500, 2500, 2501]], marker[[1500, 3500, 3501, 3502]] = 1, 0
    path = write(tmp_path / "t.csv", marker)
    result = analyze(path, "--trigger marker")
    assert spans(result) == WINDOWS
    assert "Glitches that were ignored: 4" in result["check"]["markers"]["detail"]
    assert len(analyze(path, "--trigger marker --glitch 0")["windows"]) == 7


def test_a_short_pause_in_a_slow_log_is_no_glitch(tmp_path):
    marker = [0] * 100 + [1] * 60 + [0] + [1] * 60 + [0] * 100
    (tmp_path / "t.csv").write_text(
        "t_s,P_W,on\n" + "".join(f"{n},1,{m}\n" for n, m in enumerate(marker))
    )
    assert spans(analyze(tmp_path / "t.csv", "--trigger on")) == [(100, 160), (161, 221)]


def test_pulses_that_always_meet_the_samples_alike_do_not_average_down(tmp_path):
    """Each lasts 10.6 ms, and covers ten samples."""
    inside = (np.arange(7000) % 100 > 10.3) & (np.arange(7000) % 100 < 20.9)
    path = write(tmp_path / "t.csv", inside, 30 * inside + 1)
    energy = analyze(path, "--trigger marker --accuracy 0.1%")["energy_per_op_j"]
    assert energy["low95"] < 0.031 * 0.0106 < energy["high95"]


def test_a_pulse_that_is_cut_off_is_left_out(tmp_path):
    result = analyze(write(tmp_path / "t.csv", INSIDE | (TIME > 6.5)), "--trigger marker")
    assert (spans(result), result["check"]["markers"]["status"]) == (WINDOWS, "warn")


@pytest.mark.parametrize(
    ("marker", "options", "cause"),
    [
        (np.zeros(7000), "marker", "has no pulse"),
        (np.random.default_rng(1).normal(1, 0.1, 7000), "marker", "has not two clear levels"),
        (3.3 * INSIDE, "marker:5", "never crosses"),
    ],
    ids=["flat", "noise", "threshold"],
)
def test_a_marker_that_marks_nothing_is_named(tmp_path, marker, options, cause):
    assert cause in refusal("analyze", write(tmp_path / "t.csv", marker), "--trigger", options)


@pytest.mark.parametrize("trigger", ["CH4:2.7", "CH4"])
def test_a_real_scopes_marker(trigger):
    options = f"--current CH2 --shunt {1 / 0.552}ohm --voltage 6V --trigger {trigger}"
    (window,) = analyze(recorded("csv/tektronix.csv"), options)["windows"]
    assert window["start_s"] == pytest.approx(5 - 2.34336, abs=8e-5)


def test_the_plot_keeps_a_lone_peak(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(
        "joulelab.reports.sheets.trace.save", lambda figure, path: figures.append(figure)
    )
    path = write(tmp_path / "t.csv", INSIDE, np.where(TIME == 3.333, 900, 20))
    assert joulelab("analyze", path, "--trigger", "marker", "--plot", tmp_path / "t.png")[0] == 0
    trace, windows, means = figures[0].axes[0].collections
    assert trace.get_paths()[0].vertices[:, 1].max() == pytest.approx(0.9)
    assert (len(windows.get_paths()), len(means.get_segments())) == (3, 3)
    assert "--plot" in refusal("analyze", path, "--plot", tmp_path / "t.gif")
