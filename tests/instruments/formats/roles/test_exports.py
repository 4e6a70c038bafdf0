"""Makers' exports, redundant columns and clocks: the right value, or the cause."""

import json
import shlex
from datetime import datetime, timedelta

import pytest

from support.traces import DATA, analyze, joulelab, recorded, refusal

CASES = DATA / "cases/expected.json"
START = datetime(2027, 1, 31, 23, 59, 55)  # noqa: DTZ001


@pytest.fixture
def save(tmp_path):
    def write(top, row, count=40):
        lines = (row(n) if callable(row) else row.format(n=n) for n in range(count))
        (tmp_path / "t.csv").write_text(f"{top}\n" + "".join(f"{line}\n" for line in lines))
        return tmp_path / "t.csv"

    return write


def energy(path, options=""):
    return analyze(path, options)["energy_per_op_j"]["value"]


def flaws(path, options=""):
    found = analyze(path, options)["check"]["file"]
    assert found["status"] == "warn"
    return found["detail"]


@pytest.mark.parametrize(
    "case", json.loads(CASES.read_text()) if CASES.exists() else [], ids=lambda case: case["file"]
)
def test_files_made_elsewhere(case):
    path = recorded(f"cases/{case['file']}")
    status, out, _ = joulelab("analyze", path, *shlex.split(case["args"]), "--json")
    result = json.loads(out) if status == 0 else None
    if result and result[case["field"]]["value"] == pytest.approx(case["value"], rel=0.02):
        return
    assert case["may_ask"]
    assert status == 2 or any(
        c["name"] == "file" and c["status"] == "warn" for c in result["checks"]
    )


@pytest.mark.parametrize(
    ("top", "row", "options", "joules"),
    [
        (
            "Style,Standard\nIndex,Reading,Unit,Value,Unit,Sense,Date,Time,Fractional Seconds",
            lambda n: (
                f"{n + 1},2.5,Volt DC,0.004,Amp DC,4W,01/31/2027,09:00:{n // 4:02},.{n % 4 * 25:02}"
            ),
            "",
            0.1,
        ),
        ("Reading,Unit,Relative Time", "0.5,Amp DC,{n}", "--voltage 2V", 40),
        (
            'N6705C exported datalog\n"Sample interval: 0.5"\n'
            'Sample,"Curr avg 2","Curr max 2","Volt avg 2"',
            "{n},0.1,0.7,5",
            "",
            10,
        ),
        (
            "Time (ns),Current (nA),Voltage (mV),Energy (uJ)",
            lambda n: f"{n}000000,1,3300,{7 * n}",
            "",
            280e-6,
        ),
        ('"Timestamp","Value"', "{n}.000000,0.25", "--power Value", 10),
        ("#time,current,voltage,power,charge,energy", lambda n: f"{n},1,2,2,{n},{2 * n}", "", 80),
        (
            "Time (s),Main Avg Power (mW),USB Avg Power (mW),Main Max Power (mW)",
            "{n},250,0,900",
            "",
            10,
        ),
        (
            "timestamp sample_in_packet voltage_V current_A dp_V dn_V",
            lambda n: f"{1800000000 + n} {n % 4} 5 0.2 0.6 0.6",
            "",
            40,
        ),
        ("t_s,V,I_mA,Power limit (W),Pmax (W)", "{n},5,100,9,9", "", 20),
        ("t_s,I_mA", "{n},-100", "--voltage 5V --invert", 20),
        ("t_s;P_mW", "{n};1.250", "--decimal ,", 50),
        ("t_s,Energy (mWh)", lambda n: f"{n},{n * 0.5}", "", 72),
        ("Time (d),P_W", lambda n: f"{n / 8},1", "", 5 * 86_400),
    ],
)
def test_what_a_file_settles_needs_no_option(save, top, row, options, joules):
    assert energy(save(top, row), options) == pytest.approx(joules)


@pytest.mark.parametrize("delimiter", [";", "\t", ","])
def test_a_ptdaemon_log_saved_again_keeps_its_marks(save, delimiter):
    def row(n):
        watts, mark = (3, "run") if 10 <= n < 20 else (1, "notset")
        cells = (
            f"Time,01-31-2027 09:00:{n:02}.000,Watts,{watts}.5,Volts,230,Amps,1,PF,1,Mark,{mark},,"
        )
        return cells.replace(",", delimiter).replace(".5", ",5" if delimiter == ";" else ".5")

    assert energy(save("", row)) == pytest.approx(35)


@pytest.mark.parametrize(
    "form",
    [
        "%c",
        '"%a, %d %b %Y %T +0100"',
        "%Y%m%dT%H%M%S",
        "[%F %T]",
        "%F %T CEST",
        "%d.%m.%y %T",
        "%b %d %T",
    ],
)
def test_dates(save, form):
    path = save("When,P_W", lambda n: f"{START + timedelta(seconds=n):{form}},2")
    assert energy(path) == pytest.approx(80)


