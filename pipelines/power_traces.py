"""The samples behind a result, thinned for drawing. They are as read, before any calibration."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from joulelab.analysis.captured import Captured
from joulelab.analysis.envelope import Outline
from joulelab.analysis.results import Result
from joulelab.analysis.sync import update_ends
from joulelab.analysis.uncertainty import Floats
from joulelab.analysis.windows import Measured
from joulelab.pipelines.plan import Plan
from joulelab.pipelines.samples import groups_of, read_group
from joulelab.pipelines.store import SAMPLES, read_captures, read_imports
from joulelab.reports.report import PowerTrace

_PAUSE = 0.03  # left empty between two windows' samples, as a share of their usual length

Windows = list[tuple[float, float, bool]]


def trace_reader(plan: Plan) -> Callable[[Result, int], PowerTrace | None]:
    """The stretches of a trace are equally long, and `time_s` holds their middles.

    The analysis that gave the results has just compared each file with its checksum.
    """
    return partial(_trace_of, CaptureFolders(plan))


class Stretches:
    """The least and the greatest reading that touches each of so many equal stretches of time."""

    def __init__(self, end_s: float, count: int) -> None:
        self._edges_s = np.linspace(0.0, end_s, count + 1)
        self._low_w, self._high_w = np.full(count, np.nan), np.full(count, np.nan)

    def add(self, edges_s: Floats, low_w: Floats, high_w: Floats) -> None:
        """Reading i lasts from edge i to edge i + 1. One that is NaN is missing."""
        first = max(int(np.searchsorted(self._edges_s, edges_s[0], "right")) - 1, 0)
        last = min(int(np.searchsorted(self._edges_s, edges_s[-1])), len(self._low_w))
        if first >= last:
            return
        cuts_s, final = self._edges_s[first : last + 1], len(low_w) - 1
        starts = np.clip(np.searchsorted(edges_s, cuts_s[:-1], "right") - 1, 0, final)
        ends = np.clip(np.searchsorted(edges_s, cuts_s[1:]) - 1, 0, final)
        for kept, new, keep in ((self._low_w, low_w, np.fmin), (self._high_w, high_w, np.fmax)):
            # `reduceat` stops short of the reading that reaches into the next stretch.
            kept[first:last] = keep(kept[first:last], keep(keep.reduceat(new, starts), new[ends]))

    def trace(self, windows: Windows) -> PowerTrace:
        middles_s = (self._edges_s[:-1] + self._edges_s[1:]) / 2
        return PowerTrace(middles_s, self._low_w, self._high_w, windows)


class WindowSamples:
    """One window's samples. Time counts from the start of the first."""

    def __init__(self, path: Path, captured: Captured) -> None:
        meter = captured.manifest.meter
        assert meter is not None
        self._path, self._captured, self._meter = path, captured, meter
        self._slow: tuple[Floats, Floats] | None = None
        self._origin_s = 0.0
        self.length_s = captured.window.samples * meter.interval_s
        if meter.kind != "stream":
            self._read_slow()

    def chunks(self) -> Iterator[tuple[Floats, Floats]]:
        """Edges, and the power between them."""
        if self._slow is not None:
            yield self._slow
            return
        done = 0
        for _, power_w in self._groups():
            edges_s = np.arange(done, done + len(power_w) + 1, dtype=np.float64)
            edges_s *= self._meter.interval_s
            yield edges_s, power_w
            done += len(power_w)

    def span(self) -> tuple[float, float, bool]:
        """A void window may have no known place, so it takes in all its samples."""
        outcome, placement = self._captured.outcome, self._captured.placement
        if not isinstance(outcome, Measured) or outcome.sync is None or placement is None:
            return 0.0, self.length_s, False
        start_s = outcome.sync.start_s
        if start_s is None:
            start_s = placement.start_s - self._origin_s
        return max(start_s, 0.0), min(start_s + outcome.duration_s, self.length_s), True

    def _read_slow(self) -> None:
        """A reading stands for the time before it, for an interval at most: the rest is a gap."""
        times, powers = zip(*self._groups(), strict=True)
        ends_s, interval_s = np.concatenate(times), self._meter.interval_s
        if self._meter.kind == "updates":
            ends_s = update_ends(ends_s, interval_s)
        ends_s = np.maximum.accumulate(ends_s)
        steps_s = np.diff(ends_s)
        usual_s = min(float(np.median(steps_s)), interval_s) if len(steps_s) else 0.0
        self._origin_s = float(ends_s[0]) - (usual_s or interval_s)
        edges_s = np.append(0.0, ends_s - self._origin_s)
        gaps = np.flatnonzero(np.diff(edges_s) > 1.5 * interval_s)
        self.length_s = float(edges_s[-1])
        self._slow = (
            np.insert(edges_s, gaps + 1, edges_s[gaps + 1] - interval_s),
            np.insert(np.concatenate(powers), gaps, np.nan),
        )

    def _groups(self) -> Iterator[tuple[Floats, Floats]]:
        """Times of arrival, if there are any, and power."""
        manifest = self._captured.manifest
        with pq.ParquetFile(self._path) as file:
            has = file.schema_arrow.names
            wanted = ["power_w"] if "power_w" in has else ["current_a", "voltage_v"]
            names = [name for name in (*wanted, "time_s") if name in has]
            for group in groups_of(file, manifest, self._captured.index):
                read = read_group(file, group, names)
                power_w = read.get("power_w")
                if power_w is None:
                    volts = read.get("voltage_v", manifest.conditions.supply_v)
                    power_w = read["current_a"] * volts
                if (over := np.isinf(power_w)).any():
                    power_w = np.where(over, np.nan, power_w)
                yield read.get("time_s", np.empty(0)), power_w


