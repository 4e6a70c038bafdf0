"""Rebuilding an experiment's results folder from data/."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from joulelab.analysis.results import Result
from joulelab.configs.library import Library
from joulelab.configs.workload import Workload
from joulelab.errors import InputError
from joulelab.pipelines.analyse import analyse_with_included
from joulelab.pipelines.choices import choice_notes, exclusions
from joulelab.pipelines.plan import Plan
from joulelab.pipelines.power_traces import trace_reader
from joulelab.pipelines.projecting import projected_results
from joulelab.pipelines.published import published_results
from joulelab.reports.folder import write_report
from joulelab.reports.report import Report

log = logging.getLogger(__name__)


def report(plan: Plan) -> None:
    write_report(plan.results, gather(plan))


def gather(plan: Plan) -> Report:
    parts = [plan, *plan.included]
    own = analyse_with_included(plan)
    if all(result.status == "missing" for result in own):
        benches = dict.fromkeys(bench.setup.name for _, bench in plan.stations.values())
        folders = ", ".join(str(plan.workspace.captures(name)) for name in benches)
        raise InputError(
            f"{folders} holds no whole measurement of {plan.name} with these settings. "
            f"{why_missing(own)}Use `joulelab run` to measure it, or go to the workspace that "
            "has the data."
        )
    results = with_derived(plan, own)
    experiment = plan.experiment
    chosen = dict.fromkeys(note for part in parts for note in choice_notes(part, own))
    return Report(
        name=plan.name,
        title=plan.title,
        profile=plan.profile.title,
        results=results,
        notes=(*experiment.notes, *chosen),
        excluded=list(exclusions(plan, own)),
        figures=experiment.figures,
        tables=experiment.tables,
        trace_of=trace_reader(plan),
        error=plan.document.error,
    )


def _with_facts(plan: Plan, results: Sequence[Result]) -> Iterator[Result]:
    """Give an imported or published row the facts of the workload that it is named after."""
    library = Library(plan.workspace.root)
    facts = {result.case.workload: result.facts for result in results if result.facts}
    known = library.names("workloads")
    for result in results:
        name = result.case.workload
        if result.case.source == "imported" and name not in facts and name in known:
            facts[name] = library.open("workloads", name).read(Workload).facts_in_words
        yield (
            replace(result, facts=facts.get(name, {}))
            if result.case.source == "imported"
            else result
        )


def why_missing(results: Sequence[Result]) -> str:
    """Return the fullest reason of these, and a blank; nothing if none was ever measured."""
    reasons = [f"{r.case.workload} {r.case.operation}: {r.checks[0].detail} " for r in results]
    fullest = max(reasons, key=len, default="")
    return fullest if fullest.count(". ") > 1 else ""


def with_derived(plan: Plan, own: list[Result]) -> list[Result]:
    titles = {result.case.workload: result.title for result in own}
    results = list(own)
    for index, paper in enumerate(plan.papers):
        try:
            results += published_results(paper, titles)
        except ValueError as error:
            raise plan.document.error(("published", index), str(error)) from None
    results = list(_with_facts(plan, results))
    sources = list(results)
    for index, projection in enumerate(plan.experiment.projections):
        try:
            rows = list(projected_results(projection, sources))
        except ValueError as error:
            raise plan.document.error(("projections", index), str(error)) from None
        if not rows:  # as under --bench, or after a slip
            log.info("%s", plan.document.error(("projections", index), "no case matches; left out"))
        results += rows
    return results
