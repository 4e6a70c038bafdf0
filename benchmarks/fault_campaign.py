"""A seeded campaign of faults against `joulelab run`, on the virtual bench.

    python benchmarks/fault_campaign.py [--planted 200] [--kills 100] [--seed 1]

Faults of the board, the line and the meter are planted in windows. Runs are killed at random
moments, interrupted, given a wall clock that steps, and given a disk that fills. After each run:
no sealed file has changed or gone, and no process is left. After each whole series: no window that
was struck is in a result, and each window that is agrees with the true energy.
"""

import argparse
import hashlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import yaml

from joulelab.analysis.windows.measurement import Measurement
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.workspace import Workspace

KINDS = (
    "reset", "watchdog", "hang", "garbage", "port-loss", "extra-pulse", "overload", "range-jump",
    "late-reading", "blank-reading", "dropout",
)  # fmt: skip
DEADLINE_S = 900  # for a run, which then counts as hung
METER_ERROR = 0.025  # the simulated WT310's data sheet allows 1.8 % at this load
WORKLOAD = """#include "jl_workload.h"
static int run(uint32_t i) { for (volatile uint32_t k = 0; k < 20000 + i % 7; k++) {} return 0; }
const struct jl_operation jl_operations[] = {{"a", 0, run, 0}, {"b", 0, run, 0}, {0}};
"""
# Python loads this into every process of a run. A disk that fills refuses the Nth flush and all
# later ones, and the stepping clock jumps by up to a day, either way, every two seconds.
SABOTAGE = """import errno, itertools, os, random
if left := os.environ.get("FULL_AFTER"):
    def fsync(descriptor, count=itertools.count(), real=os.fsync):
        if next(count) >= int(left):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)
    os.fsync = fsync
if os.environ.get("CLOCK_STEPS") and "capture" in open("/proc/self/cmdline").read().split("\\0"):
    import datetime, time
    class Stepping(datetime.datetime):
        @classmethod
        def now(cls, zone=None, real=datetime.datetime):
            return real.fromtimestamp(time.time(), zone)
    steps = [random.uniform(-86400, 86400) for _ in range(99)]
    time.time = lambda real=time.time: real() + steps[int(time.monotonic() / 2) % 99]
    from joulelab.pipelines import schedule, visit
    schedule.datetime = visit.datetime = Stepping
"""


