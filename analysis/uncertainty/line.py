"""A straight line by least squares, with the covariance of its two parameters (JCGM 100, H.3)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Line:
    """About the mean of x, level and slope are uncorrelated, which keeps the algebra plain."""

    centre: float
    level: float
    slope: float
    residual: float  # standard deviation about the line; 0 with two points
    points: int
    spread: float  # root of the sum of squares of x about its mean

    @property
    def dof(self) -> int:
        return self.points - 2

    @property
    def u_level(self) -> float:
        return self.residual / math.sqrt(self.points)

    @property
    def u_slope(self) -> float:
        return self.residual / self.spread

    @property
    def covariance(self) -> float:
        """The covariance of the slope and the value at zero."""
        return -self.centre * self.u_slope**2

    def at(self, x: float) -> float:
        return self.level + self.slope * (x - self.centre)

    def u_at(self, x: float) -> float:
        return math.hypot(self.u_level, self.u_slope * (x - self.centre))


def fit_line(x: ArrayLike, y: ArrayLike) -> Line:
    """Return the least-squares line. `x` must hold two different values."""
    xs, ys = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
    dx, dy = xs - xs.mean(), ys - ys.mean()
    slope = float(dx @ dy / (dx @ dx))
    squares = float(np.sum((dy - slope * dx) ** 2))
    residual = math.sqrt(squares / (len(xs) - 2)) if len(xs) > 2 else 0.0
    return Line(float(xs.mean()), float(ys.mean()), slope, residual, len(xs), math.sqrt(dx @ dx))
