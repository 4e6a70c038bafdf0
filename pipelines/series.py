"""A series: the captures that measure a case once over, with one firmware."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from joulelab.configs.experiment import Experiment
from joulelab.records import Case, Manifest, SurveyBatch

Family = tuple[int, str, str]


def family_of(case: Case) -> Family:
    """Return what the cases share that can meet the same inputs."""
    return int(str(case.settings.get("seed", 0))), case.workload, case.operation


@dataclass(frozen=True)
class Series:
    name: str
    case: Case
    manifests: tuple[Manifest, ...]

    @property
    def firmware(self) -> str:
        return self.manifests[0].firmware.sha256

    @property
    def draw(self) -> int:
        return self.manifests[0].draws.get(self.case.key, 0)

    @property
    def surveyed_s(self) -> float:
        """The highest cap under which its survey has come to an end."""
        return max(manifest.surveyed_s.get(self.case.key, 0.0) for manifest in self.manifests)

    def survey(self, cap_s: float = math.inf) -> dict[str, list[SurveyBatch]]:
        """Return its batches by capture, without those that a higher cap added later."""
        batches, key = {}, self.case.key
        for manifest in self.manifests if cap_s else ():
            batches[manifest.id] = [batch for batch in manifest.survey if batch.case == key]
            if manifest.surveyed_s.get(key, 0.0) >= cap_s:
                break
        return batches

    @property
    def done(self) -> set[int]:
        """The rounds that have a window, valid or void."""
        return {
            window.round
            for manifest in self.manifests
            for window in manifest.windows
            if window.case == self.case.key and window.round is not None
        }

    @property
    def failed(self) -> bool:
        return any(self.case.key in manifest.failures for manifest in self.manifests)

    @property
    def planned(self) -> int:
        return max(manifest.rounds[self.case.key] for manifest in self.manifests)

    @property
    def decided(self) -> bool:
        return any(manifest.kind == "decision" for manifest in self.manifests)

    def rounds_for(self, experiment: Experiment) -> int:
        """How many of its rounds an experiment uses, as far as that is known yet."""
        return experiment.repeats if experiment.precision is None else self.planned

    def is_whole(self, rounds: int) -> bool:
        awaits_decision = "precision" in self.case.settings and not self.decided
        return self.failed or (self.done >= set(range(rounds)) and not awaits_decision)


class History:
    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self._captures: dict[str, dict[tuple[str, str], list[Manifest]]] = defaultdict(dict)
        self._families: dict[Family, dict[str, Case]] = defaultdict(dict)
        for manifest in manifests:
            for key, name in manifest.series.items():
                self._families[family_of(manifest.cases[key])][key] = manifest.cases[key]
                self._captures[key].setdefault((name, manifest.firmware.sha256), []).append(
                    manifest
                )

    def of(self, case: Case) -> list[Series]:
        """Newest first."""
        found = sorted(self._captures[case.key].items(), reverse=True, key=lambda item: item[0])
        return [Series(name, case, tuple(manifests)) for (name, _), manifests in found]

    def of_family(self, family: Family) -> list[Series]:
        """Newest first."""
        found = [series for case in self._families[family].values() for series in self.of(case)]
        return sorted(found, key=lambda series: series.name, reverse=True)

    def newest_whole(self, case: Case, experiment: Experiment, back: int = 0) -> Series | None:
        whole = [each for each in self.of(case) if each.is_whole(each.rounds_for(experiment))]
        return whole[back] if back < len(whole) else None

    @property
    def last_name(self) -> str:
        return max((name for each in self._captures.values() for name, _ in each), default="")
