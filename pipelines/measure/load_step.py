"""A step of the load from rest to work, which shows how fast the meter follows the chip."""

import math

import numpy as np

from joulelab.analysis.signals.settling import settling_of_step
from joulelab.errors import MeterError, TargetError
from joulelab.instruments.meters.meter import Columns
from joulelab.pipelines.measure.session import BenchSession, Visit
from joulelab.records import MeterSetup, Settling

_SPIN = "idle-spin"
_LEAST_STEP_S, _LEAST_READINGS = 1.0, 10
_LONGER = 4  # the step must last so many time constants, and grows by this factor until it does
_MOST_TRIES = 3


def measure_settling(session: BenchSession, made: Visit, meter: MeterSetup) -> Settling | None:
    """Return the meter's lag, or None if it shows no clear step."""
    target, timeout_s = session.devices.target, session.plan.experiment.operation_timeout
    target.frame(dip=False, chip_ticks=0)
    cycles = target.run(_SPIN, 1, 0, 1, work_s=timeout_s, aside_s=timeout_s).cycles
    spin_s = max(cycles, 1) / made.writer.manifest.device.clock_hz
    step_s = max(_LEAST_STEP_S, _LEAST_READINGS * meter.interval_s) + session.setup.meter.latency
    found = None
    for tries in range(_MOST_TRIES):
        found = _step(session, made, meter, step_s * _LONGER**tries, spin_s)
        if tries if found is None else found.time_constant_s <= step_s * _LONGER ** (tries - 1):
            break
    session.frame(meter)
    return found


def _step(
    session: BenchSession, made: Visit, meter: MeterSetup, step_s: float, spin_s: float
) -> Settling | None:
    kept: list[Columns] = []
    count, rest_s = math.ceil(step_s / spin_s), step_s / 2
    window, _ = made.window(_SPIN, None, count, 0, spin_s, rest_s=rest_s, copy_to=kept.append)
    fault, run = window.fault, window.run
    if fault is not None and fault.check in ("device", "readings"):
        raise (TargetError if fault.check == "device" else MeterError)(fault.detail)
    if fault is not None or run is None or window.samples < 2:
        return None

    def column(name: str) -> np.ndarray:
        return np.concatenate([columns[name] for columns in kept])

    # The supply is steady, so the current shows the step as well as the power does.
    readings = column("power_w" if "power_w" in kept[0] else "current_a").astype(np.float64)
    if window.stream is None:
        times_s = column("time_s")
        period_s = float(np.ptp(times_s)) / (len(times_s) - 1)
        resting, end = np.searchsorted(times_s, [run.sent_s, run.answered_s - run.round_trip_s])
    else:  # the first sample was taken at `first_s` or before, so the step comes no earlier
        period_s = meter.interval_s
        resting = (run.sent_s - window.stream.first_s) / period_s
        end = resting + run.cycles / made.writer.manifest.device.clock_hz / period_s
    return settling_of_step(readings, period_s, int(resting), int(end))
