"""What every reader gives: a file's channels, and their values in chunks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from joulelab.units import format_quantity

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Unit:
    base: str  # s, A, V, W or J
    size: Decimal = Decimal(1)

    def __str__(self) -> str:
        return format_quantity(float(self.size), self.base).removeprefix("1 ")


@dataclass(frozen=True)
class Channel:
    number: int  # from 1, as a user counts columns
    name: str
    unit: Unit | None
    in_base_units: bool = False  # so with no unit, an option such as --current says which it is
    logic: bool = False  # 0 or 1
    # Whether it is the plain reading of its unit's quantity. If None, its name must tell.
    is_plain: bool | None = None
    first_stamp: str | None = None  # of a column of clock times or dates


Read = Callable[[Sequence[Channel]], Iterator[list[Floats]]]
"""Gives equally long arrays for some channels, in the file's own units. A reading that is missing
is NaN, and one that is over range is infinite."""


@dataclass
class TraceFile:
    path: Path
    channels: list[Channel]
    read: Read
    rate_hz: float | None = None
    marks: list[tuple[float, float]] = field(default_factory=list)  # windows, s from the start
    ops: int | None = None  # in each of those windows, if the file says
    voltage_v: float | None = None  # of the supply, if the file states it
    companions: list[Path] = field(default_factory=list)  # other files that were read with it
    origin: str = ""  # the maker's program or the sheet that it is from, in words
    sheet: str | None = None  # its title, if the file is a workbook
    has_true_counter: bool = False  # its energy is counted, and its current only worked out
    # Of a table: its first rows as text, and where its data start.
    head: Sequence[Sequence[str]] = ()
    header: Sequence[str] = ()
    first_row: int = 0
    # Flaws that the reader went past. Reading adds to them.
    flaws: list[str] = field(default_factory=list)


class UnusedMarks(str):
    """A flaw that lies only in the file's own marks, and is none if the user gives windows."""
