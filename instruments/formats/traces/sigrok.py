"""sigrok sessions (.sr), versions 1 and 2, as libsigrok's srzip module writes them.

They are read directly, as sigrok-cli plays analog values back with two decimals.
"""

import configparser
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from joulelab.errors import InputError
from joulelab.instruments.formats.streams import (
    CHUNK,
    member_blocks,
    opened_zip,
    small_member,
    widened,
)
from joulelab.instruments.formats.trace import Channel, Floats, TraceFile

_RATE = re.compile(r"(\d{1,15}(?:\.\d+)?)\s*([kmg]?)(?:hz)?", re.IGNORECASE)
_EXPONENTS = {"": 0, "k": 3, "m": 6, "g": 9}  # sigrok has no rate below 1 Hz, so `m` is mega
_MAX_UNITSIZE = 128
_CHUNK_NAME = re.compile(r"(.*)-(\d{1,9})")

Chunks = dict[str, list[tuple[int, str]]]  # their numbers and names, by their stem


@dataclass(frozen=True)
class _Stream:
    members: tuple[str, ...]
    sample_bytes: int
    size: int

    @property
    def length(self) -> int:
        return self.size // self.sample_bytes


def open_session(path: Path) -> TraceFile:
    channels: list[Channel] = []
    sources: dict[int, tuple[_Stream, int | None]] = {}  # by channel; a logic one has its bit

    def add(name: str, stream: _Stream, bit: int | None) -> None:
        number = len(channels) + 1
        channels.append(
            Channel(number, name, None, in_base_units=bit is None, logic=bit is not None)
        )
        sources[number] = stream, bit

    with opened_zip(path) as archive:
        device, chunks = _device(path, archive), _chunks(archive)
        if probes := _numbered(device, "probe"):
            unitsize = device.get("unitsize", "")
            width = int(unitsize) if re.fullmatch("[0-9]{1,3}", unitsize) else 0
            logic = _stream(path, archive, chunks, device.get("capturefile", "logic-1"), width)
            if logic.size and not 0 < width <= _MAX_UNITSIZE:
                raise InputError(f"{path}: its unitsize, {unitsize!r}, is no size of a sample.")
            for number, name in probes:
                # Some drivers name all their inputs, and store only the low ones.
                if logic.size and number <= 8 * width:
                    add(name, logic, number - 1)
        for number, name in _numbered(device, "analog"):
            add(name, _stream(path, archive, chunks, f"analog-1-{number}", 4), None)
        # A last chunk whose name is damaged in the list of members would not be missed. Opening
        # it compares that name with the one before its data.
        used = {name for stream, _ in sources.values() for name in stream.members}
        for member in archive.infolist():
            if member.filename not in used:
                archive.open(member).close()
    if not any(stream.length for stream, _ in sources.values()):
        raise InputError(f"{path} is a sigrok session without samples.")

    def read(wanted: Sequence[Channel]) -> Iterator[list[Floats]]:
        trace.flaws.clear()
        chosen = [sources[channel.number] for channel in wanted]
        streams = list(dict.fromkeys(stream for stream, _ in chosen))
        left = _common_length(path, wanted, [stream for stream, _ in chosen], trace.flaws)
        with opened_zip(path) as archive:
            readers = [member_blocks(archive, s.members, CHUNK * s.sample_bytes) for s in streams]
            for blocks in zip(*readers, strict=False):
                count = min(left, CHUNK)
                left -= count
                yield [_values(blocks[streams.index(s)], s, bit, count) for s, bit in chosen]

    trace = TraceFile(path, channels, read, _rate_hz(path, device.get("samplerate", "0")))
    return trace


def _device(path: Path, archive: zipfile.ZipFile) -> dict[str, str]:
    version = small_member(path, archive, "version").strip()
    if version not in ("1", "2"):
        raise InputError(f"{path} is a sigrok session of version {version[:20]!r}, not 1 or 2.")
    metadata = configparser.ConfigParser(interpolation=None, delimiters=("=",), strict=False)
    try:
        metadata.read_string(small_member(path, archive, "metadata"))
    except configparser.Error:
        raise InputError(f"{path}: the session's metadata is damaged.") from None
    devices = [name for name in metadata.sections() if name.startswith("device ")]
    if len(devices) != 1:
        raise InputError(f"{path}: the session's metadata has {len(devices)} devices, not one.")
    return dict(metadata[devices[0]])


def _numbered(device: dict[str, str], kind: str) -> list[tuple[int, str]]:
    matches = (re.fullmatch(rf"{kind}([1-9]\d{{0,3}})", key) for key in device)
    return sorted((int(match[1]), device[match[0]]) for match in matches if match)


def _chunks(archive: zipfile.ZipFile) -> Chunks:
    chunks: Chunks = defaultdict(list)
    for name in archive.namelist():
        chunks[name].append((1, name))  # version 1 has one chunk, without a number
        if match := _CHUNK_NAME.fullmatch(name):
            chunks[match[1]].append((int(match[2]), name))
    return chunks


def _stream(
    path: Path, archive: zipfile.ZipFile, by_stem: Chunks, stem: str, sample_bytes: int
) -> _Stream:
    chunks = sorted(by_stem[stem])
    for expected, (number, _) in enumerate(chunks, 1):
        if number != expected:
            raise InputError(f"{path}: chunk {expected} of {stem} is missing or out of place.")
    members = tuple(name for _, name in chunks)
    sizes = [archive.getinfo(name).file_size for name in members]
    if sample_bytes and any(size % sample_bytes for size in sizes[:-1]):
        raise InputError(f"{path}: a chunk of {stem} ends inside a sample.")
    return _Stream(members, sample_bytes, sum(sizes))


def _rate_hz(path: Path, text: str) -> float | None:
    match = _RATE.fullmatch(text)
    if match is None:
        raise InputError(f"{path}: its samplerate, {text[:40]!r}, is no rate.")
    return float(f"{match[1]}e{_EXPONENTS[match[2].lower()]}") or None


def _common_length(
    path: Path, channels: Sequence[Channel], streams: list[_Stream], flaws: list[str]
) -> int:
    lengths = [stream.length for stream in streams]
    least, most = min(lengths), max(lengths)
    short, long = (channels[lengths.index(length)].name for length in (least, most))
    if least == 0:
        raise InputError(f"{path} holds no samples of {short!r}.")
    # A stopped capture loses one packet of a channel. Much more means a second rate.
    if most >= 1.5 * least:
        raise InputError(
            f"{path} has {most} samples of {long!r} and {least} of {short!r}, so they do not "
            "share a time base."
        )
    if most > least:
        flaws.append(f"{short!r} ends {most - least} samples before {long!r}; those were left out.")
    if any(stream.size % stream.sample_bytes for stream in streams):
        flaws.append("The last sample is cut off, and was left out.")
    return least


def _values(block: bytes, stream: _Stream, bit: int | None, count: int) -> Floats:
    if bit is None:
        return widened(np.frombuffer(block, "<f4", count))
    samples = np.frombuffer(block, np.uint8, count * stream.sample_bytes)
    return widened(samples[bit // 8 :: stream.sample_bytes] >> bit % 8 & 1)