def test_windows_by_the_files_own_clock(save):
    path = save("t_s,P_W", lambda n: f"{n - 5},{n}")
    (window,) = analyze(path, "--window -2:0 --absolute")["windows"]
    assert [window[key] for key in ("start_s", "clock_start_s", "energy_j")] == [3, -2, 3 + 4]
    assert "--absolute" in refusal("analyze", path, "--window", "-2:0")
    path = save("When,P_W", lambda n: f"{START + timedelta(seconds=n)},{n}")
    status, out, _ = joulelab("analyze", path, "--window", "23:59:58..00:00:01")
    assert (status, "3:6" in out, "23:59:58..0:00:01" in out) == (0, True, True)
    assert "One operation in a window is assumed" in out


@pytest.mark.parametrize("first", [0, 3, 9])
def test_coarse_stamps_may_begin_within_a_tick(save, first):
    assert energy(save("t_s,P_W", lambda n: f"{(n + first) // 10},1", 47)) == pytest.approx(4.7)


def test_the_hint_for_serial_dates_leads_to_the_right_number(save):
    path = save("Timestamp,P_W", lambda n: f"{46418.5 + n / 86_400:.9f},2")
    for options in ([], ["--time", "Timestamp:s"]):
        assert "--time 'Timestamp:d'" in refusal("analyze", path, *options)
    assert energy(path, "--time Timestamp:d") == pytest.approx(80, rel=1e-4)


@pytest.mark.parametrize(
    ("top", "row", "causes"),
    [
        ("a,b", "{n},1", ["--time", "--current", "--voltage"]),
        ("t_s,Sense,Mode", "{n},2W,on", ["--power"]),
        ("t_s,I_mA,Vdrop (V)", "{n},1,1", ["--voltage"]),
        ("t_s,I_mA,Voltage (mV)", "{n},1,10", ["--voltage"]),
        ("t_s,V,I_A,P_W", "{n},5,1,2", ["contradicts itself"]),
        ("t_s,Rail,P_W", lambda n: f"{n // 3},{n % 3},1", ["several channels in turn"]),
        ("t_s,What,P_W", lambda n: f"{n},{('core', 'radio')[n % 2]},1", ["'core', 'radio'"]),
    ],
)
def test_one_message_names_all_that_is_unclear(save, top, row, causes):
    message = refusal("analyze", save(top, row))
    assert all(cause in message for cause in causes)


def test_on_mains_the_power_may_be_less_than_volts_times_amperes(save):
    assert analyze(save("t_s,V,I_A,P_W", "{n},230,0.1,12"))["check"]["file"]["status"] == "pass"


def test_redundant_columns_and_odd_readings_are_named(save):
    assert "counter" in flaws(save("t_s,P_W,E_J", lambda n: f"{n},1,{2 * n}"))
    assert "Check --rate" in flaws(save("t_s,P_W", "{n},1"), "--rate 2Hz")
    assert "reading 8" in flaws(save("t_s,P_mW", lambda n: f"{n},{65535 if n == 7 else 2}"))
    totalled = save("P_W", lambda n: 78 if n == 39 else 2)
    assert "totals row" in flaws(totalled, "--rate 1Hz")
    assert energy(totalled, "--rate 1Hz") == pytest.approx(78)
    holed = save("sample,P_W", lambda n: f"{n + (n > 200)},1", 400)
    assert "skips 1 samples" in flaws(holed, "--rate 1Hz")
    assert energy(holed, "--rate 1Hz") == pytest.approx(401)


def test_a_burst_of_work_out_of_deep_sleep_is_no_spike(save):
    path = save("t_s,P_mW", lambda n: f"{n},{30 if 500 <= n < 505 else 0.005}", 1000)
    assert analyze(path)["check"]["file"]["status"] == "pass"


def test_a_few_damaged_lines_are_lost_readings_and_a_short_column_ends(save):
    damage = {100: "100,2101,2", 200: "200,2x", 300: "30"}
    path = save("t_s,P_W", lambda n: damage.get(n, f"{n},2"), 1000)
    assert (energy(path), "line 102" in flaws(path)) == (pytest.approx(2000), True)
    path = save("a_W,b_W", lambda n: "1,2" if n < 10 else ",2")
    assert [energy(path, f"--rate 1Hz --power {name}") for name in "ab"] == [10, 80]


def test_a_ppk2s_stand_in_for_a_lost_sample_is_no_reading(save):
    for level, joules in ((5000, 5e-3), (0.25, 0.25e-6 - 0.005 * 0.05e-6)):

        def row(n, level=level):
            return f"{n},{0.2 if 10 <= n < 15 else level:.3f}"

        path = save("Timestamp(ms),Current(uA)", row, 1000)
        assert energy(path, "--voltage 1V") == pytest.approx(joules)


def test_a_meters_error_near_its_limit_applies_to_a_trace(save, tmp_path):
    meter = tmp_path / "m.yaml"
    meter.write_text(
        "current_range: 10 mA\nover_range: 130 %\naccuracy: "
        "{reading: 1 %, reading_near_limit: 3 %}\n"
    )
    for milliamperes, share in ((10, 0.01), (12, 0.03)):
        result = analyze(save("t_s,I_mA", f"{{n}},{milliamperes}"), f"--voltage 1V --meter {meter}")
        assert result["power_w"]["u"] == pytest.approx(share * milliamperes / 1000 / 3**0.5)
