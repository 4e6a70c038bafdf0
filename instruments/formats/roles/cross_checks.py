"""A trace's redundant columns held against each other, and its spikes against the rest."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from joulelab.errors import InputError
from joulelab.instruments.formats.roles.assign import Roles
from joulelab.instruments.formats.trace import Floats
from joulelab.units import format_quantity, format_share

_AGREE, _CONTRADICT = 0.03, 0.1  # shares by which two columns may differ
_MAINS_V = 60.0  # above which the load may be on AC, and draw less than volts times amperes
_SPIKE = 100.0  # times the greatest of the other readings
_FEW_SPIKES = 0.02
_CARRYING = 0.1  # share of the result


class CrossChecks:
    def __init__(self, path: Path, roles: Roles) -> None:
        self._path, self._roles = path, roles
        self.count, self.sum_w = 0, 0.0
        self._products = np.zeros(4)  # sums of power, of volts times amperes, of volts and of 1
        self._energies = np.zeros(2)  # by the signal, and by the counter
        self._counter_step_j = math.inf
        self._clock_s: list[float] = []  # the first and the latest
        self._clock_step_s = 0.0
        self._spikes: list[tuple[int, float]] = []  # each one's number and power

    def add(self, columns: Mapping[str, Floats]) -> None:
        power_w = columns["power"]
        total_w = float(power_w.sum())
        if not math.isfinite(total_w):
            power_w = np.where(np.isfinite(power_w), power_w, 0.0)
            total_w = float(power_w.sum())
        self._find_spikes(power_w)
        self.count, self.sum_w = self.count + len(power_w), self.sum_w + total_w
        with np.errstate(invalid="ignore"):
            if "volts" in columns:
                volts = columns["volts"]
                rows = np.array(
                    [columns["power"], volts * columns["amperes"], volts, np.ones(len(volts))]
                )
                self._products += rows[:, np.isfinite(rows).all(axis=0)].sum(axis=1)
            if "counter" in columns and self._roles.signal:
                lengths_s = (
                    np.diff(columns["time"]) if "time" in columns else 1 / self._roles.rate_hz
                )
                rows = np.array([columns["power"][:-1] * lengths_s, np.diff(columns["counter"])])
                rows = rows[:, np.isfinite(rows).all(axis=0) & (rows[1] >= 0)]
                self._energies += rows.sum(axis=1)
                self._counter_step_j = rows[1][rows[1] > 0].min(initial=self._counter_step_j)
        if "clock" in columns:
            self._clock_s = [*(self._clock_s[:1] or columns["clock"][:1]), columns["clock"][-1]]
            self._clock_step_s = float(np.nanmax(np.diff(columns["clock"]), initial=0))

    def flaws(self, counter_is_true: bool) -> Iterator[str]:
        """Return what the checks found. Raises an error if it is open which column to believe."""
        yield from self._product_flaws()
        roles, (signal_j, counted_j) = self._roles, self._energies
        # A reading at either end may count for one of the two and not for the other.
        slack_j = 2 * min(self._counter_step_j, counted_j or math.inf) + _AGREE * abs(counted_j)
        if roles.counter and not counter_is_true and abs(abs(signal_j) - counted_j) > slack_j:
            used = "counter" if roles.counter_wins else "readings"
            yield (
                f"The counter {roles.counter.name!r} gives {format_quantity(counted_j, 'J', 4)} "
                f"and the readings {format_quantity(signal_j, 'J', 4)}. The result is from the "
                f"{used}; choose with --energy, --power or --current."
            )
        if roles.clock and self.count > 1 and not roles.index:
            own_s, stated_s = (
                self._clock_s[1] - self._clock_s[0],
                (self.count - 1) / roles.rate_hz,
            )
            if own_s > 0 and abs(own_s - stated_s) > _AGREE * stated_s + 2 * self._clock_step_s:
                yield (
                    f"By the rate it lasts {format_quantity(stated_s, 's', 4)}, and by "
                    f"{roles.clock.name!r} {format_quantity(own_s, 's', 4)}. Check --rate."
                )
        carried_w = sum(power_w for _, power_w in self._spikes)
        if abs(carried_w) > _CARRYING * abs(self.sum_w):
            number, power_w = self._spikes[0]
            yield (
                f"{len(self._spikes)} lone readings of over {_SPIKE:g} times all others carry "
                f"{format_share(min(abs(carried_w / (self.sum_w or carried_w)), 1))} of the "
                f"result, first reading {number} with {format_quantity(power_w, 'W', 5)}. If they "
                "are impossible, as when a negative current wraps round, blank them."
            )

    def _product_flaws(self) -> Iterator[str]:
        power_w, product_w, volts, count = np.abs(self._products)
        if self._roles.product is None or self._roles.signal is None or not count or not product_w:
            return
        apart = power_w / product_w - 1
        if abs(apart) <= _AGREE or (apart < 0 and volts / count > _MAINS_V):
            return
        name, (voltage, current) = self._roles.signal.name, self._roles.product
        found = (
            f"The power in {name!r} is {format_quantity(power_w / count, 'W', 4)}, and "
            f"{voltage.name!r} times {current.name!r} is "
            f"{format_quantity(product_w / count, 'W', 4)}."
        )
        if abs(apart) > _CONTRADICT and not (self._roles.asked.power or self._roles.counter_wins):
            raise InputError(
                f"{self._path} contradicts itself. {found} A power that has overflowed, or is of "
                "something else, does that. Say which is right, with --current CH or --power CH."
            )
        yield f"{found} Check which is right."

    def _find_spikes(self, power_w: Floats) -> None:
        peak_w = max(power_w.max(), -power_w.min())
        if np.mean(
            np.abs(power_w[:: 1 + len(power_w) // 1000]) * _SPIKE >= peak_w
        ) > 2 * _FEW_SPIKES + 3 / len(power_w):
            return
        sizes_w = np.abs(power_w)
        places = np.flatnonzero(sizes_w * 2 >= peak_w)
        in_runs = np.any(places[2:] - places[:-2] == 2)  # a burst of work is no spike
        rest_w = np.delete(sizes_w, places).max(initial=0.0)
        if (
            len(places) <= max(3, _FEW_SPIKES * len(power_w))
            and not in_runs
            and 0 < rest_w * _SPIKE < peak_w
        ):
            self._spikes += [(self.count + int(at) + 1, float(power_w[at])) for at in places]
