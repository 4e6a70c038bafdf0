"""Where a bench's time goes, in a run that is paced to the wall clock.

    python benchmarks/bench_time.py [WINDOW [REPEATS]]

The quickstart's ML-KEM-768 and ML-DSA-44 on the virtual bench. The dry run's estimate stands
beside the total.
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import yaml

from joulelab.configs.library import SHIPPED
from joulelab.firmware.sources import fetch
from joulelab.instruments.meters.wt310.driver import Wt310
from joulelab.instruments.targets.link import Link
from joulelab.instruments.targets.target import Target
from joulelab.pipelines.measure.build import build_into
from joulelab.pipelines.measure.capture import capture
from joulelab.pipelines.measure.estimate import estimates
from joulelab.pipelines.measure.session import Visit
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.workspace import Workspace

COMMANDS = {
    "go": "measuring: windows, the pilot's too",
    "survey": "measuring: surveys",
    "stack": "measuring: stack and heap",
    "arm": "settling: making inputs, and warming up",
    "selftest": "other: self-tests",
    "result": "other: checking outputs, and sending laps",
}
spent = Counter()


def timed(owner, name, label):
    real = getattr(owner, name)

    def call(*arguments, **options):
        started, within = time.monotonic(), spent.total()
        try:
            return real(*arguments, **options)
        finally:
            if kind := label(*arguments):
                spent[kind] += time.monotonic() - started - (spent.total() - within)

    return patch.object(owner, name, call)


def main(window="3 s", repeats="5"):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        bench = yaml.safe_load((SHIPPED / "benches/virtual.yaml").read_text())
        bench["simulation"]["pacing"] = "wall-clock"
        (root / "paced.yaml").write_text(yaml.safe_dump(bench))
        experiment = {"benches": "paced.yaml", "workloads": ["ml-kem-768", "ml-dsa-44"]}
        experiment |= {"window": window, "repeats": int(repeats)}
        (root / "run.yaml").write_text(yaml.safe_dump(experiment))
        plan = load_plan(Workspace(root), "run.yaml")
        for image in plan.images.values():
            for name, source in image.fetched.items():
                fetch(source, plan.workspace.source(name))
            build_into(plan.workspace, image)
        before_s = sum(each.bench_s for each in estimates(plan, plan.benches[0], "ask"))
        with (
            timed(Link, "ask", lambda link, command, *_: COMMANDS.get(command.split()[0])),
            timed(Target, "load", lambda *_: "flashing"),
            timed(Wt310, "_zero", lambda *_: "settling: zeroing the meter"),
            timed(Visit, "window", lambda *_: "other: pings, the meter's last readings, the disk"),
        ):
            started = time.monotonic()
            capture(plan, plan.benches[0], "ask", 0)
            total_s = time.monotonic() - started
        after_s = sum(each.bench_s for each in estimates(plan, plan.benches[0], "remeasure"))
    spent["other: opening, setting up the meter, sealing, looking for void windows"] = (
        total_s - spent.total()
    )
    for kind, seconds in sorted(spent.items()):
        print(f"{seconds:7.1f} s {100 * seconds / total_s:5.1f} %  {kind}")
    other_s = sum(seconds for kind, seconds in spent.items() if kind.startswith("other"))
    print(f"{total_s:7.1f} s in all, of which {100 * other_s / total_s:.1f} % other")
    print(f"The dry run said {before_s:.0f} s, and {after_s:.0f} s once it knew the operations.")


if __name__ == "__main__":
    main(*sys.argv[1:])
