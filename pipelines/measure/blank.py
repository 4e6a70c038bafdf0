"""The blank: what the harness costs when its operation does nothing."""

import statistics

from joulelab.instruments.targets.target import MAX_LAPS, Target
from joulelab.records import BLANK, Blank, Device

_UNTIMED_RUNS = 4096
# A Linux machine's clock is coarser than one run, and other work only ever adds to a time.
_UNTIMED_RUNS_ON_LINUX, _TRIES_ON_LINUX = 1 << 20, 3


def measure_blank(target: Target, device: Device, timeout_s: float) -> Blank:
    is_linux = device.counter == "nanoseconds"
    untimed = _UNTIMED_RUNS_ON_LINUX if is_linux else _UNTIMED_RUNS
    runs = [
        target.run(BLANK, MAX_LAPS + untimed, 0, 1, work_s=timeout_s, aside_s=timeout_s)
        for _ in range(_TRIES_ON_LINUX if is_linux else 1)
    ]
    lap_cycles = min(statistics.median(run.laps) for run in runs)
    loop_cycles = min(run.cycles - sum(run.laps) for run in runs) - lap_cycles
    return Blank(lap_cycles=lap_cycles, loop_cycles=max(loop_cycles, 0.0) / untimed)
