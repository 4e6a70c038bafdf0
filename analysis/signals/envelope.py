"""A trace thinned for drawing. Each bin keeps its least and greatest reading, so peaks stay."""

from dataclasses import dataclass, field

import numpy as np

from joulelab.analysis.uncertainty.propagation import Floats

_MAX_BINS = 4000


@dataclass(eq=False)
class Envelope:
    starts_s: Floats = field(default_factory=lambda: np.empty(0))
    lows_w: Floats = field(default_factory=lambda: np.empty(0))
    highs_w: Floats = field(default_factory=lambda: np.empty(0))
    end_s: float = 0.0
    _stride: int = 1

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
