"""Opening another tool's results. Their kind is told by their content, never by their name."""

import csv
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from joulelab.errors import InputError
from joulelab.instruments.formats.benchmarks import liboqs, pqm4_serial, pqm4_table, supercop
from joulelab.instruments.formats.benchmarks.entry import Findings, LineError, Lines
from joulelab.text import encoding_of

_HEAD_BYTES = 1 << 18
_MAX_LINE = 100_000  # characters


@dataclass(frozen=True)
class Format:
    title: str
    recognises: Callable[[list[str]], bool]
    read: Callable[[Lines], Findings]


# The keys are stored in data/.
FORMATS = {
    "pqm4-csv": Format("pqm4's table of benchmarks", pqm4_table.recognises, pqm4_table.read),
    "liboqs": Format("a liboqs speed log", liboqs.recognises, liboqs.read),
    "supercop": Format("SUPERCOP data", supercop.recognises, supercop.read),
    "pqm4-serial": Format("pqm4's serial output", pqm4_serial.recognises, pqm4_serial.read),
}


def format_of(path: Path) -> str | None:
    """Return the name of a benchmark file's format, or None, as for a trace."""
    if not path.is_file():
        return None
    with _opened(path) as file:
        text = unicodedata.normalize("NFKC", file.read(_HEAD_BYTES))
    head = [line for line in text.split("\n") if len(line) < _MAX_LINE]
    return next((name for name, each in FORMATS.items() if each.recognises(head)), None)


def read_benchmarks(path: Path, format_name: str) -> Findings:
    """Return what a benchmark file says, which is at least one entry."""
    kind = FORMATS[format_name]
    with _opened(path) as file:
        try:
            found = kind.read(_lines(file))
        except (InputError, csv.Error) as error:
            raise InputError(f"{path}, {error}.") from None
    if not found.entries:
        why = [*found.flaws, *found.notes]
        raise InputError(" ".join([f"{path} is {kind.title}, with no whole result.", *why]))
    return found


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("rb") as file:
            encoding = encoding_of(file.read(_HEAD_BYTES))
        with path.open(encoding=encoding, errors="replace") as text:
            yield text
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None


def _lines(file: TextIO) -> Lines:
    for number, line in enumerate(iter(partial(file.readline, _MAX_LINE), ""), 1):
        if len(line) == _MAX_LINE:
            raise LineError(number, f"it has over {_MAX_LINE} characters")
        # A power cut leaves zeros at the end, and DOS ended a file with Ctrl-Z.
        yield number, unicodedata.normalize("NFKC", line.rstrip("\0\x1a"))
