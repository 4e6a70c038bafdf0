"""The uncertainty of a mean, from the values themselves (type A, JCGM 100, 4.2)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MAX_BLOCKS = 4096


@dataclass(frozen=True)
class Scatter:
    u: float
    dof: float
    independent: float  # how many independent values would tell as much


def of_readings(readings: NDArray[np.float64]) -> Scatter | None:
    """Return the uncertainty of the mean of successive readings, which resemble each other.

    Autocovariances are summed while the sums of adjacent pairs stay positive (Geyer 1992,
    "Practical Markov chain Monte Carlo", 3.3). A sum over L lags has about n / L degrees of
    freedom, and is too small by L / n because the mean was taken from the same readings.
    """
    if len(readings) < 2:
        return None
    size = -(-len(readings) // _MAX_BLOCKS)
    n = len(readings) // size
    blocks = readings[: n * size].reshape(n, size).mean(axis=1)
    if np.ptp(blocks) <= 1e-9 * abs(blocks[0]):  # all the same, but for rounding
        return Scatter(0.0, n - 1, len(readings))
    spectrum = np.fft.rfft(blocks - blocks.mean(), 2 * n)
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[:n] / n
    pairs = covariance[: n // 2 * 2].reshape(-1, 2).sum(axis=1)[: n // 8]
    kept = len(pairs) if (pairs > 0).all() else int(np.argmin(pairs > 0))
    lags = max(1, 4 * kept - 1)
    variance = max(2 * pairs[:kept].sum() - covariance[0], covariance[0]) / (n - lags)
    return Scatter(
        math.sqrt(variance), (n - 1) / lags, float(covariance[0] / variance) * n / (n - 1)
    )
