"""How often the intervals hold the long-run mean, through the pipeline and at default settings.

    python benchmarks/pipeline_coverage.py WORKSPACE [--draws 400] [--whole 200] [--only TEXT]

First the real firmware is timed on many inputs. These pools stay in WORKSPACE, and their means are
the truth. A draw is one experiment with a seed of its own. A replayed draw takes its runs from a
pool. A whole draw runs the firmware on the virtual bench, with a meter that errs anew each time.
"""

import argparse
import json
import logging
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml
from replay import BENCH, Pool, replay

from joulelab.analysis.metrics.combine import compare
from joulelab.analysis.metrics.registry import METRICS
from joulelab.configs.library import SHIPPED
from joulelab.firmware.sources import fetch
from joulelab.instruments.benches import open_bench
from joulelab.pipelines.measure.blank import measure_blank
from joulelab.pipelines.measure.build import build_into, outcome_of
from joulelab.pipelines.measure.capture import capture
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.workspace import Workspace

ENCAPS = {"name": "ml-kem-512", "operations": "encaps"}
SIGN = {"name": "ml-dsa-44", "operations": "sign"}
FALCON = {"name": "falcon-512", "operations": "keygen"}
MCELIECE = {"name": "mceliece348864", "operations": "keygen"}
RARE = {"name": "rare.c"}
RARE_SOURCE = """#include "jl_workload.h"
static volatile uint32_t turns, sink;
static int prepare(void) {
    uint8_t byte;
    jl_random(&byte, 1);
    turns = byte % 32 == 0 ? 40000 : 20000;
    return 0;
}
static int run(uint32_t iteration) {
    for (uint32_t turn = 0; turn < turns; turn++) sink = iteration;
    return 0;
}
const struct jl_operation jl_operations[] = {{"run", prepare, run, NULL}, {NULL}};
"""
# Key generation is timed on this computer, and slowed to about what a Cortex-M4 takes at 24 MHz.
FALCON_S, MCELIECE_S = 8.0, 90.0


class Draws:
    def __init__(self, root):
        self.workspace = Workspace(root)
        root.mkdir(parents=True, exist_ok=True)
        (root / "rare.c").write_text(RARE_SOURCE)
        (root / "replay.yaml").write_text(yaml.safe_dump(BENCH))

    def plan(self, bench, workload, **settings):
        """Return the plan of a new experiment, in a workspace without data."""
        root = self.workspace.root
        shutil.rmtree(root / "data", ignore_errors=True)
        experiment = {"benches": bench, "workloads": [workload], **settings}
        (root / "draw.yaml").write_text(yaml.safe_dump(experiment))
        return load_plan(self.workspace, "draw.yaml")

    def built(self, plan):
        (image,) = plan.images.values()
        if not self.workspace.image_record(image.name).exists():
            for name, source in image.fetched.items():
                if not self.workspace.source(name).exists():
                    fetch(source, self.workspace.source(name))
            build_into(self.workspace, image)
        return image

    def pool(self, bench, workload, inputs, runs, flags="-O3"):
        """Return the times of so many runs on each of so many inputs, from windows alone."""
        path = self.workspace.root / f"{workload['name']}{flags}.npz"
        if not path.exists():
            plan = self.plan(bench, workload, flags=[flags])
            image = self.built(plan)
            with open_bench(plan.benches[0].setup) as devices:
                target, operation = devices.target, image.cases[0].operation
                firmware = outcome_of(self.workspace, image)
                device = target.load(self.workspace.image(image.name), firmware)
                blank = measure_blank(target, device, 60)
                started_s = devices.clock.now()
                laps = [
                    target.run(operation, runs, seed, 0, work_s=600, aside_s=600).laps
                    for seed in range(1, inputs + 1)
                ]
                times_s = (np.array(laps) - blank.lap_cycles) / device.clock_hz
                prepare_s = (devices.clock.now() - started_s - times_s.sum()) / inputs
            np.savez(path, times_s=times_s, prepare_s=prepare_s)
        with np.load(path) as stored:
            return Pool(stored["times_s"], float(stored["prepare_s"]))

    def replayed(self, workload, pools, **settings):
        plan = self.plan("replay.yaml", workload, **settings)
        replay(plan, pools)
        return analyse(plan)


