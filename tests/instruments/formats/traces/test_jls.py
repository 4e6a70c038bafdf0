import struct
import sys

import numpy as np
import pyjls
import pytest
from numpy.testing import assert_array_equal

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import analyze, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


UNITS = {"current": "A", "voltage": "V", "power": "W"}


def recording(path, *signals):
    """Each signal is its source, name, rate, first sample's number, UTC in s or None, values."""
    with pyjls.Writer(str(path)) as writer:
        for source in {signal[0] for signal in signals}:
            writer.source_def(source, f"JS220-{source}", "Jetperch", "JS220", "1", "1")
        for number, (source, name, rate, first, utc_s, values) in enumerate(signals, 1):
            kind = pyjls.DataType.F32 if name in UNITS else pyjls.DataType.U1
            writer.signal_def(
                number,
                source,
                data_type=kind,
                sample_rate=rate,
                name=name,
                units=UNITS.get(name, ""),
            )
            if utc_s is not None:
                writer.utc(number, first, round(utc_s * 2**30))
            bits = np.packbits(np.array(values, bool), bitorder="little")
            writer.fsr(number, first, np.array(values, "f4") if name in UNITS else bits)
    return path


def plain(path, length=2000):
    return recording(
        path,
        (1, "current", 1000, 0, None, np.full(length, 0.25)),
        (1, "voltage", 1000, 0, None, np.full(length, 2)),
    )


def test_energy(tmp_path):
    assert analyze(plain(tmp_path / "x"))["windows"][0]["energy_j"] == pytest.approx(1)


@pytest.mark.parametrize("gpi_first", [10_000, 10_003, 10_013])
def test_signals_are_aligned_by_the_counter(tmp_path, gpi_first):
    """Analog values are their own sample numbers. The input runs at twice their rate."""
    bits = np.random.default_rng(1).random(1_400_000) < 0.5
    bits[100_000:400_000] = True
    trace = open_trace(
        recording(
            tmp_path / "x",
            (1, "current", 1000, 5000, 5.0, np.arange(5000, 720_000)),
            (1, "voltage", 1000, 5100, 5.102, np.arange(5100, 730_000)),
            (1, "gpi[0]", 2000, gpi_first, 5.0, bits),
        )
    )
    current, voltage, gpi = columns(trace, "current", "voltage", "gpi[0]")
    assert_array_equal([current, voltage], [np.arange(5100, 720_000)] * 2)
    expected = bits[10_200 - gpi_first :: 2]
    assert_array_equal(gpi[: len(expected)], expected)
    assert np.isnan(gpi[len(expected) :]).all()
    assert trace.channels[2].logic


def test_an_export_is_aligned_by_its_stamps(tmp_path):
    path = recording(
        tmp_path / "x",
        (1, "power", 10, 0, 100.0, np.ones(20)),
        (1, "gpi[1]", 5, 0, 100.4, [1, 0, 0, 1, 1, 1, 0, 0]),
    )
    expected = [np.nan] * 4 + [1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]
    assert_array_equal(columns(open_trace(path), "gpi[1]")[0], expected)


def test_what_cannot_be_aligned_is_left_out(tmp_path):
    path = recording(
        tmp_path / "x",
        (1, "power", 10, 50, 100.0, np.ones(20)),
        (1, "voltage", 5, 25, 100.0, np.ones(10)),
        (1, "gpi[0]", 10, 50, 101.0, np.ones(16)),
    )
    trace = open_trace(path)
    assert [channel.name for channel in trace.channels] == ["power"]
    assert "left out: 'voltage', 'gpi[0]'" in trace.flaws[0]


def test_two_instruments_are_not_mixed(tmp_path):
    path = recording(
        tmp_path / "x",
        (1, "current", 10, 0, None, np.ones(20)),
        (2, "voltage", 10, 0, None, np.ones(20)),
    )
    assert "two instruments" in refusal("analyze", path)


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return struct.pack("<I", crc ^ 0xFFFFFFFF)


def test_a_recording_that_was_not_closed_is_read_and_not_rewritten(tmp_path):
    whole = plain(tmp_path / "x", 100_000).read_bytes()
    header = whole[:16] + bytes(8) + whole[24:28]
    unclosed = header + crc32c(header) + whole[32:-32]
    (tmp_path / "x").write_bytes(unclosed)
    result = analyze(tmp_path / "x")
    assert result["power_w"]["value"] == pytest.approx(0.5)
    assert "not closed" in result["check"]["file"]["detail"]
    assert (tmp_path / "x").read_bytes() == unclosed


def test_bad_files(tmp_path):
    path = plain(tmp_path / "x", 100_000)
    whole = path.read_bytes()
    for data, cause in (
        (whole[:20], "cut off"),
        (whole[:300_000], "cut off"),
        (whole[:300_000] + b"damage" + whole[300_006:], "damaged"),
    ):
        path.write_bytes(data)
        assert cause in refusal("analyze", path)
        assert path.read_bytes() == data


def test_without_pyjls(tmp_path, monkeypatch):
    path = plain(tmp_path / "x")
    monkeypatch.setitem(sys.modules, "pyjls", None)
    assert "joulelab's `jls` extra" in refusal("analyze", path)
