"""From data/ to results. Needs no device, compiler or emulator."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from joulelab.analysis.checks import Check
from joulelab.analysis.results import Result, missing, unbuilt
from joulelab.pipelines.choices import chosen_series
from joulelab.pipelines.foreign_results import image_results
from joulelab.pipelines.importing import imported_results
from joulelab.pipelines.measured_code import MeasuredCode
from joulelab.pipelines.near_matches import near_matches
from joulelab.pipelines.plan import BenchPlan, Plan
from joulelab.pipelines.reducer import Reducer
from joulelab.pipelines.series import History, Series
from joulelab.pipelines.succession import passed_over, succession_checks
from joulelab.pipelines.unbuilt import read_unbuilt
from joulelab.records import Case, Unbuilt


def analyse(plan: Plan, back: int = 0) -> list[Result]:
    """Of each case's newest whole series, or of the one that lies `back` before it."""
    captured = [result for bench in plan.benches for result in _analyse_bench(plan, bench, back)]
    return [*captured, *(() if back else imported_results(plan))]


def analyse_with_included(plan: Plan, back: int = 0) -> list[Result]:
    results: dict[str, Result] = {}
    for part in (plan, *plan.included):
        name = part.document.path.stem if plan.included else None
        for result in analyse(part, back):
            results.setdefault(result.case.key, replace(result, experiment=name))
    return list(results.values())


def failed_keys(plan: Plan, bench: BenchPlan) -> set[str]:
    return {each.case.key for each in _analyse_bench(plan, bench, 0) if each.status == "fail"}


def _analyse_bench(plan: Plan, bench: BenchPlan, back: int) -> Iterator[Result]:
    folder, experiment = plan.workspace.captures(bench.setup.name), plan.experiment
    reducer, code = Reducer(folder, bench.setup, experiment.exclude), MeasuredCode(plan.workspace)
    history, failures = code.history(bench, reducer.manifests), read_unbuilt(folder)
    cases = [(image, case) for image in bench.images for case in image.cases]
    unseen = [case for _, case in cases if not history.of(case) and case.key not in failures]
    hints = near_matches(plan.workspace, unseen)
    for image, case in cases:
        workload = image.recipe.workload
        failure = None if back else failures.get(case.key) or failures.get(case.unplaced.key)
        if back:
            chosen, series = None, history.newest_whole(case, experiment, back)
        else:
            chosen = chosen_series(plan, history.of(case))
            series = chosen or history.current(case, experiment)
        if series is not None:
            result = reducer.judge(plan, image, series, series.rounds_for(experiment))
            result = replace(result, case=case)
            if not back:
                result = result.with_checks(
                    *code.check(image, case, series, history),
                    *(() if chosen else succession_checks(case, series, history)),
                    *_outdated(failure, history.of(case)),
                )
        elif failure is not None and not history.of(case):
            result = unbuilt(case, workload.title, failure.failure)
        else:
            why = _why_missing(case, history, plan, back), hints.get(case.key)
            result = missing(case, workload.title, " ".join(filter(None, why)))
        if experiment.too_large == "skip" and result.lacks_memory:
            reasons = [replace(c, status="unchecked") for c in result.checks if c.status == "fail"]
            result = replace(result, status="skipped", checks=tuple(reasons))
        result = replace(result, facts=workload.facts_in_words)
        by_bit = case.operation in workload.per_bit
        yield result.with_payload(image.recipe.payload_bytes, by_bit=by_bit)
    if not back:
        yield from image_results(plan.workspace, bench.setup, bench.foreign)


def _why_missing(case: Case, history: History, plan: Plan, back: int) -> str:
    experiment = plan.experiment
    if not back and (older := history.newest_whole(case, experiment)):
        return passed_over(case, older, history)
    done = max((len(each.done) for each in history.of(case)), default=0)
    of = "" if experiment.precision else f" of {experiment.repeats}"
    return f"Only {done}{of} rounds have been measured."


def _outdated(failure: Unbuilt | None, series: Sequence[Series]) -> Iterator[Check]:
    """Old captures must not pass for those of an image that has failed since."""
    if failure and failure.started > max(m.started for each in series for m in each.manifests):
        detail = f"These captures are of an earlier run. In a later one: {failure.failure.detail}"
        yield Check("image", "warn", detail)
