"""The harness's share of a window: its loop, its call of the operation, and its time stamps."""

from dataclasses import dataclass

import numpy as np

from joulelab.analysis.uncertainty.propagation import Floats
from joulelab.records import BLANK, Blank, Manifest, Window

# A call and a return cost a cycle or two more or less by where the code lies.
_LIMIT_CYCLES = 2.0
# The most that the harness can take, in cycles or nanoseconds, for captures that have no blank.
_AT_MOST = Blank(lap_cycles=150, loop_cycles=20)


@dataclass(frozen=True, eq=False)
class HarnessShare:
    """The time of a window that is not its operation's."""

    time_s: float
    limit_s: float
    laps_s: Floats  # the operation's own time in each lap


def harness_share(manifest: Manifest, window: Window) -> HarnessShare:
    run, clock_hz = window.run, manifest.device.clock_hz
    assert run is not None
    laps = np.array(run.laps, np.float64)
    if window.case is None or window.operation == BLANK:
        return HarnessShare(0.0, 0.0, laps / clock_hz)
    blank = manifest.blank or _AT_MOST
    cycles = len(laps) * blank.lap_cycles + (window.count - len(laps)) * blank.loop_cycles
    if manifest.blank is None:
        return HarnessShare(0.0, min(cycles, run.cycles) / clock_hz, laps / clock_hz)
    # A Linux machine's processor may run the loop alongside the operation, at no cost.
    limit = cycles if manifest.device.counter == "nanoseconds" else _LIMIT_CYCLES * window.count
    cycles = max(min(cycles, run.cycles - limit / 2), 0.0)  # no operation takes less than no time
    own = np.maximum(laps - blank.lap_cycles, _LIMIT_CYCLES / 2)
    return HarnessShare(cycles / clock_hz, limit / clock_hz, own / clock_hz)
