import json
import struct
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from joulelab.errors import InputError
from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


def session(path, raw, rate=100_000, version=2):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("session.raw", raw)
        facts = {"metadata": {"samplesPerSecond": rate}, "formatVersion": version}
        archive.writestr("metadata.json", json.dumps(facts))
    return path


def frame(microamperes, inputs=0x5555):
    return struct.pack("<f", microamperes) + struct.pack(">H", inputs)


def test_a_session_longer_than_a_chunk(tmp_path):
    path = session(tmp_path / "x", (frame(1000) + frame(3000)) * 300_000)
    assert analyze(path, "--voltage 3V")["windows"][0]["energy_j"] == pytest.approx(0.036)


def test_a_session_s_inputs_and_cut_off_tail(tmp_path):
    raw = frame(1, 0x5556) + frame(2, 0x9555) + frame(3, 0xD557) + frame(4, 0) + b"\0\0"
    trace = open_trace(session(tmp_path / "x", raw))
    for _ in range(2):
        assert_array_equal(columns(trace, "D0", "D7"), [[1, 0, 1, np.nan], [0, 1, 0, np.nan]])
    assert trace.flaws == ["The last sample is cut off, and was left out."]


@pytest.mark.parametrize(
    ("raw", "facts", "cause"),
    [
        (b"", {}, "without samples"),
        (frame(1), {"rate": None}, "samplesPerSecond"),
        (frame(1), {"rate": 0}, "samplesPerSecond"),
        (frame(1), {"version": 3}, "format 3"),
    ],
)
def test_bad_sessions(tmp_path, raw, facts, cause):
    assert cause in refusal("analyze", session(tmp_path / "x", raw, **facts))


@pytest.mark.parametrize(("packed", "apart"), [(True, False), (True, True), (False, True)])
def test_an_export_s_inputs(tmp_path, packed, apart):
    def row(cells, together, each):
        return ",".join([cells, *[together] * packed, *list(each) * apart]) + "\n"

    inputs = ["X0000001", "10000001", "X000000X", "00000001", "--------"]
    text = row("Timestamp(ms),Current(uA)", "D0-D7", [f"D{n}" for n in range(8)])
    text += "".join(row(f"{n / 100},{n + 1}000.000", bits, bits) for n, bits in enumerate(inputs))
    path = tmp_path / "x"
    path.write_text(text + "0.05,60")
    trace = open_trace(path)
    assert [c.name for c in trace.channels if c.logic] == [f"D{n}" for n in range(8)]
    assert_array_equal(
        columns(trace, "D0", "D7"), [[np.nan, 1, 0, 0, np.nan], [1, 1, 0, 1, np.nan]]
    )
    result = analyze(path, "--voltage 2V")
    assert result["power_w"]["value"] == pytest.approx(0.006)
    assert "last line (7) is cut off" in result["check"]["file"]["detail"]


@pytest.mark.parametrize("row", ["0.02,1,0000", "0.02,1,2000000?", "0.02,oops,00000000", "0.02"])
def test_a_bad_row_is_named(tmp_path, row):
    path = tmp_path / "x"
    good = "0,1,00000000\n"
    path.write_text(f"Timestamp(ms),Current(uA),D0-D7\n{good * 2}{row}\n{good * 4}")
    with pytest.raises(InputError, match="line 4"):
        columns(open_trace(path), "Current(uA)", "D0")
