"""A bench's stored windows, reduced and judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from joulelab.analysis.captured import Captured, reduce_window
from joulelab.analysis.checks import Check
from joulelab.analysis.metered import Columns, Samples
from joulelab.analysis.results import Evidence, Result, judge
from joulelab.configs.experiment import Choice
from joulelab.configs.library import Snapshot
from joulelab.configs.setup import Setup
from joulelab.pipelines.choices import reason_for
from joulelab.pipelines.draws import draw_name
from joulelab.pipelines.meter_then import setup_then
from joulelab.pipelines.plan import Image, Plan
from joulelab.pipelines.samples import groups_of, read_group
from joulelab.pipelines.series import History, Series
from joulelab.pipelines.store import SAMPLES, checked, read_captures
from joulelab.records import Fault, Manifest
from joulelab.threads import ahead


class Reducer:
    """The windows of one bench's captures, each reduced once."""

    def __init__(self, folder: Path, setup: Setup, exclude: Sequence[Choice] = ()) -> None:
        captures = read_captures(folder)
        self.manifests = list(captures.values())
        self.history = History(self.manifests)
        self._library = Snapshot(folder.parent.parent)
        metered = [each for each in self.manifests if each.meter is not None]
        self._newest_meter = max(metered, key=lambda m: m.started).meter if metered else None
        self._meter_checks: dict[str, Check | None] = {}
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
        result = judge(case, title, evidence, population, plan.profile, experiment.precision)
        checks = (self._meter_checks.get(each.manifest.id) for each in evidence.windows)
        return result.with_checks(*dict.fromkeys(filter(None, checks)))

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
            setup, check = setup_then(manifest, self._setup, self._library, self._newest_meter)
            self._meter_checks[manifest.id] = check
            with pq.ParquetFile(path) as file:
                self._reduced[manifest.id] = [
                    reduce_window(manifest, index, _samples(file, manifest, index), setup)
                    for index in range(len(manifest.windows))
                ]
        return self._reduced[manifest.id]


def _samples(file: pq.ParquetFile, manifest: Manifest, index: int) -> Samples:
    groups = groups_of(file, manifest, index)

    def read(names: Sequence[str]) -> Iterator[Columns]:
        parts = ahead(lambda group: read_group(file, group, names), groups, workers=1)
        return (columns for _, columns in parts)

    return Samples(file.schema_arrow.names, read)
