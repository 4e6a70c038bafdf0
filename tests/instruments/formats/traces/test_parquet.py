import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pyarrow import parquet

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


def written(path, table):
    parquet.write_table(pa.table(table), path, row_group_size=3)
    return path


def test_units_come_from_names_or_metadata(tmp_path):
    schema = pa.schema(
        [
            ("note", pa.string()),
            ("time_ms", pa.int32()),
            pa.field("rail.i", pa.float32(), metadata={"unit": "mA"}),
            ("Voltage (V)", pa.float64()),
        ]
    )
    table = pa.table([["a"] * 4, [0, 500, 1000, 1500], [1, 2, 3, 4], [2] * 4], schema=schema)
    assert analyze(written(tmp_path / "x", table))["windows"][0]["energy_j"] == pytest.approx(0.01)


def test_clocks_logic_and_nulls(tmp_path):
    ticks = [1_700_000_000_000_000_001 + 10 * n for n in range(4)]
    table = {
        "at": pa.array(ticks, pa.timestamp("ns", "Europe/Paris")),
        "epoch_ns": ticks,
        "since": pa.array([None, 5, 7, 9], pa.duration("ms")),
        "busy": [True, False, None, True],
        "power_w": [1, None, 3, 4],
    }
    trace = open_trace(written(tmp_path / "x", table))
    assert [c.name for c in trace.channels if c.logic] == ["busy"]
    expected = [
        [0, 1e-8, 2e-8, 3e-8],
        [0, 10, 20, 30],
        [np.nan, 0, 0.002, 0.004],
        [1, 0, np.nan, 1],
        [1, np.nan, 3, 4],
        [0, 1e-8, 2e-8, 3e-8],
    ]
    for _ in range(2):
        assert_allclose(columns(trace, *table, "at"), expected, rtol=1e-12)


def test_bad_files(tmp_path):
    path = tmp_path / "x"
    assert "no rows of numbers" in refusal("analyze", written(path, {"note": ["a"]}))
    empty = {"power_w": pa.array([], pa.float64())}
    assert "no rows of numbers" in refusal("analyze", written(path, empty))
    whole = written(path, {"power_w": [1.0, 2.0]}).read_bytes()
    for data in (whole[:-20], whole[:4] + bytes(30) + whole[34:]):
        path.write_bytes(data)
        assert "cut off or damaged" in refusal("analyze", path, "--rate", "1Hz")
