"""How often the intervals hold the truth, over many simulated benches.

    python benchmarks/interval_coverage.py [--benches 2000] [--seed 1]

Each bench draws a meter, a clock and a load from the distributions that their data sheets imply,
and makes readings from them. joulelab's analysis sees only the readings and the data sheets.
"""

import argparse
import datetime
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import lfilter

from joulelab.analysis.checks.stopping import rounds_needed
from joulelab.analysis.meter.accuracy import Accuracy
from joulelab.analysis.meter.corrections import Use, calibration_for
from joulelab.analysis.metrics.combine import compare, total
from joulelab.analysis.metrics.evaluate import metrics_of
from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.metrics.registry import METRICS
from joulelab.analysis.uncertainty import type_a
from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.analysis.windows.measurement import Measurement, Timing, calibrate
from joulelab.configs.calibration import Certificate
from joulelab.configs.experiment import Precision
from joulelab.configs.meter import MeterConfig

Random = np.random.Generator
Trial = Iterator[tuple[str, Quantity, float]]  # what was estimated, the estimate, the truth

POWER_W, IDLE_W, OP_S = 0.053, 0.02, 0.25
ENERGY_J = POWER_W * OP_S
WT310 = Accuracy("meter", "15 V 20 mA", reading_share=0.001, range_w=0.0006)
FINE = Accuracy("meter", "fine", reading_share=0.0001, range_w=0.000002)
TIMING = Timing("bench", resolution_s=0.01)


@dataclass
class Bench:
    random: Random
    accuracy: Accuracy
    gain: float
    offset_w: float
    made: int = 0

    @classmethod
    def draw(cls, random: Random, accuracy: Accuracy, gain_at_w: float | None = None) -> "Bench":
        """With `gain_at_w`, the range's error is the gain that reaches it at that power."""
        gain, offset_w = random.uniform(-1, 1, 2) * (accuracy.reading_share, accuracy.range_w)
        if gain_at_w is None:
            return cls(random, accuracy, gain, offset_w)
        return cls(random, accuracy, gain + offset_w / gain_at_w, 0.0)

    def window(self, powers_w: np.ndarray, ops: float, length_s: float) -> Measurement:
        readings = powers_w * (1 + self.gain) + self.offset_w
        length_s += self.random.uniform(-1, 1) * TIMING.resolution_s
        self.made += 1
        return Measurement(
            name=str(self.made),
            duration_s=length_s,
            ops=ops,
            reading_w=float(readings.mean()),
            voltage_v=3.3,
            piece_lengths_s=np.full(len(readings), length_s / len(readings)),
            piece_powers_w=readings,
            accuracy=self.accuracy,
            timing=TIMING,
            readings=len(readings),
            lost_share=0.0,
            scatter=type_a.of_readings(readings),
        )

    def windows(self, count: int, spread: float, power_w: float = POWER_W) -> list[Measurement]:
        """Of a minute each, whose power differs by `spread` from one to the next."""
        levels = power_w * (1 + spread * self.random.standard_normal((count, 1)))
        noise = 1 + 0.001 * self.random.standard_normal((count, 60))
        return [self.window(powers, 60 / OP_S, 60.0) for powers in levels * noise]


def energy_of(repeats: MeasurementModel) -> Quantity:
    return metrics_of(repeats)["energy_per_op_j"]


def meter_dominated(random: Random) -> Trial:
    yield (
        "meter-dominated",
        energy_of(MeasurementModel(Bench.draw(random, WT310).windows(5, 3e-4))),
        ENERGY_J,
    )


def scatter_dominated(random: Random) -> Trial:
    yield (
        "scatter-dominated",
        energy_of(MeasurementModel(Bench.draw(random, WT310).windows(5, 0.05))),
        ENERGY_J,
    )


def one_window(random: Random) -> Trial:
    lag = random.uniform(0.6, 0.9)  # as in real logs of a Yokogawa
    noise = lfilter([math.sqrt(1 - lag**2)], [1, -lag], random.standard_normal(800))[200:]
    window = Bench.draw(random, FINE).window(POWER_W * (1 + 0.05 * noise), 600 / OP_S, 600.0)
    yield (
        "one window of 600 autocorrelated readings",
        energy_of(MeasurementModel([window])),
        ENERGY_J,
    )


