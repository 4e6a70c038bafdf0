"""Picking the results that `joulelab compare` is asked about.

A side is EXPERIMENT[@BENCH][~N], or [that:]WORKLOAD[/IMPLEMENTATION][/OPERATION[+OPERATION...]].
The values of swept parameters may follow the second form in brackets, as in `[-O2,48 MHz]`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from joulelab.analysis.metrics.combine import Comparison, compare
from joulelab.analysis.metrics.registry import Metric
from joulelab.analysis.results.origins import ImportedTraces
from joulelab.analysis.results.parameters import swept
from joulelab.analysis.results.result import Result
from joulelab.analysis.results.selection import narrowed
from joulelab.configs.library import Library
from joulelab.errors import InputError, JoulelabError
from joulelab.pipelines.plan.plan import Plan, load_plan
from joulelab.pipelines.results.analyse import analyse_with_included
from joulelab.pipelines.results.gather import why_missing, with_derived
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.labels import variant_of

_RUN = re.compile(r"(.+?)(?:@([^~]+))?(?:~(\d+))?")


@dataclass(frozen=True)
class Side:
    run: str
    results: list[Result]
    whole_experiment: bool
    summed: bool  # the operations were named, and count as one
    among: Sequence[Result] = ()  # all results of its run


@dataclass(frozen=True)
class Pair:
    base: list[Result]
    other: list[Result]
    comparison: Comparison | None
    problem: str = ""  # why there is none

    @property
    def is_one_measurement(self) -> bool:
        """Whether both sides rest on the very same windows."""
        a, b = (
            {w.name for r in side if r.repeats for w in r.repeats.windows}
            for side in (self.base, self.other)
        )
        return bool(a) and a == b


def select(workspace: Workspace, text: str, default_run: str, *, published: bool = False) -> Side:
    """Return the side that a text names. With `published`, papers' values may stand in."""
    values: list[str] = []
    if text.endswith("]") and "[" in text:
        text, _, listed = text[:-1].partition("[")
        values = [value.strip() for value in listed.split(",")]
    run, _, selector = text.rpartition(":")
    if not run:
        experiment = re.split("[@~]", text)[0]
        known = Library(workspace.root).names("experiments")
        is_run = experiment in known or experiment.lower().endswith((".yaml", ".yml"))
        run, selector = (text, "") if is_run else (default_run, text)
    match = _RUN.fullmatch(run)
    if match is None:
        raise InputError(f"{text!r} names no experiment.")
    plan = load_plan(workspace, match[1], match[2])
    if len(plan.benches) > 1:
        raise InputError(f"{match[1]} has several benches; choose one, as in {match[1]}@BENCH.")
    results = analyse_with_included(plan, back=int(match[3] or 0))
    if published:
        results = _or_published(plan, results, selector)
    if all(result.status == "missing" for result in results):
        remedy = f"{why_missing(results)}`joulelab run` makes one."
        if match[3]:
            remedy = (
                "~N counts the series of `run --remeasure`. Other settings need an experiment each."
            )
        raise InputError(f"data/ holds no whole measurement of {run}. {remedy}")
    if not selector:
        return Side(run, results, whole_experiment=True, summed=False, among=results)

    among = results
    workload, *rest = selector.split("/")
    results = _narrow(results, "workload", workload, run)
    if len(rest) > 1 or (rest and rest[0] in {result.case.implementation for result in results}):
        results = _narrow(results, "implementation", rest.pop(0), run)
    implementations = sorted({result.case.implementation for result in results})
    if len(implementations) > 1:
        raise InputError(
            f"{run} has several implementations; write {workload}/{implementations[0]}."
        )
    if len(benches := sorted({result.case.bench for result in results})) > 1:
        raise InputError(
            f"{run} has {workload} on {' and '.join(benches)}; name the experiment and the bench "
            f"that are meant, as in EXPERIMENT@BENCH:{selector}."
        )
    results = _one_variant(results, values, selector)
    if rest:
        operations = "/".join(rest).split("+")
        results = [each for name in operations for each in _narrow(results, "operation", name, run)]
    return Side(run, results, whole_experiment=False, summed=bool(rest), among=among)


