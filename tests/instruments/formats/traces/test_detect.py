import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, recorded, refusal


def test_the_published_mean_of_an_lpm01a_csv():
    result = analyze(recorded("csv/lpm01a.csv"), "--voltage 1V")
    assert result["power_w"]["value"] == pytest.approx(5.607193e-3, rel=3e-3)


def test_a_scope_s_csv():
    path = recorded("csv/tektronix.csv")
    options = f"--current CH2 --shunt {1 / 0.552}ohm --voltage 6V --window 6.15:9.3"
    assert analyze(path, options)["windows"][0]["energy_j"] == pytest.approx(38.155, abs=1e-3)
    trace = open_trace(path)
    chunks = trace.read([c for c in trace.channels if c.name in ("TIME", "CH4")])
    time_s, marker = map(np.concatenate, zip(*chunks, strict=True))
    assert time_s[1:][np.diff((marker > 2.7).astype(int)) > 0].tolist() == [-2.34336]


@pytest.mark.parametrize("name", ["x.sr", "x.xlsx", "x.jls", "x.parquet", "trace1-energy.bin"])
@pytest.mark.parametrize("first", ["time", "ñ time", "PAR1 time"])
def test_a_csv_is_a_csv_under_any_name(tmp_path, name, first):
    (tmp_path / name).write_text(f"{first} (s),power (W)\n0,2\n1,2\n", encoding="cp1252")
    assert analyze(tmp_path / name)["power_w"]["value"] == 2


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "x"
    for data, cause in (
        (b"", "no rows of numbers"),
        (gzip.compress(b"1,2"), "unpack it first"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "old or encrypted Excel"),
        (b"PK\x03\x04", "cut off"),
    ):
        path.write_bytes(data)
        assert cause in refusal("analyze", path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("trace.csv", "1,2")
    assert "ZIP archive, but no" in refusal("analyze", path)


def test_a_csv_needs_no_other_format_s_library():
    code = "import sys, joulelab.instruments.formats.traces.detect; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60).split()
    assert not {"openpyxl", "pyjls", "pyarrow.parquet", "pandas"} & set(loaded)
