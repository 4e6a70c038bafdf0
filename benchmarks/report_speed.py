"""How long `joulelab report` takes from data/ alone, and how that grows with the cases.

    python benchmarks/report_speed.py [--workspace DIR] [--cases 100 500 1000]

DIR is a workspace in which the quickstart has run; without it, the quickstart is run first. The
larger experiments are its captures, filed again under other workloads' names.
"""

import argparse
import hashlib
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import JOULELAB, Cost, cost, median

from joulelab.configs.library import Library
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.store.read import MANIFEST, MANIFEST_SUM, read_captures
from joulelab.pipelines.workspace import Workspace


def multiply(source: Path, root: Path, cases: int) -> int:
    """Makes the experiment `many` in `root`, and gives its number of cases."""
    plan = load_plan(Workspace(source), "quickstart")
    [bench] = plan.benches
    captures = read_captures(plan.workspace.captures(bench.setup.name))
    names, made = [], 0
    (root / "configs/workloads").mkdir(parents=True)
    while made < cases:
        image = bench.images[len(names) % len(bench.images)]
        old = image.cases[0].workload
        names.append(name := f"{old}-{len(names):03}")
        config = Library(source).open("workloads", old)
        text = config.text_with({config.title: name.upper()})
        (root / f"configs/workloads/{name}.yaml").write_text(text)
        keys = {c.key: type(c)(**c.model_dump() | {"workload": name}).key for c in image.cases}
        made += len(keys)
        for folder, manifest in captures.items():
            if manifest.cases.keys() <= keys.keys():
                refile(folder, root / "data" / bench.setup.name, name, keys)
    (root / "configs/experiments").mkdir()
    (root / "configs/experiments/many.yaml").write_text(
        f"workloads: {names}\nnotes:\n  - A note.\n"
    )
    return made


def refile(folder: Path, bench: Path, workload: str, keys: dict[str, str]) -> None:
    text = (folder / MANIFEST).read_text()
    for old, new in keys.items():
        text = text.replace(old, new)
    manifest = json.loads(text)
    manifest["id"] += f"-{workload}"
    for case in manifest["cases"].values():
        case["workload"] = workload
    copy = shutil.copytree(folder, bench / manifest["id"], copy_function=shutil.copyfile)
    data = json.dumps(manifest, indent=1).encode()
    (copy / MANIFEST).write_bytes(data)
    (copy / MANIFEST_SUM).write_text(f"{hashlib.sha256(data).hexdigest()}  {MANIFEST}\n")


def report(root: Path, experiment: str) -> tuple[Cost, float]:
    """With the processor time, which other work on the machine changes less."""
    for name in ("results", "build"):
        shutil.rmtree(root / name, ignore_errors=True)
    before = sum(os.times()[2:4])
    return cost(JOULELAB, "report", experiment, cwd=root), sum(os.times()[2:4]) - before


def after_a_note(root: Path, experiment: str) -> Cost:
    with (root / f"configs/experiments/{experiment}.yaml").open("a") as file:
        file.write("  - Another note.\n")
    return cost(JOULELAB, "report", experiment, cwd=root)


def show(cases: int, runs: list[tuple[Cost, float]]) -> None:
    took, cpu_s = median([run for run, _ in runs]), statistics.median(s for _, s in runs)
    print(f"{cases:5} cases {took.seconds:7.1f} s ({cpu_s:5.1f} s of CPU) {took.megabytes:6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workspace", type=Path)
    parser.add_argument("--cases", type=int, nargs="*", default=[100, 500, 1000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        quickstart = Path(scratch, "quickstart")
        quickstart.mkdir()
        if arguments.workspace is None:
            cost(JOULELAB, "run", cwd=quickstart)
        else:
            shutil.copytree(arguments.workspace / "data", quickstart / "data")
        show(12, [report(quickstart, "quickstart") for _ in range(3)])
        for cases in arguments.cases:
            root = Path(scratch, str(cases))
            show(multiply(quickstart, root, cases), [first := report(root, "many")])
            again_s = after_a_note(root, "many").seconds
            print(
                f"  after a changed note {again_s:.1f} s: {again_s / first[0].seconds:.2f} of that"
            )


if __name__ == "__main__":
    main()