def _or_published(plan: Plan, own: list[Result], selector: str) -> list[Result]:
    workload, *rest = selector.split("/")
    theirs = [
        r for r in with_derived(plan, own) if r.mark == "published" and r.case.workload == workload
    ]
    ours = [r for r in own if r.case.workload == workload and r.status != "missing"]
    names = {r.case.implementation for r in theirs} - {r.case.implementation for r in ours}
    return theirs if theirs and (not ours or (rest and rest[0] in names)) else own


def _one_variant(results: list[Result], values: list[str], selector: str) -> list[Result]:
    def tight(words: Iterable[str]) -> set[str]:
        return {word.replace(" ", "") for word in words}

    variants = [variant_of(result, results) for result in results]
    fitting = dict.fromkeys(each for each in variants if tight(values) <= tight(each))
    if len(fitting) != 1:
        example = next(iter(fitting or variants))
        choice = f"{selector}[{','.join(example)}]" if example else selector
        raise InputError(f"{len(fitting)} cases of the sweep match; write {choice}, for example.")
    return [result for result, each in zip(results, variants, strict=True) if each in fitting]


def pair_up(base: Side, other: Side, metric: Metric) -> list[Pair]:
    groups: list[tuple[list[Result], list[Result]]]
    if base.summed or other.summed:
        if base.whole_experiment or other.whole_experiment:
            raise InputError("An operation cannot be compared with a whole experiment.")
        groups = [(base.results, other.results)]
    else:
        across = base.whole_experiment or other.whole_experiment
        groups = [([a], [b]) for a in base.results for b in _twins(a, other.results, across=across)]
        if not across and min(len(base.results), len(other.results)) > 1 and metric.work_exponent:
            groups.append((base.results, other.results))
    if not groups:
        raise InputError(f"{base.run} and {other.run} have no case in common; name the two cases.")
    if not metric.work_exponent and any(len(a) + len(b) > 2 for a, b in groups):
        raise InputError("Powers of different operations do not add up; compare one with one.")
    pairs = [_compare(a, b, metric) for a, b in groups]
    if all(pair.comparison is None for pair in pairs):
        raise JoulelabError(pairs[0].problem)
    return pairs


def _twins(result: Result, others: list[Result], *, across: bool) -> list[Result]:
    case = result.case
    alike = [each for each in others if each.case.operation == case.operation]
    if across:
        alike = [each for each in alike if each.case.workload == case.workload]
        alike = [each for each in alike if each.case.bench == case.bench] or alike
    alike = [each for each in alike if each.case.implementation == case.implementation] or alike
    # Two experiments that differ in a parameter are compared across it, and two sweeps along it.
    names = swept([each.identity for each in alike], result.parameters)
    same = [e for e in alike if all(e.parameters.get(n) == result.parameters[n] for n in names)]
    return same or alike


def _compare(base: list[Result], other: list[Result], metric: Metric) -> Pair:
    for result in (*base, *other):
        if lack := _lack(result, metric):
            return Pair(base, other, None, f"{result.case.workload} {result.case.operation} {lack}")
    a, b = ([result.repeats for result in side if result.repeats] for side in (base, other))
    return Pair(base, other, compare(a, b, metric))


def _lack(result: Result, metric: Metric) -> str | None:
    """Return why a result cannot be compared by that metric, if it cannot."""
    if result.repeats is None and result.has_numbers:
        return "is another tool's figure, without windows."
    if result.repeats is None:
        return f"has no value. {result.reason}"
    if metric.needs != ("time",) and not result.repeats.has_power:
        return "has no energy; use --metric time."
    if metric.needs != ("time",) and result.metrics["power_w"].u is None:
        if isinstance(result.origin, ImportedTraces):
            return "was imported with no --meter or --accuracy."
        return "needs `rapl_accuracy` in its bench."
    return None if metric.column in result.metrics else "has no valid idle window."


def _narrow(results: list[Result], key: str, name: str, run: str) -> list[Result]:
    return narrowed(results, key, name, f"{run} has no {key} {name!r}")
