"""The end of `run` and `report`: the table, what to do next, and the exit status."""

import shlex
from argparse import Namespace

from joulelab.pipelines.plan.plan import Plan
from joulelab.reports.console.terminal import print_overview
from joulelab.reports.overview import overview_of

_WORDS = {"pass": "passed", "warn": "passed with warnings", "fail": "failed"}


def show(plan: Plan, arguments: Namespace | None = None) -> int:
    overview = overview_of(plan.results / "summary.csv", brief=True)
    print_overview(overview)
    counts = overview.statuses
    if counts:
        print(f"Cases: {', '.join(f'{n} {_WORDS.get(word, word)}' for word, n in counts.items())}.")
    if counts.get("fail"):
        print(f"To measure the failed ones again: {command_of(plan, arguments, '--retry')}")
    elif counts.get("missing"):
        print(f"To measure the missing ones: {command_of(plan, arguments)}")
    print(f"Report: {plan.results / 'report.html'}")
    return 1 if overview.failed else 0


def command_of(plan: Plan, arguments: Namespace | None, *more: str) -> str:
    words = ["joulelab", "run", arguments.experiment if arguments else plan.name]
    if arguments is not None:
        words += ["--bench", arguments.bench] if arguments.bench else []
        words += ["--full"] if arguments.full else []
    options = getattr(arguments, "snakemake", None)
    return shlex.join([*words, *more, *(["--", *options] if options else [])])
