"""From data/ to results. Needs no device, compiler or emulator."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq

from joulelab.analysis.captured import Captured, reduce_window
from joulelab.analysis.checks import Check, verdict
from joulelab.analysis.metered import Columns, Samples
from joulelab.analysis.results import Evidence, Result, judge, missing, unbuilt
from joulelab.configs.experiment import Choice
from joulelab.configs.setup import Setup
from joulelab.pipelines.choices import chosen_series, reason_for
from joulelab.pipelines.draws import draw_name
from joulelab.pipelines.foreign_results import image_results
from joulelab.pipelines.importing import imported_results
from joulelab.pipelines.plan import BenchPlan, Image, Plan
from joulelab.pipelines.samples import groups_of, read_group
from joulelab.pipelines.series import History, Series
from joulelab.pipelines.store import SAMPLES, checked, read_captures
from joulelab.pipelines.unbuilt import read_unbuilt
from joulelab.records import Fault, Manifest, Unbuilt
from joulelab.threads import ahead


class Reducer:
    """The windows of one bench's captures, each reduced once."""

    def __init__(self, folder: Path, setup: Setup, exclude: Sequence[Choice] = ()) -> None:
        captures = read_captures(folder)
        self.history = History(captures.values())
        self._folders = {manifest.id: capture for capture, manifest in captures.items()}
        self._setup = setup
        self._exclude = exclude
        self._reduced: dict[str, list[Captured]] = {}

    def judge(self, plan: Plan, image: Image, series: Series, rounds: int) -> Result:
        case, experiment = series.case, plan.experiment
        survey = [
            batches
            for capture, batches in series.survey(experiment.survey_cap_s(case.window_s)).items()
            if not reason_for(self._folders[capture].parent, capture, self._exclude)
        ]
        evidence = Evidence(series.manifests, *self.windows(series, rounds), survey)
        population = image.population(case.operation, draw_name(case, series.draw))
        title = image.recipe.workload.title
        return judge(case, title, evidence, population, plan.profile, experiment.precision)

    def windows(self, series: Series, rounds: int) -> tuple[list[Captured], list[Captured]]:
        """The case's own windows in round order, each round's up to its first valid one; and the
        idle and blank ones from the same visits."""
        tries: dict[int, list[Captured]] = defaultdict(list)
        idle: list[Captured] = []
        for manifest in series.manifests:
            visit = self.reduce(manifest) if manifest.kind == "visit" else []
            for each in visit:
                round_ = each.window.round
                if each.window.case != series.case.key or round_ is None or round_ >= rounds:
                    continue
                if all(isinstance(earlier.outcome, Fault) for earlier in tries[round_]):
                    tries[round_].append(each)
                    idle += [other for other in visit if other.window.case is None]
        return [each for round_ in sorted(tries) for each in tries[round_]], idle

    def reduce(self, manifest: Manifest) -> list[Captured]:
        folder = self._folders[manifest.id]
        # The samples of an excluded capture may be what is wrong with it, so they are not read.
        if reason := reason_for(folder.parent, manifest.id, self._exclude):
            void = Fault(check="excluded", detail=f"{manifest.id} is excluded: {reason}")
            return [Captured(manifest, index, None, void) for index in range(len(manifest.windows))]
        if manifest.id not in self._reduced:
            path = checked(folder / SAMPLES, manifest.checksums[SAMPLES])
            with pq.ParquetFile(path) as file:
                self._reduced[manifest.id] = [
                    reduce_window(manifest, index, _samples(file, manifest, index), self._setup)
                    for index in range(len(manifest.windows))
                ]
        return self._reduced[manifest.id]


def _samples(file: pq.ParquetFile, manifest: Manifest, index: int) -> Samples:
    groups = groups_of(file, manifest, index)

    def read(names: Sequence[str]) -> Iterator[Columns]:
        parts = ahead(lambda group: read_group(file, group, names), groups, workers=1)
        return (columns for _, columns in parts)

    return Samples(file.schema_arrow.names, read)


def analyse(plan: Plan, back: int = 0) -> list[Result]:
    """Of each case's newest whole series, or of the one that lies `back` before it."""
    captured = [result for bench in plan.benches for result in _analyse_bench(plan, bench, back)]
    return [*captured, *(() if back else imported_results(plan))]


def failed_keys(plan: Plan, bench: BenchPlan) -> set[str]:
    return {each.case.key for each in _analyse_bench(plan, bench, 0) if each.status == "fail"}


def _analyse_bench(plan: Plan, bench: BenchPlan, back: int) -> Iterator[Result]:
    reducer = Reducer(
        plan.workspace.captures(bench.setup.name), bench.setup, plan.experiment.exclude
    )
    failures = read_unbuilt(plan.workspace.captures(bench.setup.name))
    experiment = plan.experiment
    for image in bench.images:
        workload = image.recipe.workload
        for case in image.cases:
            series = reducer.history.newest_whole(case, experiment, back)
            if not back:
                series = chosen_series(plan, reducer.history.of(case)) or series
            if series is not None:
                result = reducer.judge(plan, image, series, series.rounds_for(experiment))
                if case.key in failures and not back:
                    result = _outdated(result, failures[case.key], reducer.history.of(case))
            elif case.key in failures and not back and not reducer.history.of(case):
                result = unbuilt(case, workload.title, failures[case.key].failure)
            else:
                done = max((len(each.done) for each in reducer.history.of(case)), default=0)
                of = "" if experiment.precision else f" of {experiment.repeats}"
                result = missing(
                    case, workload.title, f"Only {done}{of} rounds have been measured."
                )
            if experiment.too_large == "skip" and result.lacks_memory:
                reasons = [
                    replace(c, status="unchecked") for c in result.checks if c.status == "fail"
                ]
                result = replace(result, status="skipped", checks=tuple(reasons))
            result = replace(result, facts=workload.facts_in_words)
            by_bit = case.operation in workload.per_bit
            yield result.with_payload(image.recipe.payload_bytes, by_bit=by_bit)
    if not back:
        yield from image_results(plan.workspace, bench.setup, bench.foreign)


def _outdated(result: Result, record: Unbuilt, series: Sequence[Series]) -> Result:
    """Old captures must not pass for those of an image that has failed since."""
    if record.started <= max(m.started for each in series for m in each.manifests):
        return result
    detail = f"These captures are of an earlier run. In a later one: {record.failure.detail}"
    checks = (*result.checks, Check("image", "warn", detail))
    return replace(result, checks=checks, status=verdict(checks))
