"""Tables as people, scopes and spreadsheets save them."""

import math

import numpy as np
import pytest

from joulelab.errors import InputError
from joulelab.instruments.formats.table import delimited
from joulelab.instruments.formats.table.delimited import open_delimited
from joulelab.instruments.formats.table.headers import split_header
from joulelab.instruments.formats.table.rows import RowReader
from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, refusal

TIMES = [0.25 * n for n in range(12)]
POWERS = [(50.5 + n) / 1000 for n in range(12)]
HEADER = "Time (s),Power (mW)\n"


def body(form="{t:.2f},{p:.1f}\n"):
    return "".join(form.format(t=t, p=50.5 + n, n=n) for n, t in enumerate(TIMES))


CLEAN = HEADER + body()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "trace.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=["whole", "small blocks", "row by row"])
def read(request, save, monkeypatch):
    """The chosen columns in base units, and the flaws. Every way of reading must agree."""
    if request.param == "small blocks":
        monkeypatch.setattr(delimited, "_BLOCK_BYTES", 23)
    if request.param == "row by row":
        monkeypatch.setattr(delimited, "parse_block", lambda *_: None)

    def columns(content, *numbers):
        trace = open_trace(save(content))
        channels = [c for c in trace.channels if not numbers or c.number in numbers]
        parts = zip(*trace.read(channels), strict=True)
        sizes = [float(c.unit.size) if c.unit else math.nan for c in channels]
        values = [np.concatenate(p) * size for p, size in zip(parts, sizes, strict=True)]
        return *values, " ".join(trace.flaws)

    return columns


FORMS = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "BOM": GERMAN.encode("utf-8-sig"),
    "UTF-16": GERMAN.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "Python's csv on Windows": ("Run 1\nBench 2\n" + CLEAN).replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "zeros at the end": CLEAN + "\0" * 40,
    "title": "Run 7, bench 2\nDate,2026-03-14\nRate,4\n\n" + CLEAN,
    "long preamble": "".join(f"Setting {chr(65 + n)},{n}\n" for n in range(20)) + CLEAN,
    "table of settings": "Interval (s),Range (W)\n0.25,3\n\n" + CLEAN,
    "units row": "TIME,POWER\n[S],[MW]\n" + body(),
    "remark under the header": HEADER + "# started, at last\n" + body(),
    "blank rows": HEADER + body("\n{t},{p}\n,\n  \n"),
    "quotes": HEADER + body('"{t}","{p}"\n'),
    "comma and tab": "Time (s),\tPower (mW)\n" + body("{t},\t{p}\n"),
    "blanks": "# Elapsed time (s)  Board power (mW)\n" + body("  {t:6.2f}  {p:8.2f}\n"),
    "units in cells": "t,P\n" + body("{t} s,{p} mW\n"),
    "units beside cells": "t_s,Value,Unit\n" + body("{t},{p},mW\n"),
    "a label like a unit": "t_s,P (mW),Phase\n" + body("{t},{p},W\n"),
    "stray quotes": "t_s,P_mW,note\n" + body('{t},{p},"x\n'),
    "a note beside a row": CLEAN.replace("53.5", "53.5,radio on"),
    "full-width forms": CLEAN.replace("(", "\uff08").replace("50.5", "\uff15\uff10\uff0e\uff15"),
    "clock": "time,P_mW\n" + body("13:05:{t:05.2f},{p}\n"),
    "ISO": "time,P_mW\n" + body("2026-03-14T13:05:{t:09.6f}+01:00,{p}\n"),
    "month name": "time,P_mW\n" + body("14 Mar 2026 1:05:{t:05.2f} PM,{p}\n"),
    "stamps among blanks": "time P_mW\n" + body("2026-03-14 13:05:{t:05.2f} {p}\n"),
    "Keysight": "x-axis,1\nsecond,mW\n" + body("{t:+.3E},{p:+.4E}\n"),
    "PicoScope": "Time;Channel A\n(s);(mW)\n\n" + GERMAN.partition("\n")[2],
    "Tektronix": "Model,MSO\nHorizontal Units,s\nVertical Units,mW\nLabel,\nTIME,CH1\n" + body(),
    "Tektronix, preamble at the side": body(",,,{t},{p},\n")
    .replace(",,,0.0,", "Record Length,12,,0.0,")
    .replace(",,,0.25,", "Vertical Units,mW,,0.25,")
    .replace(",,,0.5,", "Horizontal Units,s,,0.5,"),
    "Siglent": "Record Length,12\nVertical Units,CH1:mW,\nSource,CH1\nSecond,Value\n" + body(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_values(read, form):
    time_s, power_w, flaws = read(FORMS[form])
    assert time_s - time_s[0] == pytest.approx(TIMES)
    assert power_w == pytest.approx(POWERS)
    assert not flaws


def test_the_command_gives_the_clean_answer(save):
    assert analyze(save(FORMS["UTF-16"]))["windows"] == analyze(save(CLEAN))["windows"]


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        *[(h, "µA") for h in ("Current (uA)", "I [µA]", "I [ÂµA]", "CURRENT_UA", "I_micro_amps")],
        *[(h, "ms") for h in ("Timestamp(ms)", "t/ms", "timeMs", "Milli second", "time in ms")],
        *[(h, "A") for h in ("current_A", "Amps", "Current (A) avg")],
        ("CH1V", "V"),
        *[(h, "None") for h in ("Channel A", "Current m A", "I (A) x1000", "Pressure (Pa)")],
        *[(h, "None") for h in ("power_min", "power_a", "timestamps", "ADC", "Charge (mAh)")],
    ],
)
def test_units_in_headers(header, unit):
    assert str(split_header(header)[1]) == unit


