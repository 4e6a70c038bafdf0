"""A case's samples and windows, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from joulelab.analysis.results.origins import Captures, ImportedTraces
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Floats
from joulelab.analysis.windows.capture import WindowOutcome
from joulelab.analysis.windows.measurement import Measurement
from joulelab.errors import InputError
from joulelab.pipelines.imports.traces import open_import
from joulelab.pipelines.plan.plan import Plan
from joulelab.pipelines.results.power_traces import CaptureFolders, WindowSamples
from joulelab.pipelines.store.read import SAMPLES, checked
from joulelab.records import Fault

Chunks = list[tuple[int, Floats, Floats]]  # a recording's number, edges, and the power between


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Every reading behind one case, as the meter gave it: no calibration is applied.

    A bench makes a recording for each window, and an imported file is one recording. Times count
    from the start of their recording.
    """

    source: str
    samples: pd.DataFrame  # recording, time_s, length_s, power_w (NaN if lost), source
    # recording, start_s, end_s, ops, valid, reading_w, fault, capture, source
    windows: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"<Trace of {len(self.samples)} samples, {len(self.windows)} windows ({self.source})>"
        )


def trace_of(plan: Plan, result: Result) -> Trace:
    if isinstance(origin := result.origin, ImportedTraces):
        chunks, windows = _imported(plan, origin)
    else:
        captured = origin.windows if isinstance(origin, Captures) else ()
        chunks, windows = _captured(plan, result.case.bench, captured)
    if not chunks:
        case = result.case
        raise InputError(
            f"{case.workload} {case.operation} has no samples. {result.reason}".strip()
        )
    samples = pd.DataFrame(
        {
            "recording": np.concatenate([np.full(len(w), n, np.int32) for n, _, w in chunks]),
            "time_s": np.concatenate([edges_s[:-1] for _, edges_s, _ in chunks]),
            "length_s": np.concatenate([np.diff(edges_s) for _, edges_s, _ in chunks]),
            "power_w": np.concatenate([power_w for _, _, power_w in chunks], dtype=np.float64),
        },
        copy=False,
    )
    samples["source"] = pd.Categorical.from_codes(
        np.zeros(len(samples), np.int8), pd.Index([result.mark])
    )
    return Trace(result.mark, samples, pd.DataFrame(windows).assign(source=result.mark))


def _captured(
    plan: Plan, bench: str, captured: Sequence[WindowOutcome]
) -> tuple[Chunks, list[dict[str, object]]]:
    chunks: Chunks = []
    windows, folders = [], CaptureFolders(plan)
    for number, each in enumerate(captured):
        manifest, span = each.manifest, (np.nan, np.nan)
        if manifest.meter is not None and each.window.samples:
            path = folders.of(bench, manifest.id) / SAMPLES
            try:
                recording = WindowSamples(checked(path, manifest.checksums[SAMPLES]), each)
                chunks += [(number, *chunk) for chunk in recording.chunks()]
                span = recording.span()[:2]
            except InputError:  # a capture may be excluded because it is damaged
                if not (isinstance(each.outcome, Fault) and each.outcome.check == "excluded"):
                    raise
        windows.append(_window(number, span, each.window.count, each.outcome, manifest.id))
    return chunks, windows


def _imported(plan: Plan, origin: ImportedTraces) -> tuple[Chunks, list[dict[str, object]]]:
    chunks: Chunks = []
    windows = []
    for number, (record, found) in enumerate(origin.traces):
        readings, _ = open_import(
            plan, CaptureFolders(plan).of(record.case.bench, record.id), record
        )
        chunks += [(number, part.edges_s, part.columns[0].copy()) for part in readings.parts()]
        windows += [
            _window(number, (span.start_s, span.end_s), found.ops, outcome, record.id)
            for span, outcome in found.windows
        ]
    return chunks, windows


def _window(
    recording: int,
    span: tuple[float, float],
    ops: float,
    outcome: Measurement | Fault,
    capture: str,
) -> dict[str, object]:
    return {
        "recording": recording,
        "start_s": span[0],
        "end_s": span[1],
        "ops": ops,
        "valid": isinstance(outcome, Measurement),
        "reading_w": outcome.reading_w if isinstance(outcome, Measurement) else np.nan,
        "fault": outcome.detail if isinstance(outcome, Fault) else None,
        "capture": capture,
    }
