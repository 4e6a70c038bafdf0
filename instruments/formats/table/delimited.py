"""CSV, TSV and their kin, read in blocks so that memory does not grow with the file."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from joulelab.errors import InputError
from joulelab.instruments.formats.table.bulk import parse_block, values_of
from joulelab.instruments.formats.table.heading import names_units
from joulelab.instruments.formats.table.layout import FileLayout, find_layout
from joulelab.instruments.formats.table.lines import (
    HEAD_BYTES,
    blocks,
    cells_of,
    check_length,
    find_delimiter,
)
from joulelab.instruments.formats.table.rows import RowReader
from joulelab.instruments.formats.trace import Channel, Floats, TraceFile
from joulelab.text import encoding_of
from joulelab.threads import ahead

_BLOCK_BYTES = 1 << 22
_WORKERS = min(4, os.cpu_count() or 1)  # with more, the analysis would be the limit
_PIECE_BYTES = 1 << 16  # so that one odd line sends only its neighbours down the slow path
_HEAD_LINES = 3000


def open_delimited(path: Path, decimal: str = "") -> TraceFile:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    encoding = encoding_of(head)
    lines = re.split(r"\r\n|\n|\r", head.decode(encoding, errors="replace").rstrip("\0\x1a"))
    if any("\0" in line for line in lines[:20]):
        raise InputError(f"{path} is not text, nor any other kind of trace that joulelab reads.")
    check_length(path, max(map(len, lines)))
    if len(head) == HEAD_BYTES:
        lines.pop()
    lines = lines[:_HEAD_LINES]
    delimiter = find_delimiter(lines)
    head_rows = [cells_of(line, delimiter) for line in lines]
    layout = find_layout(head_rows, delimiter, decimal)
    if layout is None:
        raise InputError(f"{path} holds no rows of numbers.")
    if 0 < len(layout.header) <= max(layout.columns) and (
        delimiter == "," or names_units(layout.header)
    ):
        commas = (
            " If commas mark decimals here, save the file with semicolons or tabs between the "
            "columns."
        )
        raise InputError(
            f"{path}, line {layout.first_row + 1}: more cells than the header has names."
            + (commas if delimiter == "," else " Give each column a name.")
        )

    def read(channels: Sequence[Channel]) -> Iterator[list[Floats]]:
        trace.flaws.clear()
        rows, lines_read = RowReader(path, layout, channels), 0
        parts = blocks(path, encoding, layout, _BLOCK_BYTES, trace.flaws)
        for (line, count, block), parsed in ahead(
            lambda part: parse_block(part[2], part[1], layout, channels), parts, _WORKERS
        ):
            values = values_of(parsed, channels, rows.stamps)
            if values is None:
                pieces = list(_read_pieces(block, line, layout, channels, rows))
                values = [np.concatenate(each) for each in zip(*pieces, strict=True)]
            lines_read += count
            if len(values[0]):
                yield values
        trace.flaws += rows.flaws(lines_read)

    trace = layout.trace(path, read, head_rows)
    return trace


def _read_pieces(
    block: bytes, line: int, layout: FileLayout, channels: Sequence[Channel], rows: RowReader
) -> Iterator[list[Floats]]:
    start = 0
    while start < len(block):
        end = block.find(b"\n", start + _PIECE_BYTES) + 1 or len(block)
        piece = block[start:end]
        count = piece.count(b"\n")
        values = values_of(parse_block(piece, count, layout, channels), channels, rows.stamps)
        if values is None:
            text = (each.decode(errors="replace") for each in piece.splitlines())
            values = rows.read(enumerate((cells_of(x, layout.delimiter) for x in text), line))
        yield values
        start, line = end, line + count
