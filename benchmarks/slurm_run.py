"""Runs experiments through a real Slurm, and checks them against its own records.

    python benchmarks/slurm_run.py [--keep] [TRIAL ...]

Needs root and Debian's slurm-wlm. It starts its own daemons, and uses none of the system's.
"""

import argparse
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from measuring import JOULELAB
from slurm_cluster import CPUS, cluster, enter_namespace, jobs, queue, said, wait_for

from joulelab.configs.library import SHIPPED
from joulelab.pipelines.store.read import read_captures

PLUGINS = (
    "snakemake-executor-plugin-slurm==2.8.0",
    "snakemake-executor-plugin-slurm-jobstep==0.6.1",
)
PROFILE = ("--profile", "profiles/slurm")
SNAKEMAKE = str(Path(JOULELAB).with_name("snakemake"))
TIMEOUT_S = 900
CODE = """\
#include "jl_workload.h"
static volatile uint32_t total;
static int prepare(void) { return 0; }
static int run(uint32_t iteration) {
    for (uint32_t i = 0; i < 1000; i++) total += i ^ iteration;
    return 0;
}
const struct jl_operation jl_operations[] = {{"sum", prepare, run, NULL}, {NULL}};
"""


def check(what: str, holds: object, seen: object = "") -> None:
    if not holds:
        sys.exit(f"FAILED  {what}\n{seen}")
    print(f"ok      {what}", flush=True)


def workspace(folder: Path) -> Path:
    said(JOULELAB, "init", folder)
    virtual, host = (
        yaml.safe_load((SHIPPED / "benches" / f"{name}.yaml").read_text())
        for name in ("virtual", "host")
    )
    small = {"workloads": "sum.c", "repeats": 1, "window": "1 s"}
    configs = {
        "benches/left": virtual | {"node": "lab1"},
        "benches/right": virtual | {"node": "lab2", "simulation": {"seed": 2}},
        "benches/paced": virtual | {"node": "lab1", "simulation": {"pacing": "wall-clock"}},
        "benches/timer": host | {"node": "lab2"},
        "experiments/pair": small | {"benches": ["left", "right"], "full": {"repeats": 2}},
        "experiments/long": small | {"benches": "paced", "repeats": 1000},
    }
    for name, content in configs.items():
        (folder / "configs" / f"{name}.yaml").write_text(yaml.safe_dump(content))
    (folder / "configs" / "experiments" / "sum.c").write_text(CODE)
    return folder


def run(folder: Path, *command: str, status: int = 0) -> tuple[str, dict[str, dict[str, str]]]:
    """Gives the messages, and Slurm's records of the new jobs by their bench or rule."""
    before, started = jobs(), time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_S)
    shown = " ".join([Path(command[0]).name, *command[1:]])
    what = f"{shown}: exit status {status} after {time.monotonic() - started:.0f} s"
    if done.returncode != status:
        for log in sorted(folder.glob("build/slurm/**/*.log")):
            print(log, *log.read_text().splitlines()[-25:], sep="\n")
    check(what, done.returncode == status, done.stdout + done.stderr)
    new = {}
    for number, job in sorted(jobs().items()):
        if number not in before:
            rule, _, wildcard = job["Comment"].removeprefix("rule_").partition("_wildcards_")
            new[wildcard if rule == "capture" else rule] = job
            keys = ("JobState", "ReqNodeList", "NodeList", "NumCPUs", "TimeLimit", "TimeMin")
            print(f"        job {number} {rule}", *(f"{key}={job[key]}" for key in keys))
    return done.stderr, new


def two_benches(folder: Path) -> None:
    command = (JOULELAB, "run", "pair", "--", *PROFILE)
    messages, new = run(folder, *command)
    for bench, node in (("left", "lab1"), ("right", "lab2")):
        job = new[bench]
        check(f"{bench} was measured on {node}", job["ReqNodeList"] == job["NodeList"] == node)
        check("with the partition's longest time", job["TimeLimit"] == "2-00:00:00")
        check("and its progress was shown", f"cases on {bench}" in messages, messages)
    rest = {new[rule]["ReqNodeList"] for rule in ("build_image", "write_report")}
    check("the build and the report could run anywhere", rest == {"(null)"})
    check("the same command again submits nothing", not run(folder, *command)[1])
    local = workspace(folder.with_name("local"))
    run(local, JOULELAB, "run", "pair")
    theirs, ours = ((each / "results/pair/summary.csv").read_text() for each in (folder, local))
    check("summary.csv equals that of a local run", theirs == ours, theirs + ours)
    check("and has a row for each bench", len(theirs.splitlines()) == 3)


