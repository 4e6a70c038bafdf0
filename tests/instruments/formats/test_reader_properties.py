"""Each reader gives back what was written, and meets damage with an InputError or a flaw."""

import io
import json
import struct
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from joulelab.errors import InputError
from joulelab.instruments.formats import streams
from joulelab.instruments.formats.benchmarks.detect import format_of, read_benchmarks
from joulelab.instruments.formats.table import delimited
from joulelab.instruments.formats.traces import ppk2, sigrok
from joulelab.instruments.formats.traces.detect import open_trace
from support.prebuilt import SPEED
from support.properties import damaged, edits, examples
from support.traces import recorded


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def as_csv(values, delimiter=",", decimal=".", end="\n", encoding="utf-8", form="{:.6e}"):
    rows = [[f"{n / 8:.4f}", form.format(value)] for n, value in enumerate(values)]
    lines = [["time (s)", "current (A)"], *([c.replace(".", decimal) for c in r] for r in rows)]
    return "".join(delimiter.join(line) + end for line in lines).encode(encoding)


def as_sigrok(values):
    parts = np.array_split(np.array(values, "<f4"), 3)
    chunks = {f"analog-1-1-{n}": part.tobytes() for n, part in enumerate(parts, 1)}
    return zipped({"version": "2", "metadata": "[device 1]\nsamplerate=8 Hz\nanalog1=I", **chunks})


def as_ppk2(values):
    facts = json.dumps({"metadata": {"samplesPerSecond": 8}, "formatVersion": 2})
    raw = b"".join(struct.pack("<f", value) + b"UU" for value in values)
    return zipped({"session.raw": raw, "metadata.json": facts})


def as_ppk2_export(values):
    rows = (f"{n / 100},{value:.3f},00000001\n" for n, value in enumerate(values))
    return ("Timestamp(ms),Current(uA),D0-D7\n" + "".join(rows)).encode()


def as_xlsx(values):
    book = openpyxl.Workbook()
    for row in [("time (s)", "current (A)"), *enumerate(values)]:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as archive:  # without the time of writing
        members = {name: archive.read(name) for name in archive.namelist() if "core" not in name}
    return zipped(members)


def as_parquet(values):
    table = pa.table({"current (A)": pa.array(values, pa.float64())})
    parquet.write_table(table, buffer := io.BytesIO(), row_group_size=4, write_page_checksum=True)
    return buffer.getvalue()


def as_energyrunner(values):
    return struct.pack(f"<Bf{len(values)}f", 0xF1, 1e6, *values)


def as_ptdaemon(values):
    return "".join(
        f"Time,01-02-2023 10:00:{n:02}.250,Watts,{v:f},Volts,230.0,Amps,0.1,PF,0.5,Mark,notset\n"
        for n, v in enumerate(values)
    ).encode()


_ACKS = b"PowerShield > ack htc\r\nPowerShield > ack freq 1k\r\nPowerShield > ack start\r\n"


def as_lpm01a_text(values):
    return _ACKS + b"".join(b"%04d-01\r\n" % (10 * value) for value in values) + b"end\r\n"


def as_lpm01a_words(values):
    words = b"".join((0x1000 | int(16 * value)).to_bytes(2) for value in values)
    return _ACKS + b"\xf0\xf3\0\0\0\0\0\xff\xff" + words + b"\xf0\xf4\xff\xff"


CHECKSUMMED = [as_sigrok, as_ppk2, as_xlsx, as_parquet]
PLAIN = [as_csv, as_ppk2_export, as_energyrunner, as_ptdaemon, as_lpm01a_text, as_lpm01a_words]
# Halves, which every format holds exactly.
halves = st.lists(st.integers(0, 500).map(lambda n: n / 2), min_size=6, max_size=30)
VALUES = [n * 37 % 200 + 0.5 for n in range(12)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("traces") / "trace"


def read(path, data):
    """The first channel that is no time, and the flaws."""
    path.write_bytes(data)
    trace = open_trace(path)
    blocks = list(trace.read(trace.channels))
    assert all(len({len(column) for column in block}) == 1 for block in blocks)
    at = next((n for n, c in enumerate(trace.channels) if not c.unit or c.unit.base != "s"), 0)
    return [value for block in blocks for value in block[at].tolist()], trace.flaws


@pytest.mark.parametrize("write", CHECKSUMMED + PLAIN)
@examples(10)
@given(values=halves, size=st.integers(1, 200))
def test_what_was_written_reads_back_in_blocks_of_any_size(path, write, values, size):
    with pytest.MonkeyPatch.context() as patch:
        for module in (sigrok, ppk2):
            patch.setattr(module, "CHUNK", size)
        for module in (delimited, streams):
            patch.setattr(module, "_BLOCK_BYTES", size)
        assert read(path, write(values))[0] == values


@examples(60)
@given(
    values=st.lists(st.floats(-1e30, 1e30), min_size=2, max_size=20),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    form=st.sampled_from(["{:.17e}", "{:.4E}", "{:.6f}", '"{:.5f}"', "{:+.1f}"]),
    size=st.integers(1, 200),
)
def test_a_table_in_any_dialect_reads_back(path, values, marks, end, encoding, form, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_BYTES", size)
        got = read(path, as_csv(values, *marks, end, encoding, form))
    assert got == ([float(form.format(value).strip('"')) for value in values], [])


@pytest.mark.parametrize("write", CHECKSUMMED)
def test_damage_to_a_checksummed_file_is_an_error_or_changes_nothing(path, write):
    sound = write(VALUES)

    @examples(50)
    @given(edits, st.booleans())
    def check(change, in_place):
        share, _, new = change
        try:
            values, flaws = read(
                path, damaged(sound, (share, len(new), new) if in_place else change)
            )
        except InputError as error:
            assert str(path) in str(error)
        else:
            assert values == VALUES or flaws

    check()


def test_no_flipped_bit_in_an_archives_directory_loses_a_chunk(path):
    sound = as_sigrok(VALUES)
    for at in range(sound.index(b"analog-1-1-1", sound.index(b"PK\1\2")), len(sound)):
        try:
            values, _ = read(path, sound[:at] + bytes([sound[at] ^ 64]) + sound[at + 1 :])
        except InputError:
            continue
        assert values == VALUES, at


@pytest.mark.parametrize("write", PLAIN)
@examples(50)
@given(changes=st.lists(edits, min_size=1, max_size=3))
def test_damage_to_a_plain_file_is_an_input_error_at_worst(path, write, changes):
    try:
        read(path, damaged(write(VALUES), *changes))
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("write", PLAIN)
@examples(25)
@given(share=st.integers(550, 1000))
def test_a_plain_file_that_is_cut_off_gives_only_whole_samples(path, write, share):
    sound = write(VALUES)
    try:
        values, _ = read(path, sound[: len(sound) * share // 1000])
    except InputError:
        return
    assert values == VALUES[: len(values)]


@pytest.mark.parametrize("name", ["serial", "pqm4.csv", "liboqs-kem.log", "supercop.data"])
def test_damage_to_another_tools_results_is_an_input_error_at_worst(path, name):
    sound = SPEED.encode() if name == "serial" else recorded(f"benchmarks/{name}").read_bytes()

    @examples(40)
    @given(st.lists(edits, min_size=1, max_size=3))
    def check(changes):
        path.write_bytes(damaged(sound[:2500], *changes))
        try:
            entries = read_benchmarks(path, kind).entries if (kind := format_of(path)) else []
        except InputError:
            return
        for entry in entries:
            assert all(0 <= n < 2**64 for n in (*entry.cycles.values(), entry.time_s or 0))

    check()
