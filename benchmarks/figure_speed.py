"""The time that the default figures take, for an experiment and for 500 cases like its own.

    python benchmarks/figure_speed.py WORKSPACE [EXPERIMENT]

The 500 are scaled copies of the experiment's cases, with their real captures and traces.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.gather import gather
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.figures.write import write_figures

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.variants import scaled

CASES = 500
STRETCHES = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", type=Path)
    parser.add_argument("experiment", nargs="?", default="quickstart")
    arguments = parser.parse_args()
    report = gather(load_plan(Workspace(arguments.workspace), arguments.experiment))
    own = report.results
    copies = [(own[n % len(own)], n // len(own)) for n in range(CASES)]
    many = [scaled(result, f"{result.title}-{n}", 1 + n / 20) for result, n in copies]
    for results in (own, many):
        with tempfile.TemporaryDirectory() as folder:
            start_s = time.process_time()
            drawn = write_figures(Path(folder), replace(report, results=results, figures=None))
            used_s = time.process_time() - start_s
        print(f"{len(results):3} cases, {len(drawn):2} figures: {used_s:5.1f} s of CPU")
    start_s = time.process_time()
    for result, _ in copies:
        report.trace_of(result, STRETCHES)
    used_s = time.process_time() - start_s
    samples = sum(each.window.samples for result, _ in copies for each in result.origin.windows)
    print(f"{CASES} traces of {samples:,} samples in all: {used_s:5.1f} s of CPU")


if __name__ == "__main__":
    main()