def timing(folder: Path) -> None:
    """With a library, whose folder in build/ is named after a compiler that differs by node."""
    (folder / "toy").mkdir()
    files = {
        "toy/CMakeLists.txt": "project(toy C)\nadd_library(toy toy.c)\ninstall(TARGETS toy)\n",
        "toy/toy.c": "int toy(void) { return 0; }\n",
        "configs/sources/toy.yaml": "{path: ../../toy, cmake: []}",
        "configs/workloads/toy.yaml": "{title: Toy, kind: custom, code: ../experiments/sum.c, "
        "operations: sum, source: toy, libraries: toy}",
        "configs/experiments/toy.yaml": "{workloads: toy, repeats: 1, window: 1 s, "
        "full: {repeats: 2}}",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = (JOULELAB, "run", "toy", "--bench", "timer", "--full", "--", *PROFILE)
    _, new = run(folder, *command)
    job = new["timer"]
    held = (job["NodeList"], job["OverSubscribe"], job["NumCPUs"])
    check("the timing had all of lab2 to itself", held == ("lab2", "NO", str(CPUS)), held)
    built = {new[rule]["ReqNodeList"] for rule in ("fetch_source", "build_image")}
    check("its library and image were built there", built == {"lab2"})
    visits = [m for m in read_captures(folder / "data/timer").values() if m.kind == "visit"]
    check("--bench and --full reached the job", len(visits) == 2)
    check("the same command again submits nothing", not run(folder, *command)[1])


def failure(folder: Path) -> None:
    run(folder, JOULELAB, "run", "pair", "--bench", "left")
    (folder / "configs/experiments/sum.c").write_text(CODE.replace("1000", "2000"))
    command = (JOULELAB, "run", "pair", "--bench", "left", "--", *PROFILE)
    messages, new = run(folder, *command, status=2)
    check("a capture of changed firmware failed", new["left"]["JobState"] == "FAILED")
    check("and its error is the last line", "--remeasure" in messages.splitlines()[-1], messages)
    request = ("experiment=pair", "bench=left", "mode=remeasure")
    run(folder, SNAKEMAKE, *PROFILE, "--config", *request)
    visits = [m for m in read_captures(folder / "data/left").values() if m.kind == "visit"]
    check("plain Snakemake measured it again", len(visits) == 2)


def stopping(folder: Path) -> None:
    ours = (JOULELAB, "run", "long", "--", *PROFILE)
    plain = (SNAKEMAKE, *PROFILE, "--config", "experiment=long")
    _stop(folder, ours, signal.SIGINT)
    _stop(folder, ours, signal.SIGKILL)
    _stop(folder, plain, signal.SIGINT)


def _stop(folder: Path, command: tuple[str, ...], how: signal.Signals) -> None:
    data = folder / "data/paced"
    before = set(data.glob("[!.]*"))

    def is_amid_a_visit() -> bool:
        if process.poll() is not None:
            sys.exit(f"FAILED  the run ended by itself\n{(folder / 'stopped.log').read_text()}")
        return len(set(data.glob("[!.]*")) - before) >= 2 and any(data.glob(".partial-*"))

    with (folder / "stopped.log").open("ab") as log:
        process = subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, start_new_session=True
        )
    try:
        wait_for("a capture", is_amid_a_visit, TIMEOUT_S)
        started = time.monotonic()
        os.killpg(process.pid, how)  # as a terminal does
        wait_for("the jobs to end", lambda: not queue())
        what = f"{how.name} to {Path(command[0]).name}: no job was left"
        print(f"ok      {what} after {time.monotonic() - started:.0f} s", flush=True)
        process.wait(TIMEOUT_S)
    finally:
        process.kill()
    check("the job had closed its capture", not any(data.glob(".partial-*")))
    check("and failed no case", not any(m.failures for m in read_captures(data).values()))
    check("the earlier captures are all there", before < set(data.glob("[!.]*")))


def main() -> None:
    trials = {each.__name__: each for each in (two_benches, timing, failure, stopping)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(trials))
    parser.add_argument("--keep", action="store_true", help="keep the workspaces and logs")
    arguments = parser.parse_args()
    if unknown := set(arguments.trials) - trials.keys():
        parser.error(f"no trial {', '.join(unknown)}")
    if importlib.util.find_spec("snakemake_executor_plugin_slurm") is None:
        sys.exit(_with_plugins())
    enter_namespace()
    scratch = Path(tempfile.mkdtemp(prefix="slurm-"))
    scratch.chmod(0o755)  # munged insists that anyone can reach its socket
    try:
        with cluster(scratch / "cluster"):
            print(said("sinfo", "--version").strip(), "in", scratch, flush=True)
            for name in arguments.trials or trials:
                trials[name](workspace(scratch / name))
    finally:
        if not arguments.keep:
            shutil.rmtree(scratch)


def _with_plugins() -> int:
    """Runs this script again, with the executor in a scratch folder."""
    with tempfile.TemporaryDirectory() as target:
        install = ("pip", "install", "--quiet", "--no-deps", "--target", target, *PLUGINS)
        subprocess.run([sys.executable, "-m", *install], check=True, timeout=TIMEOUT_S)
        path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), target)))
        with subprocess.Popen(
            [sys.executable, *sys.argv], env=os.environ | {"PYTHONPATH": path}
        ) as own:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # it gets Ctrl-C too, and must tidy up
            return own.wait()  # each wait within it has a deadline


if __name__ == "__main__":
    main()