def means(draws, seed):
    """Yield what was estimated, and a function that gives the estimate and the truth."""

    def time_of(workload, make_pool, **settings):
        def trial():
            pool = make_pool()
            (result,) = draws.replayed(workload, [pool], seed=seed, **settings)
            return result.metrics["time_per_op_s"], pool.mean_s

        return trial

    def rare():
        return draws.pool("virtual", RARE, 3200, 1)

    cases = (
        ("ML-KEM-512 encaps", ENCAPS, lambda: draws.pool("virtual", ENCAPS, 3000, 2)),
        ("ML-DSA-44 signing", SIGN, lambda: draws.pool("virtual", SIGN, 400, 8)),
        (
            "Falcon-512 keygen",
            FALCON,
            lambda: draws.pool("host", FALCON, 3000, 1).with_mean(FALCON_S),
        ),
        (
            "McEliece keygen",
            MCELIECE,
            lambda: draws.pool("host", MCELIECE, 500, 1).with_mean(MCELIECE_S),
        ),
        ("one input in 32 twice as dear", RARE, rare),
        ("the same, at 2 s a run", RARE, lambda: rare().with_mean(2.0)),
    )
    for name, workload, make_pool in cases:
        yield name, time_of(workload, make_pool)
    for name, workload, make_pool in cases[:5]:
        yield f"{name}, `repeats: 5`", time_of(workload, make_pool, repeats=5)


def ratios(draws, seed):
    def pools():
        return [draws.pool("virtual", SIGN, 400, 8, flags) for flags in ("-O3", "-Os")]

    def ratio(a, b):
        first, second = pools()
        return compare(
            [a.repeats], [b.repeats], METRICS["time"]
        ).ratio, second.mean_s / first.mean_s

    def paired(**settings):
        sweep = {"flags": [["-O3"], ["-Os"]]}
        return ratio(*draws.replayed(SIGN, pools(), seed=seed, sweep=sweep, **settings))

    def unpaired():
        sides = zip(pools(), (seed, seed + 2**20), strict=True)
        return ratio(*(draws.replayed(SIGN, [pool], seed=own)[0] for pool, own in sides))

    yield "signing at -Os over -O3, paired", paired
    yield "signing at -Os over -O3, paired, `repeats: 5`", lambda: paired(repeats=5)
    yield "signing at -Os over -O3, unpaired", unpaired


def whole(draws, count):
    """Yield estimates and truths. Each day's meter has the same serial number and other errors."""
    mean_s, before = draws.pool("virtual", ENCAPS, 3000, 2).mean_s, None
    bench = yaml.safe_load((SHIPPED / "benches/virtual.yaml").read_text())
    truth_file = draws.workspace.truth("day")
    for seed in range(1, count + 1):
        bench["simulation"] = {"seed": seed, "clock_error": "0 %"}
        (draws.workspace.root / "day.yaml").write_text(yaml.safe_dump(bench))
        plan = draws.plan("day.yaml", ENCAPS, seed=seed)
        draws.built(plan)
        truth_file.unlink(missing_ok=True)
        capture(plan, plan.benches[0], "ask", wait_s=0)
        (result,) = analyse(plan)
        truths = map(json.loads, truth_file.read_text().splitlines())
        own = [each for each in truths if each["operation"] == "encaps"]
        power_w = sum(each["energy_j"] for each in own) / sum(each["duration_s"] for each in own)
        yield "ML-KEM-512 encaps, whole", result.metrics["time_per_op_s"], mean_s
        yield "its energy, whole", result.metrics["energy_per_op_j"], mean_s * power_w
        if before is not None:
            found = compare([before.repeats], [result.repeats], METRICS["energy"])
            yield "its energy over that of the day before, whole", found.ratio, 1.0
        before = result


def show(name, estimates):
    low, high, value, truth = np.array(
        [(q.low95 or 0.0, q.high95 or np.inf, q.value, truth) for q, truth in estimates]
    ).T
    shares = (np.mean((low <= truth) & (truth <= high)), np.mean(high < truth))
    reach = np.median(np.maximum(high - value, value - low) / value)
    cells = [name, len(estimates), *(f"{100 * s:.1f} %" for s in shares), f"{100 * reach:.2g} %"]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--draws", type=int, default=400, help="of each replayed row")
    parser.add_argument("--whole", type=int, default=201, help="days on the virtual bench")
    parser.add_argument("--only", default="", help="the replayed rows with this in their name")
    arguments = parser.parse_args()
    logging.disable(logging.INFO)
    draws = Draws(arguments.workspace.absolute())
    print("| Mean time of | Draws | Holds | Too low | Median reach |\n|---|---:|---:|---:|---:|")
    by_seed = [
        dict((*means(draws, seed), *ratios(draws, seed))) for seed in range(1, arguments.draws + 1)
    ]
    for name in by_seed[0] if by_seed else ():
        if arguments.only in name:
            show(name, [trials[name]() for trials in by_seed])
    found = defaultdict(list)
    for name, *estimate in whole(draws, arguments.whole) if arguments.whole else ():
        found[name].append(estimate)
    for name, estimates in found.items():
        show(name, estimates)


if __name__ == "__main__":
    main()
