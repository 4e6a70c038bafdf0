"""Results with chosen numbers, for testing figures without a bench."""

import zlib
from dataclasses import fields, replace

import numpy as np

from joulelab.analysis.meter.accuracy import Accuracy
from joulelab.analysis.metrics.evaluate import metrics_of
from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.results.origins import Derivation, Publication, ToolReport
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.analysis.verdicts import Check
from joulelab.analysis.windows.measurement import Measurement, Timing, piece_edges
from joulelab.records import Case
from joulelab.reports.report import PowerTrace

_SIZES = ("stack_bytes", "flash_bytes", "ram_bytes", "code_bytes")
VALUES = {"citation", "basis", *_SIZES, *(field.name for field in fields(Result))}


def result_with(case, *, citation=None, basis=None, **values):
    """A `citation` makes it published, and a `basis` projected."""
    sizes = {name.removesuffix("_bytes"): values.pop(name, None) for name in _SIZES}
    origin = Publication(citation) if citation else Derivation(basis) if basis else ToolReport()
    return replace(Result(case, case.workload, "pass", (), origin, footprint=sizes), **values)


def _case(workload, operation, source, bench="bench", implementation="clean", **settings):
    return Case(
        bench=bench,
        source=source,
        target="board",
        workload=workload,
        implementation=implementation,
        operation=operation,
        settings=settings,
    )


def window(name, duration_s, ops, power_w, **more):
    """On a meter of 2 % + 3 mW, and a clock of 0.5 %."""
    lengths_s = np.diff(piece_edges(duration_s))
    usual = Measurement(
        *(name, float(duration_s), ops, power_w, 3.3, lengths_s, np.full(len(lengths_s), power_w)),
        accuracy=Accuracy(meter="meter", range="", reading_share=0.02, range_w=0.003),
        timing=Timing("clock", 1e-6, 0.005),
        readings=30,
        lost_share=0.0,
        scatter=None,
    )
    return replace(usual, **more)


def metered(workload, operation="sign", time_s=0.01, power_w=0.1, *, source="measured", **more):
    """With `tail`, a run takes a geometrically distributed number of attempts."""
    tail = more.pop("tail", False)
    case = _case(workload, operation, source, **more)
    random = np.random.default_rng(zlib.crc32(case.key.encode()))
    windows = []
    for index in range(3):
        laps_s = time_s * (random.geometric(0.29, 31) * 0.29 if tail else np.ones(31))
        laps_s *= random.normal(1, 0.002, 31)
        windows.append(window(f"{case.key}/{index}", laps_s.sum(), 31, power_w, laps_s=laps_s))
    repeats = MeasurementModel(windows)
    return Result(case, workload, "pass", ()).with_windows(repeats, metrics_of(repeats))


def stated(workload, operation="sign", energy_j=None, time_s=None, *, mark="imported", **more):
    """What a tool or a paper gives. Other keys are those of `Result`, or of the case."""
    said = {key: more.pop(key) for key in list(more) if key in VALUES - {"payload_bytes"}}
    metrics = {
        name: value if isinstance(value, Quantity) else Quantity(value)
        for name, value in (("energy_per_op_j", energy_j), ("time_per_op_s", time_s))
        if value is not None
    }
    case = _case(workload, operation, "imported" if mark == "published" else mark, **more)
    citation = "A paper, Table 1" if mark == "published" else None
    return result_with(case, metrics=metrics, citation=citation, **said)


def failed(result):
    return result.with_checks(Check("self-test", "fail", "The answer is wrong."))


def square_trace(result, points):
    """Two windows at 0.1 W, the second void, with a gap between them and one peak of 0.5 W."""
    time_s = (np.arange(points) + 0.5) * 4 / points
    low_w = np.where((time_s % 2 > 0.25) & (time_s % 2 < 1.75), 0.1, 0.02)
    low_w[abs(time_s - 2) < 0.05] = np.nan
    high_w = low_w + 0.01
    high_w[points // 4] = 0.5
    return PowerTrace(time_s, low_w, high_w, [(0.25, 1.75, True), (2.25, 3.75, False)])
