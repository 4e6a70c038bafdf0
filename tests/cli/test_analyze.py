import json
import os

import pytest

from support.traces import analyze, joulelab, recorded, refusal


@pytest.fixture
def trace(tmp_path):
    """100 s at 10 Hz: 20 mW, but 50 mW from 10 to 40 s and 60 mW from 50 to 80 s."""
    path = tmp_path / "trace.csv"
    levels = [50 if 100 <= n < 400 else 60 if 500 <= n < 800 else 20 for n in range(1000)]
    path.write_text(
        "time_s,power_mW\n" + "".join(f"{n / 10},{mw}\n" for n, mw in enumerate(levels))
    )
    return path


@pytest.mark.parametrize("name", ["meter-dominated", "scatter-dominated"])
def test_the_worked_cases(name):
    expected = json.loads(recorded("worked/expected.json").read_text())[name]
    result = analyze(recorded(f"worked/{name}.csv"), expected.pop("args"))
    energy = expected["energy_per_op_j"]
    width = energy["high95"] - energy["low95"]
    for limit in ("low95", "high95"):
        assert result["energy_per_op_j"][limit] == pytest.approx(
            energy.pop(limit), abs=0.02 * width
        )
    budget = {
        line["term"].removeprefix("meter ").replace(" ", "_"): line["u"]
        for line in result["budget"]
    }
    assert budget == pytest.approx(energy.pop("budget"), rel=1e-6)
    for metric, parts in expected.items():
        assert {part: result[metric][part] for part in parts} == pytest.approx(parts, rel=1e-6)


def test_edge_readings_count_by_their_overlap(trace):
    (window,) = analyze(trace, "--window 9.95:10.25 --ops 2")["windows"]
    assert window["energy_j"] == pytest.approx(0.05 * 0.020 + 0.25 * 0.050)
    assert window["energy_per_op_j"] == pytest.approx(window["energy_j"] / 2)


def test_the_whole_trace_includes_its_last_reading(trace):
    (window,) = analyze(trace)["windows"]
    assert (window["end_s"], window["energy_j"]) == pytest.approx((100, 0.8 + 1.5 + 1.8))


def test_spec_follows_equation_20(trace):
    result = analyze(trace, "--window 10:40 --accuracy 0.1%+0.6mW --time-error 0")
    assert result["power_w"]["spec"] == pytest.approx((0.001 * 0.05 + 0.0006) / 30**0.5)


def test_a_current_beyond_the_meters_range_is_over_range(tmp_path):
    (tmp_path / "t.csv").write_text("t_s,I_mA\n0,40\n1,40\n2,70\n3,40\n")
    assert (
        analyze(tmp_path / "t.csv", "--voltage 3.3V --meter lpm01a --window 0:2")["status"]
        == "warn"
    )
    result = analyze(tmp_path / "t.csv", "--voltage 3.3V --meter lpm01a", status=1)
    assert result["check"]["range"]["status"] == "fail"


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "is a pipe" in refusal("analyze", tmp_path / "pipe")


def test_what_is_not_known_is_null(trace):
    result = analyze(trace, "--window 10:40 --window 50:80")
    assert result["power_w"] == {
        "value": pytest.approx(0.055),
        "spec": None,
        "u": None,
        "low95": None,
        "high95": None,
    }
    assert result["check"]["meter accuracy"]["status"] == "unchecked"
    assert "no error bars without --meter" in joulelab("analyze", trace)[1]


def test_a_meters_config_gives_its_accuracy_and_shunt(lab, tmp_path):
    path = tmp_path / "scope.csv"
    path.write_text("t (ms),shunt (mV)\n" + "".join(f"{n},100\n" for n in range(100)))
    shunt = {"resistance": "10 ohm", "tolerance": "1 %", "temperature_coefficient": "100 ppm/K"}
    meter = lab.write("meters", "scope", {"accuracy": "2 % + 1 mV", "shunt": shunt})
    result = analyze(path, f"--meter {meter} --voltage 3V+-0.5% --time-error 0")
    assert result["power_w"]["value"] == pytest.approx(0.03)
    limits = {line["term"]: line["u"] * 3**0.5 / 0.003 for line in result["budget"]}
    shares = {"meter gain": 0.02, "meter offset": 0.01, "shunt": 0.01, "supply voltage": 0.005}
    assert limits == pytest.approx({**shares, "shunt temperature": 0.001})


def test_a_few_lost_readings_are_filled_and_more_void_the_window(trace):
    text = trace.read_text()
    trace.write_text(text.replace("\n20.0,50", "\n20.0,"))
    result = analyze(trace, "--window 10:40 --profile mlperf-tiny")
    assert result["windows"][0]["energy_j"] == pytest.approx(1.5)
    assert "lost 0.333 %" in result["check"]["lost readings"]["detail"]
    result = analyze(trace, "--window 15:22", status=1)
    assert (result["windows"][0]["energy_j"], result["power_w"]["value"]) == (None, None)
    trace.write_text(text.replace("\n20.0,50", "\n20.0,9.9E+37"))
    assert analyze(trace, "--window 10:40", status=1)["check"]["range"]["status"] == "fail"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--accuracy", "-0.1%+0.6mW"], "'-0.1%' is negative"),
        (["--accuracy", "0.1%+-0.6mW"], "'-0.6mW' is negative"),
        (["--accuracy", "0.1"], "has no unit"),
        (["--accuracy", "1%+1mA"], "needs --voltage"),
        (["--window", "90:110"], "90:110 reaches outside the trace, which ends 100 s"),
        (["--window", "-5:10"], "starts before the trace"),
        (["--window", "20:10"], "must end after it starts"),
        (["--window", "10:40", "--window", "30:50"], "10:40 and 30:50 overlap"),
        (["--window", "10"], "neither START:END"),
        (["--ops", "0"], "0 operations"),
        (["--time-error", "-1ms"], "must not be negative"),
        (["--meter", "wt310"], "does not say which were used"),
        (
            ["--power", "watts"],
            "no channel 'watts'. Its channels are 'time_s' (s), 'power_mW' (mW)",
        ),
        (["--current", "power"], "--current needs A"),
    ],
)
def test_bad_input_names_its_cause(trace, options, cause):
    assert cause in refusal("analyze", trace, *options)
