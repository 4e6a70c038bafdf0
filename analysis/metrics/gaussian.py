"""The `spec` error bar: Gaussian propagation as in Prantl et al. (2021), equations 12 to 20.

It takes the meter's error to be new each second, so it is far smaller than the full uncertainty.
"""

import math
import warnings
from collections.abc import Sequence

import numpy as np
from uncertainties import ufloat

from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.metrics.registry import Metric
from joulelab.analysis.uncertainty.propagation import Uncertain
from joulelab.analysis.windows.measurement import Measurement


def quantities(repeats: MeasurementModel) -> dict[str, Uncertain | None]:
    """Return the measured quantities of a case, by the names that a metric's formula uses. One is
    None if the meter's accuracy is not known."""
    time = time_per_op(repeats.windows, repeats.time_per_op_s)
    found = {"time": time}
    if repeats.has_power:
        busy = found["power"] = power(repeats.windows)
        found["energy"] = None if busy is None else busy * time
        if repeats.idle:
            idle = found["idle_power"] = power(repeats.idle)
            found["net_energy"] = None if busy is None or idle is None else (busy - idle) * time
    return found


def number_of(metric: Metric, parts: Sequence[MeasurementModel]) -> Uncertain:
    """Return a metric of some operations together. It must have a formula, and error bars."""
    assert metric.formula is not None
    known: list[dict[str, Uncertain]] = [quantities(part) for part in parts]
    return metric.formula(*(sum(each[name] for each in known) for name in metric.needs))


def power(windows: Sequence[Measurement]) -> Uncertain | None:
    """Equations 14, 15 and 20. None if the meter's accuracy is unknown."""
    squares = 0.0
    for window in windows:
        if window.accuracy is None:
            return None
        limits_j = window.piece_lengths_s * window.accuracy.limit_w(window.piece_powers_w)
        squares += float(np.sum(limits_j**2))
    duration_s = sum(window.duration_s for window in windows)
    energy_j = sum(window.power_w * window.duration_s for window in windows)
    return _gaussian(energy_j, math.sqrt(squares)) / duration_s


def time_per_op(windows: Sequence[Measurement], mean_s: float) -> Uncertain:
    """Equations 18 and 19. Its reciprocal is the throughput of equations 16 and 17."""
    errors_s = [w.timing.resolution_s + w.timing.tolerance * w.duration_s for w in windows]
    return _gaussian(mean_s, math.hypot(*errors_s) / sum(window.ops for window in windows))


def _gaussian(value: float, error: float) -> Uncertain:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an error of zero is meant
        return ufloat(value, error)