class Campaign:
    def __init__(self, root, seed):
        self.root, self.random = root, random.Random(seed)
        self.injected, self.violations, self.sealed = Counter(), [], {}
        self.windows = 0
        (root / "site").mkdir()
        (root / "site/sitecustomize.py").write_text(SABOTAGE)
        (root / "work.c").write_text(WORKLOAD)

    def configure(self, rounds, faults=()):
        """Each call makes new cases, as the simulation's seed is in their keys."""
        simulation = {"seed": self.random.randrange(10**9), "faults": list(faults)}
        bench = {"board": "stm32f4discovery", "supply": "3.3 V", "meter": "wt310"}
        bench |= {"timeout": "4 s", "simulation": simulation}
        experiment = {"benches": "rig.yaml", "workloads": "work.c", "window": "1 s"}
        (self.root / "rig.yaml").write_text(yaml.safe_dump(bench))
        (self.root / "night.yaml").write_text(yaml.safe_dump({**experiment, "repeats": rounds}))
        for path in (self.root / "build/truth").glob("*"):
            path.unlink()

    def run(self, stop=None, after_s=0.0, **variables):
        """Gives the exit status, and whether `stop` found the run still going."""
        path = os.pathsep.join(
            filter(None, (str(self.root / "site"), os.environ.get("PYTHONPATH")))
        )
        environment = {**os.environ, "PYTHONPATH": path, **variables}
        with (self.root / "log.txt").open("w") as log:
            command = [sys.executable, "-m", "joulelab", "run", "night.yaml"]
            run = psutil.Popen(command, cwd=self.root, env=environment, stdout=log, stderr=log)
        struck, family, started = False, {run}, time.monotonic()
        while run.poll() is None:
            with suppress(psutil.Error):
                family |= set(run.children(recursive=True))
            if time.monotonic() - started > DEADLINE_S:
                self.violations.append("a run hung")
                stop, after_s, struck = kill_all, 0.0, False
            if stop and not struck and time.monotonic() - started >= after_s:
                struck = True
                with suppress(psutil.Error):
                    stop(run, self.random)
            time.sleep(0.02)
        self.check_processes(family)
        self.check_data()
        return run.returncode, struck

    def check_processes(self, family):
        deadline = time.monotonic() + 30
        while (left := [each for each in family if is_alive(each)]) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in left:
            self.violations.append(f"{process.name()} was left running")
            process.kill()

    def check_data(self):
        now = {
            path: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in self.root.glob("data/*/[!.]*/**/*")
            if path.is_file()
        }
        self.violations += [f"{p} changed" for p, was in self.sealed.items() if now.get(p) != was]
        self.sealed = now

    def finish(self, **variables):
        """Run to the end, and judge every window of the results."""
        status, _ = self.run(**variables)
        if status != 0:
            said = (self.root / "log.txt").read_text()[-600:]
            self.violations.append(f"a run ended with {status}: {said}")
            return
        truths = {(t["seed"], t["count"]): t for t in self.lines("rig.jsonl") if "count" in t}
        struck = self.lines("rig.faults.jsonl")
        self.injected.update(kind for each in struck for kind in each["kinds"])
        faulty = {(each["seed"], each["sent_s"]) for each in struck}
        for result in analyse(load_plan(Workspace(self.root), "night.yaml")):
            used = [each for each in result.origin.windows if isinstance(each.outcome, Measurement)]
            rounds = [each.window.round for each in used]
            if len(rounds) != len(set(rounds)):
                self.violations.append("a round counts twice")
            for each in used:
                window, self.windows = each.window, self.windows + 1
                truth = truths[window.seed, window.count]["energy_j"] / window.count
                if (window.seed, window.run.sent_s) in faulty:
                    self.violations.append(f"the struck window {each.outcome.name} is in a result")
                if abs(each.outcome.energy_per_op_j / truth - 1) > METER_ERROR:
                    self.violations.append(f"{each.outcome.name} is not the true energy")

    def lines(self, name):
        path, found = self.root / "build/truth" / name, []
        for line in path.read_text().splitlines() if path.exists() else ():
            with suppress(ValueError):  # a kill may have cut it off
                found.append(json.loads(line))
        return found

    def plant(self, count):
        """Half of the first windows of each operation, which leaves the retries alone."""
        kinds = [KINDS[index % len(KINDS)] for index in range(count)]
        self.random.shuffle(kinds)
        while kinds:
            batch, kinds = kinds[:40], kinds[40:]
            rounds = max(3, len(batch))
            places = self.random.sample(
                [(o, n + 1) for o in "ab" for n in range(rounds)], len(batch)
            )
            faults = zip(batch, places, strict=True)
            self.configure(
                rounds, ({"kind": k, "operation": o, "windows": n} for k, (o, n) in faults)
            )
            self.finish()

    def disrupt(self, kills, others):
        """Each series is cut off again and again, at any moment from its start to its report."""
        self.configure(10)
        started = time.monotonic()
        self.finish(CLOCK_STEPS="1")
        self.injected["stepping clock"] += 1
        span_s = time.monotonic() - started
        todo = [*(self.random.choice(KILLS) for _ in range(kills)), *[interrupt, None] * others]
        self.random.shuffle(todo)
        self.configure(10)
        is_fresh = True
        while todo:
            stop = todo[-1]
            if stop is None:
                status, _ = self.run(FULL_AFTER=str(self.random.randrange(60)))
                struck = status == 1 and "disk is full" in (self.root / "log.txt").read_text()
            else:
                started = time.monotonic()
                status, struck = self.run(stop, self.random.uniform(0, span_s))
                if is_fresh and not struck:  # the computer has become quicker
                    span_s = time.monotonic() - started
            if struck:
                self.injected[stop.__name__.replace("_", " ") if stop else "full disk"] += 1
                todo.pop()
            elif status != 0:
                self.violations.append((self.root / "log.txt").read_text()[-600:])
                todo.pop()
            is_fresh = status == 0
            if is_fresh:
                self.finish()
                self.configure(10)
        self.finish()


def kill_the_command(run, chance):
    run.kill()


def kill_all(run, chance):
    """As a power cut would, but for the disk's cache."""
    for process in [*run.children(recursive=True), run]:
        with suppress(psutil.Error):
            process.kill()


def kill_a_child(run, chance):
    chance.choice(run.children(recursive=True) or [run]).kill()


def interrupt(run, chance):
    run.send_signal(signal.SIGINT)


KILLS = (kill_the_command, kill_all, kill_a_child)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def main():
    parser = argparse.ArgumentParser()
    for name, default in (("planted", 200), ("kills", 100), ("others", 10), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        campaign = Campaign(Path(scratch), arguments.seed)
        campaign.plant(arguments.planted)
        print(f"Planted faults done, with {len(campaign.violations)} violations.", flush=True)
        if arguments.kills or arguments.others:
            campaign.disrupt(arguments.kills, arguments.others)
        verified = subprocess.run([sys.executable, "-m", "joulelab", "verify"], cwd=scratch)
    for kind, count in sorted(campaign.injected.items()):
        print(f"{count:5} {kind}")
    print(f"{campaign.injected.total():5} faults in {time.monotonic() - started:.0f} s")
    print(f"{len(campaign.sealed):5} sealed files; {campaign.windows} windows in results judged")
    print(f"{len(campaign.violations):5} violations", *campaign.violations, sep="\n")
    return int(bool(campaign.violations or verified.returncode))


if __name__ == "__main__":
    sys.exit(main())