class CaptureFolders:
    """Where each capture or import lies, even if someone has renamed its folder."""

    def __init__(self, plan: Plan) -> None:
        self._workspace = plan.workspace
        self._by_id: dict[str, Path] = {}

    def of(self, bench: str, capture: str) -> Path:
        root = self._workspace.captures(bench)
        if (root / capture).is_dir():
            return root / capture
        if capture not in self._by_id:
            for found in (read_captures(root), read_imports(root)):
                self._by_id |= {record.id: folder for folder, record in found.items()}
        return self._by_id[capture]


def _trace_of(folders: CaptureFolders, result: Result, points: int) -> PowerTrace | None:
    if result.imports:
        return _end_to_end(result.imports, points)
    recordings = [
        WindowSamples(folders.of(result.case.bench, each.manifest.id) / SAMPLES, each)
        for each in result.captured
        if each.manifest.meter is not None and each.window.samples
        if isinstance(each.outcome, Measured) or each.outcome.check != "excluded"
    ]
    return _one_after_another(recordings, points) if recordings else None


def _end_to_end(outlines: Sequence[Outline], points: int) -> PowerTrace:
    lengths_s = [each.envelope.end_s for each in outlines]
    pause_s = _PAUSE * float(np.median(lengths_s))
    stretches = Stretches(sum(lengths_s) + pause_s * (len(lengths_s) - 1), points)
    windows, offset_s = [], 0.0
    for outline in outlines:
        envelope = outline.envelope
        edges_s = np.append(envelope.starts_s, envelope.end_s) + offset_s
        stretches.add(edges_s, envelope.lows_w, envelope.highs_w)
        windows += [
            (offset_s + s.start_s, offset_s + s.end_s, isinstance(w, Measured))
            for s, w in outline.windows
        ]
        offset_s += envelope.end_s + pause_s
    return stretches.trace(windows)


def _one_after_another(recordings: list[WindowSamples], points: int) -> PowerTrace:
    lengths_s = [each.length_s for each in recordings]
    pause_s = _PAUSE * float(np.median(lengths_s))
    stretches = Stretches(sum(lengths_s) + pause_s * (len(lengths_s) - 1), points)
    windows, offset_s = [], 0.0
    for recording in recordings:
        for edges_s, power_w in recording.chunks():
            stretches.add(edges_s + offset_s, power_w, power_w)
        start_s, end_s, valid = recording.span()
        windows.append((offset_s + start_s, offset_s + end_s, valid))
        offset_s += recording.length_s + pause_s
    return stretches.trace(windows)