@pytest.mark.parametrize(
    ("header", "stamps", "step_s"),
    [
        ("time", ["23:59:58", "23:59:59", "00:00:00", "00:00:01"], 1),
        ("time", ["59:59.0", "59:59.5", "00:00.0", "00:00.5"], 0.5),
        ("time", ["11:59:59 AM", "12:00:00 PM", "12:00:01 PM"], 1),
        ("time", ["31/01/2026 23:59:59", "01/02/2026 00:00:00"], 1),
        ("time", ["1/31/26 23:59:59", "2/1/26 00:00:00"], 1),
        ("time", ["2026-03-29T01:59:59+01:00", "2026-03-29T03:00:00+02:00"], 1),
        ("time (mm:ss)", ["59:58", "59:59", "00:00"], 1),
        ("time (hh:mm)", ["23:58", "23:59", "00:00"], 60),
    ],
)
def test_clocks_turn_over(read, header, stamps, step_s):
    time_s, _, _ = read(f"{header},P_W\n" + "".join(f"{stamp},1\n" for stamp in stamps))
    assert np.diff(time_s) == pytest.approx(step_s)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,P_W\n00:01,1\n00:02,1\n00:03,1\n", "--time"),
        ("t_s,Power (mW)\ns,W\n" + body(), "--power"),
        ("t_s,Current A,Current B\n" + body("{t},{p},{p}\n"), "--current"),
        (body("Time,13:05:{t:05.2f},Watts,{p},Volts,3.3,Amps,0.1\n"), "--power"),
        ("t_s\tP_W\n" + body("{n}\t{t}\t{p}\n"), "more cells than the header"),
        (HEADER + body().replace(".", ","), "semicolons"),
        (CLEAN + "Time (s),Power (W)\n3,0.06\n", "line 14: a second header"),
        (CLEAN.replace("50.5", "about 50"), "line 2: 'about 50'"),
        (CLEAN.replace("0.00,", ","), "reading 1 has no time"),
        (CLEAN.replace("53.5", "HIGH"), "line 5: 'HIGH'"),
        (CLEAN.replace("53.5\n", "53.5"), "line 5"),
    ],
)
def test_what_is_unclear_is_refused(save, content, cause):
    assert cause in refusal("analyze", save(content))


def test_an_error_gives_its_line_in_any_block(read):
    with pytest.raises(InputError, match="line 24: 'x'"):
        read(HEADER + body("{t},{p}\n\n").replace("61.5", "x"))


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#DIV/0!"])
@pytest.mark.parametrize("at", [0, 5])
def test_a_missing_reading_keeps_its_place(read, cell, at):
    _, power_w, _ = read(CLEAN.replace(f"5{at}.5", cell))
    assert power_w == pytest.approx([*POWERS[:at], math.nan, *POWERS[at + 1 :]], nan_ok=True)


def test_a_total_is_no_reading_even_if_the_time_is_not_read(read):
    power_w, flaws = read(CLEAN + "Total,672.0\n", 2)
    assert power_w == pytest.approx(POWERS)
    assert "line 14, 'Total 672.0'" in flaws


@pytest.mark.parametrize("form", ["{t:.2f},{p:.3e}\n", "{t},{p:.2f} mW\n", '{t},"{p}"\n'])
def test_a_last_line_cut_anywhere_is_reported(read, form):
    text = HEADER + body(form)
    for end in range(text.rindex("2.75") + 1, len(text) - 1):
        _, power_w, flaws = read(text[:end])
        assert power_w == pytest.approx(POWERS[:-1])
        assert "(13) is cut off" in flaws


@pytest.mark.parametrize(
    ("rows", "powers", "doubt"),
    [
        ("0,5;998\n1,5;1.002\n", [998, 1002], ""),
        ("0;1,234\n1;1,235\n", [1.234, 1.235], "taken for decimals"),
        ("0,5;1.234,5\n1,5;2,5\n", [1234.5, 2.5], ""),
        ("0;998\n1;1.002\n", [998, 1.002], "taken for decimals"),
        ("0\t1,234\n1\t1,235\n", [1.234, 1.235], "taken for decimals"),
        ("0,5;3.300\n1,5;3.301\n", [3300, 3301], "taken for thousands"),
    ],
)
def test_a_mark_that_may_group_thousands(read, rows, powers, doubt):
    _, power_w, flaws = read(("t_s;P_W\n" if ";" in rows else "t_s\tP_W\n") + rows)
    assert power_w == pytest.approx(powers)
    assert doubt in flaws if doubt else not flaws


def test_a_decimal_comma_that_first_shows_late(read, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_LINES", 5)
    _, power_w, _ = read("t_s;P_W\n" + body("{n};0\n") + "12;1,234\n")
    assert power_w[-1] == 1.234


@pytest.mark.parametrize(
    "content",
    [
        "X,CH1,Start,Increment,\nSequence,Volt,-1.0e+00,2.5e-01\n" + body("{n},{p},\n"),
        "CH1(V),t0 = -1s, tInc = 2.5e-01,\n" + body("{p},,\n"),
    ],
)
def test_a_rigol_gives_its_rate(save, content):
    trace = open_trace(save(content))
    assert (trace.rate_hz, str(trace.channels[-1].unit)) == (4, "V")


@pytest.mark.parametrize("form", ["CRLF", "decimal commas", "UTF-16", "quotes", "clock", "ISO"])
def test_common_forms_stay_on_the_fast_path(save, monkeypatch, form):
    monkeypatch.delattr(RowReader, "read")
    content = FORMS[form]
    trace = open_delimited(save(content.replace("53.5", "") if form == "CRLF" else content))
    assert sum(len(chunk[0]) for chunk in trace.read(trace.channels)) == 12
