"""Parsing a block of plain rows at once."""

import copy
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from joulelab.instruments.formats.table.cells import MISSING
from joulelab.instruments.formats.table.layout import SPACES, FileLayout
from joulelab.instruments.formats.table.stamps import StampReader
from joulelab.instruments.formats.trace import Channel, Floats

_NULLS = sorted({spelling for word in MISSING for spelling in (word, word.upper())})

Parsed = dict[int, Floats | list[str]]
"""Columns by index: numbers, or the text of stamps."""


def parse_block(
    block: bytes, lines: int, layout: FileLayout, channels: Sequence[Channel]
) -> Parsed | None:
    """Return a block's columns, or None unless it holds only plain numbers, stamps and empty cells.
    Blocks do not depend on each other here, so several can be parsed side by side."""
    # The table's first column is always read: it tells a reading from a remark or a total.
    first = min(layout.columns)
    columns = {index: layout.columns[index] for index in (first, *(c.number - 1 for c in channels))}
    numbers = [column for column in columns.values() if not column.is_stamp]
    marks = {column.decimal for column in numbers if column.mark_is_sure}
    marks = marks or {min((column.decimal for column in numbers), default=".")}
    if len(marks) > 1 or any(column.cell_base for column in numbers):
        return None
    if first > 0 and re.search(rb"(?m)^[ \t]*(#|%|//)", block):
        return None
    if layout.delimiter == SPACES:
        block = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|[ \t\r]+$", b"", block))
    if re.search(rb"\n\r?\n", block[:4096]):
        block = re.sub(rb"(?m)^\r?\n", b"", block)
        lines = block.count(b"\n")
    kinds = {i: pl.Float64 for i, column in columns.items() if not column.is_stamp}
    read = partial(
        pl.read_csv,
        block,
        has_header=False,
        separator=layout.delimiter,
        quote_char='"' if b'"' in block else None,
        decimal_comma=marks == {","},
        schema={str(index): kinds.get(index, pl.String) for index in range(layout.width)},
        columns=sorted(columns),
    )
    for nulls in (None, _NULLS):  # naming them slows it down
        with suppress(pl.exceptions.PolarsError):
            if marks == {","} and b"." in block:  # polars would take a point for a decimal mark too
                text = read(schema=dict.fromkeys(map(str, range(layout.width)), pl.String))
                if any(text[str(i)].str.contains(".", literal=True).any() for i in kinds):
                    return None
            table = dict(zip(sorted(columns), read(null_values=nulls).get_columns(), strict=True))
            # A stray quote swallows lines, and a lone column's blank line is no lost reading.
            if len(table[first]) != lines or table[first].has_nulls():
                return None
            is_whole = len(table) == layout.width and not table[max(table)].has_nulls()
            if (
                not is_whole
                and b'"' not in block
                and block.count(layout.delimiter.encode()) != lines * (layout.width - 1)
            ):
                return None  # a short line was padded, or a long one's end dropped
            return {
                i: each.to_numpy() if i in kinds else each.fill_null("").to_list()
                for i, each in table.items()
            }
    return None


def values_of(
    parsed: Parsed | None, channels: Sequence[Channel], stamps: dict[int, StampReader]
) -> list[Floats] | None:
    """Blocks must come here in order, as a stamp's day depends on those before it."""
    if parsed is None:
        return None
    values, advanced = {}, {index: copy.copy(stamps[index]) for index in parsed if index in stamps}
    for index, column in parsed.items():
        if isinstance(column, list):
            times = list(map(advanced[index], column))
            if None in times:
                return None
            column = np.array(times, dtype=np.float64)
        values[index] = column
    stamps.update(advanced)
    return [values[channel.number - 1] for channel in channels]
