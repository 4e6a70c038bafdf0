"""Two results on the inputs that both have met, where the luck of the draw cancels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.metrics.sample import Sample

_FEWEST_PAIRS = 3


def pair_off(
    base: Sequence[MeasurementModel], other: Sequence[MeasurementModel]
) -> tuple[list[MeasurementModel], list[MeasurementModel], int]:
    """Return both sides with each part cut down to the inputs that it shares with one of the
    other side, and the number of those inputs. A part with no such partner stays as it is."""
    firsts, seconds, pairs = list(base), list(other), 0
    places = {part.population.draw: place for place, part in enumerate(other)}
    for place, part in enumerate(base):
        partner = places.pop(part.population.draw, None) if part.population.draw else None
        if partner is not None and (both := _paired(part, other[partner])):
            firsts[place], seconds[partner] = both
            pairs += len(both[0].sample)
    return firsts, seconds, pairs


def _paired(
    first: MeasurementModel, second: MeasurementModel
) -> tuple[MeasurementModel, MeasurementModel] | None:
    seeds, *places = np.intersect1d(first.sample.seeds, second.sample.seeds, return_indices=True)
    if len(seeds) < _FEWEST_PAIRS:
        return None
    a, b = first.sample.only(places[0]), second.sample.only(places[1])
    weights = np.minimum(a.shares, b.shares)
    a, b = replace(a, weights=weights), replace(b, weights=weights)
    if first.varies or second.varies:
        a, b = _same_runs(a, first, b, second)
    return replace(first, paired=a, first_stage=None), replace(second, paired=b, first_stage=None)


def _same_runs(
    a: Sample, first: MeasurementModel, b: Sample, second: MeasurementModel
) -> tuple[Sample, Sample]:
    """Faster code fits more runs into a window. Only those that both sides made are pairs."""
    laps_a, laps_b = ({w.seed: w.laps_s for w in each.windows} for each in (first, second))
    a, b = (replace(each, times_s=each.times_s.copy(), runs=each.runs.copy()) for each in (a, b))
    for place in np.flatnonzero(a.runs != b.runs):
        seed = int(a.seeds[place])
        if seed in laps_a and seed in laps_b:
            runs = min(len(laps_a[seed]), len(laps_b[seed]))
            for sample, laps_s in ((a, laps_a[seed]), (b, laps_b[seed])):
                sample.times_s[place], sample.runs[place] = laps_s[:runs].mean(), runs
    return a, b
