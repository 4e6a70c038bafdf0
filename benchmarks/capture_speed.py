"""Whether capture keeps up with 1 MS/s in constant memory, and how fast the result is analysed.

    python benchmarks/capture_speed.py [--minutes 10]

The real sigrok-cli streams an analog and a logic channel of its demo device, through the real
driver and recorder, into a capture in the system's folder for temporary files.
"""

import argparse
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import psutil

from joulelab.clock import WallClock
from joulelab.configs.library import Library
from joulelab.configs.meter import MeterConfig
from joulelab.instruments.meters import Attachment
from joulelab.instruments.meters.recorder import record
from joulelab.instruments.meters.sigrok import DRIVER
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.plan.setups import load_setup
from joulelab.pipelines.results.reducer import Reducer
from joulelab.pipelines.store.read import read_captures
from joulelab.pipelines.store.write import write_capture
from joulelab.pipelines.workspace import Workspace
from joulelab.records import Conditions, Device, Firmware, Manifest, MeterSetup, Run, Stream, Window

RATE_HZ, CLOCK_HZ = 1_000_000, 24_000_000
SETUP = load_setup(Library(Path()), "virtual-lpm01a")
DEMO = MeterConfig.model_validate(
    {
        "options": {"driver": "demo"},
        "channels": {"current": "A1", "marker": "D0"},
        "rate": "1 MHz",
        "shunt": {"resistance": "100 ohm", "tolerance": "1 %"},
        "current_range": "1 A",
        "accuracy": "1 %",
    }
)


def manifest(meter: MeterSetup) -> Manifest:
    texts = (
        "sha256",
        "build",
        "board",
        "compiler",
        "scheme_source",
        "scheme_sha256",
        "known_answer",
    )
    return Manifest(
        joulelab="",
        id="capture",
        kind="visit",
        started=datetime.now(UTC),
        sitting="benchmark",
        series={},
        rounds={},
        cases={},
        firmware=Firmware(**dict.fromkeys(texts, ""), clock_hz=CLOCK_HZ, flags=(), flash_bytes=0),
        device=Device(
            protocol=1, board="", build="", clock_hz=CLOCK_HZ, clock="", operations=(), sizes={}
        ),
        self_test=None,
        meter=meter,
        conditions=Conditions(supply_v=3.3, sense="load", temperature_c=None, sync="marker"),
    )


def window(samples: int, stream: Stream | None, length_s: float) -> Window:
    cycles = round(length_s * CLOCK_HZ)
    run = Run(
        sent_s=1,
        answered_s=1 + length_s,
        round_trip_s=0.001,
        cycles=cycles,
        laps=(cycles,),
        output_right=True,
        markers_match=True,
    )
    return Window(
        operation="",
        case=None,
        round=0,
        count=1,
        seed=1,
        run=run,
        fault=None,
        samples=samples,
        stream=stream,
    )


def capture(folder: Path, seconds: float) -> MeterSetup:
    clock, us = WallClock(), psutil.Process()
    with DRIVER.open(DEMO, Attachment("auto", clock, SETUP.bench)) as meter:
        setup = meter.survey(0)
        with write_capture(folder, manifest(setup)) as writer:
            with (
                writer.samples() as keep,
                record(meter, setup, clock, SETUP.bench, keep) as recording,
            ):
                start_s, busy_s = clock.now(), time.process_time()
                for tenth in range(1, 11):
                    clock.sleep_until(start_s + seconds * tenth / 10)
                    elapsed_s = clock.now() - start_s
                    behind_s, megabytes = (
                        elapsed_s - recording.samples / RATE_HZ,
                        us.memory_info().rss / 1e6,
                    )
                    print(
                        f"{elapsed_s:6.0f} s: {behind_s:6.2f} s behind, {megabytes:4.0f} MB",
                        flush=True,
                    )
                share = (time.process_time() - busy_s) / seconds
            writer.add(window(recording.samples, recording.stream, seconds))
    print(f"{recording.samples} samples, {share:.0%} of a core, fault: {recording.fault}")
    return setup


def analyse(workspace: Workspace, meter: MeterSetup, seconds: int = 200) -> None:
    """Of a noisy load with one pulse of the marker, which the demo device cannot give."""
    plan = load_plan(workspace, "quickstart", SETUP.name)
    folder = workspace.captures(SETUP.name)
    random = np.random.default_rng(1)
    with write_capture(folder, manifest(meter)) as writer:
        with writer.samples() as keep:
            for tenth in range(10 * seconds):
                inside = 10 <= tenth < 10 * (seconds - 1)
                amperes = random.normal(0.016 if inside else 0.006, 0.001, RATE_HZ // 10)
                marker = np.full(len(amperes), inside, np.float32)
                keep(
                    {
                        "current_a": amperes.astype(np.float32),
                        "marker": marker,
                        "overload": amperes > 1,
                    }
                )
        writer.add(
            window(seconds * RATE_HZ, Stream(asked_s=0, first_s=0, last_s=seconds), seconds - 2)
        )
    started = time.perf_counter()
    (found,) = Reducer(plan, SETUP).reduce(*read_captures(folder).values())
    rate = seconds * RATE_HZ / (time.perf_counter() - started)
    print(f"Analysis: {rate / 1e6:.0f} million samples a second, checksum included")
    print(f"It found {found.outcome.power_w:.6f} W, where the load is 0.052800 W")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10)
    with tempfile.TemporaryDirectory() as scratch:
        meter = capture(Path(scratch, "demo"), 60 * parser.parse_args().minutes)
        analyse(Workspace(Path(scratch, "noisy")), meter)


if __name__ == "__main__":
    main()