def calibrated(random: Random) -> Trial:
    bench, day = Bench.draw(random, WT310), datetime.date(2026, 1, 1)
    references = np.linspace(0.0066, 0.066, 7)
    expanded = 3e-4 * references + 2e-6
    true = references + expanded / 2 * random.standard_normal()
    readings = true * (1 + bench.gain) + bench.offset_w + 5e-6 * random.standard_normal(7)
    points = [
        {"reference": f"{x} W", "reading": f"{y} W", "uncertainty": f"{u} W", "scatter": "5 uW"}
        for x, y, u in zip(references, readings, expanded, strict=True)
    ]
    ranges = {"voltage_range": "15 V", "current_range": "20 mA", "at_voltage": "3.3 V"}
    certificate = Certificate.model_validate(
        {
            "serial": "S",
            "date": day,
            "due": "2027-01-01",
            "laboratory": "L",
            "ranges": {**ranges, "points": points},
        }
    )
    meter = MeterConfig.model_validate(
        {
            "driver": "wt310",
            "accuracy": {"reading": "0.1 %", "range": "0.2 %"},
            "drift": {"reading": "0.02 %", "range": "0.005 %"},
        }
    )
    drift = meter.drift
    bench.gain += random.uniform(-1, 1) * drift.reading
    bench.offset_w += random.uniform(-1, 1) * drift.range * 0.3
    found = calibration_for(Use("S", day, 15.0, 0.02, POWER_W, 3.3), [certificate], meter)
    windows = [calibrate(window, found) for window in bench.windows(5, 3e-4)]
    yield "calibrated", energy_of(MeasurementModel(windows)), ENERGY_J


def stopping_rule(random: Random) -> Trial:
    precision = Precision.model_validate({"target": "3 %", "minimum": 5, "cap": 200})
    windows = Bench.draw(random, WT310).windows(precision.cap, 0.05)
    rounds = rounds_needed(energy_of(MeasurementModel(windows[:5])), 5, precision)
    yield (
        "with the stopping rule",
        energy_of(MeasurementModel(windows[:rounds], first_stage=5)),
        ENERGY_J,
    )


def combined(form: str) -> Callable[[Random], Trial]:
    def trial(random: Random) -> Trial:
        bench = Bench.draw(random, WT310, POWER_W if form == "a gain" else None)
        idle = bench.windows(5, 3e-4, IDLE_W)
        first = MeasurementModel(bench.windows(5, 3e-4), idle)
        slower = [replace(w, ops=w.ops / 2) for w in bench.windows(5, 3e-4, 0.8 * POWER_W)]
        second = MeasurementModel(slower, idle)
        both = compare([first], [second], METRICS["energy"])
        net = metrics_of(first)["net_energy_per_op_j"]
        yield f"net energy, range error as {form}", net, (POWER_W - IDLE_W) * OP_S
        yield f"ratio, range error as {form}", both.ratio, 1.6
        yield f"difference, range error as {form}", both.difference, 0.6 * ENERGY_J
        yield (
            f"sum, range error as {form}",
            total([first, second], METRICS["energy"]),
            2.6 * ENERGY_J,
        )

    return trial


REGIMES = (meter_dominated, scatter_dominated, one_window, calibrated, stopping_rule)
COMBINED = (combined("an offset"), combined("a gain"))


def coverage(
    trial: Callable[[Random], Trial], benches: int, seed: int
) -> dict[str, tuple[float, float, float]]:
    """The shares of truths within the 95 % interval, within `spec`, and within twice `spec`."""
    random, hits = np.random.default_rng(seed), defaultdict(list)
    for _ in range(benches):
        for name, found, truth in trial(random):
            miss = abs(found.value - truth)
            hits[name].append(
                (found.low95 <= truth <= found.high95, miss <= found.spec, miss <= 2 * found.spec)
            )
    return {name: tuple(np.mean(rows, axis=0)) for name, rows in hits.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--benches", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| Regime | 95 % interval | ± `spec` | ± 2 `spec` |\n|---|---:|---:|---:|")
    for trial in (*REGIMES, *COMBINED):
        for name, shares in coverage(trial, arguments.benches, arguments.seed).items():
            print(
                f"| {name} | {' | '.join(f'{100 * share:.1f} %' for share in shares)} |", flush=True
            )


if __name__ == "__main__":
    main()
