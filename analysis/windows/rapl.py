"""Reduce a window without a meter to its time, and to RAPL's energy if there is any."""

import math

import numpy as np

from joulelab.analysis.meter.accuracy import Accuracy
from joulelab.analysis.windows.measurement import Measurement, Sync, Timing, piece_edges
from joulelab.configs.setup import Setup
from joulelab.records import Fault, Manifest, Window

_RAPL_UPDATE_S = 0.001


def reduce_unmetered(
    name: str, manifest: Manifest, window: Window, setup: Setup, timing: Timing
) -> Measurement | Fault:
    run = window.run
    assert run is not None
    duration_s = run.cycles / manifest.device.clock_hz
    # Under an emulator the counter is that of the computer, and says nothing of the target.
    energy_j = run.energy_j if setup.source == "measured" else None
    power_w, accuracy, sync = math.nan, None, None
    if energy_j:
        power_w, share = energy_j / duration_s, setup.linux.rapl_accuracy
        sync = Sync("RAPL update", _RAPL_UPDATE_S, power_w * _RAPL_UPDATE_S / duration_s)
        if share is not None:
            accuracy = Accuracy(f"RAPL of {setup.name}", "", reading_share=share, range_w=0.0)
    lengths_s = np.diff(piece_edges(duration_s))
    return Measurement(
        name=name,
        duration_s=duration_s,
        ops=window.count,
        reading_w=power_w,
        voltage_v=None,
        piece_lengths_s=lengths_s,
        piece_powers_w=np.full(len(lengths_s), power_w),
        accuracy=accuracy,
        timing=timing,
        readings=1 if energy_j else 0,
        lost_share=0.0,
        scatter=None,
        sync=sync,
        laps_s=np.array(run.laps) / manifest.device.clock_hz,
    )
