"""Running totals over a trace, in bounded memory. A window is the difference of two of them."""

from dataclasses import dataclass

import numpy as np

from joulelab.analysis.uncertainty.propagation import Floats

_MAX_GRID = 1 << 16


@dataclass(frozen=True)
class Totals:
    """The sums from a trace's start up to each of some times."""

    energy_j: Floats  # of the valid readings
    lost_s: Floats
    over_s: Floats  # over range
    volt_s: Floats
    readings: Floats


class Integral:
    """A trace's running sums: exact at the times that were marked, and elsewhere interpolated on a
    grid that is thinned as the trace grows."""

    def __init__(self) -> None:
        self.end_s = 0.0
        self._carried = np.zeros(5)
        self._stride = 1
        self._grid: list[Floats] = []  # rows of time and the five totals
        self._marked: list[Floats] = []
        self._table: Floats | None = None

    def add(
        self, edges_s: Floats, power_w: Floats, voltage_v: Floats | None, marks_s: Floats
    ) -> None:
        """Add some readings. `marks_s` must be sorted; those outside them are passed over."""
        lengths = np.diff(edges_s)
        energy = power_w * lengths
        parts: list[Floats | None] = [energy, None, None, None]
        if voltage_v is not None:
            parts[3] = np.nan_to_num(voltage_v * lengths, posinf=0.0, neginf=0.0)
        if not np.isfinite(energy.sum()):
            valid = np.isfinite(power_w)
            parts[:3] = (
                np.where(valid, energy, 0),
                np.isnan(power_w) * lengths,
                np.isinf(power_w) * lengths,
            )
            parts[3] = None if parts[3] is None else parts[3] * valid

        count, before = len(lengths), int(self._carried[4])
        while (before + count) // self._stride > _MAX_GRID:
            self._stride *= 2
            self._grid = [np.concatenate(self._grid)[::2]] if self._grid else []
        on_grid = np.arange(-before % self._stride, count, self._stride)
        marks_s = marks_s[
            np.searchsorted(marks_s, edges_s[0]) : np.searchsorted(marks_s, edges_s[-1])
        ]
        under = np.searchsorted(edges_s, marks_s, side="right") - 1  # the reading under each mark
        cuts = np.sort(np.concatenate([[0], on_grid, under]))
        cuts = cuts[np.diff(cuts, prepend=-1) > 0]
        totals = np.zeros((len(cuts) + 1, 5))
        at_marks = np.zeros((len(under), 5))
        share = (marks_s - edges_s[under]) / lengths[under]
        for column, part in enumerate(parts):
            if part is not None:
                totals[1:, column] = np.cumsum(np.add.reduceat(part, cuts))
                at_marks[:, column] = share * part[under]
        totals[:, 4], at_marks[:, 4] = np.append(cuts, count), share
        totals += self._carried
        at_marks += totals[np.searchsorted(cuts, under)]

        self._grid.append(
            np.column_stack([edges_s[on_grid], totals[np.searchsorted(cuts, on_grid)]])
        )
        self._marked.append(np.column_stack([marks_s, at_marks]))
        self._carried, self.end_s, self._table = totals[-1], float(edges_s[-1]), None

    def at(self, times_s: Floats) -> Totals:
        if self._table is None:
            end = np.append(self.end_s, self._carried)[np.newaxis]
            rows = np.concatenate([*self._grid, *self._marked, end])
            self._table = np.ascontiguousarray(rows[np.argsort(rows[:, 0], kind="stable")].T)
        return Totals(*(np.interp(times_s, self._table[0], totals) for totals in self._table[1:]))

    def grid_within(self, start_s: float, end_s: float) -> Floats:
        times_s = np.concatenate(self._grid)[:, 0]
        slack_s = 1e-9 * (end_s - start_s)
        inner = times_s[(times_s > start_s + slack_s) & (times_s < end_s - slack_s)]
        return np.concatenate([[start_s], inner, [end_s]])
