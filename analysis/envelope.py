"""A trace thinned for drawing. Each bin keeps its least and greatest reading, so peaks stay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from joulelab.analysis.traced import Span
from joulelab.analysis.uncertainty import Floats
from joulelab.analysis.windows import Measured
from joulelab.records import Fault, Imported

_MAX_BINS = 4000


class Envelope:
    def __init__(self) -> None:
        self._stride = 1
        self.starts_s, self.lows_w, self.highs_w = np.empty(0), np.empty(0), np.empty(0)
        self.end_s = 0.0

    def add(self, edges_s: Floats, power_w: Floats) -> None:
        while len(self.starts_s) + len(power_w) // self._stride > _MAX_BINS:
            self._stride *= 2
            pairs = np.arange(0, len(self.starts_s), 2)
            self.starts_s = self.starts_s[pairs]
            self.lows_w = np.fmin.reduceat(self.lows_w, pairs)
            self.highs_w = np.fmax.reduceat(self.highs_w, pairs)
        firsts = np.arange(0, len(power_w), self._stride)
        finite_w = np.where(np.isinf(power_w), np.nan, power_w)
        self.starts_s = np.append(self.starts_s, edges_s[firsts])
        self.lows_w = np.append(self.lows_w, np.fmin.reduceat(finite_w, firsts))
        self.highs_w = np.append(self.highs_w, np.fmax.reduceat(finite_w, firsts))
        self.end_s = float(edges_s[-1])


@dataclass(frozen=True, eq=False)
class Outline:
    """What the analysis of an imported trace keeps, so that drawing it takes no second one."""

    record: Imported
    envelope: Envelope
    windows: Sequence[tuple[Span, Measured | Fault]]
    ops: float  # in each window
