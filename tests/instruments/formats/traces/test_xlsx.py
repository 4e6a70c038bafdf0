import zipfile
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def table(watts=1.234):
    return [["Time (s)", "Power (W)"], *([n / 2, watts] for n in range(40))]


def edited(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (members | {sheet: change(members[sheet])}).items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize(
    "stamp",
    [
        lambda n: datetime.fromisoformat("2025-12-31 23:59:58") + timedelta(seconds=n / 4),
        lambda n: (datetime.fromisoformat("2025-12-31 23:59:58") + timedelta(seconds=n / 4)).time(),
        lambda n: timedelta(hours=25, seconds=n / 4),
    ],
)
def test_time_cells_across_midnight(tmp_path, stamp):
    rows = [["Bench 3"], [], [None, "Time", "Current (mA)", "Voltage (V)"]]
    rows += [[None, stamp(n), 1.234, 2] for n in range(20)]
    window = analyze(workbook(tmp_path / "x", log=rows))["windows"][0]
    assert (window["end_s"], window["power_w"]) == pytest.approx((5, 0.002468))


def test_a_sheet_of_settings_is_passed_over(tmp_path):
    path = workbook(tmp_path / "x", notes=[["text"]], setup=[["Supply", 3.3]], log=table())
    result = analyze(path)
    assert result["power_w"]["value"] == pytest.approx(1.234)
    assert result["check"]["file"]["status"] == "pass"


def test_a_second_table_is_named_and_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "x", first=table(1), second=table(2))
    assert "'first', 'second'. Choose one with --sheet" in refusal("analyze", path)
    for name in ("Second", "2"):
        result = analyze(path, f"--sheet {name}")
        assert result["power_w"]["value"] == pytest.approx(2)
        assert "the sheet 'second'" in result["check"]["channels"]["detail"]
    assert "no sheet 'third'" in refusal("analyze", path, "--sheet", "third")


def test_a_blank_cell_is_missing_and_a_wrong_size_loses_no_rows(tmp_path):
    rows = table()
    rows[1][1] = None
    path = edited(workbook(tmp_path / "x", log=rows), lambda xml: xml.replace(b"A1:B41", b"A1:B9"))
    assert_array_equal(columns(open_trace(path), "Power (W)")[0], [np.nan] + [1.234] * 39)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml[:-300], "damaged workbook"),
        (lambda xml: xml + b" " * 20_000_000, "too much for a workbook"),
    ],
)
def test_bad_workbooks(tmp_path, change, cause):
    assert cause in refusal("analyze", edited(workbook(tmp_path / "x", log=table()), change))


def test_no_table_and_a_bad_cell(tmp_path):
    assert "no sheet with rows" in refusal("analyze", workbook(tmp_path / "x", log=[]))
    rows = table()
    rows[9][1] = "see note"
    assert "line 10: 'see note'" in refusal("analyze", workbook(tmp_path / "x", log=rows))
