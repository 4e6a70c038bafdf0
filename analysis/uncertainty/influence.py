"""What each input of a sample adds to the error of its mean.

Two results that were measured on the same inputs err together. Their influences are added input
by input, so a paired ratio or difference keeps only the scatter that the pairs do not share.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from joulelab.analysis.uncertainty.coverage import t95

Seeds: TypeAlias = NDArray[np.int64]

# In standard errors, for each unit of the mean's skewness. The first term of the Cornish-Fisher
# expansion of Student's statistic gives (2 * 1.96^2 + 1) / 6 (Johnson 1978). One more stands for
# another draw like those in the tail, and brings a count of rare events to Clopper and Pearson's
# limit.
_SKEW_REACH = 1.45 + 1.0


@dataclass(frozen=True, eq=False)
class Influence:
    seeds: Seeds  # one for each input
    errors: NDArray[np.float64]
    may_be_skewed: bool = False

    @property
    def u(self) -> float:
        """The standard uncertainty of the mean."""
        return math.sqrt(self.errors @ self.errors)

    def times(self, factor: float) -> "Influence":
        return Influence(self.seeds, self.errors * factor, self.may_be_skewed)

    def lean(self, dof: float) -> float:
        """Return the share by which the interval is longer on the side of the sample's tail.

        A sample that has missed the tail has a low mean and a small scatter at once. The other side
        is not shortened, as a few values tell little of their skewness.
        """
        if not self.may_be_skewed or self.u == 0:
            return 0.0
        return _SKEW_REACH * float(np.sum((self.errors / self.u) ** 3)) / t95(dof)


def combined(parts: Iterable[Influence]) -> Influence:
    """Return the influence on a sum of means."""
    parts = list(parts)
    seeds, places = np.unique(np.concatenate([p.seeds for p in parts]), return_inverse=True)
    errors = np.bincount(places, np.concatenate([part.errors for part in parts]), len(seeds))
    return Influence(seeds, errors.astype(np.float64), any(part.may_be_skewed for part in parts))
