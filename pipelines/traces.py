"""From a recorded trace to metrics, through the same analysis as a capture."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from joulelab.analysis.accuracy import Accuracy, Tolerance, stated_drift
from joulelab.analysis.checks import Check, fault_checks, verdict
from joulelab.analysis.corrections import Use, calibration_for
from joulelab.analysis.envelope import Envelope
from joulelab.analysis.integral import Integral
from joulelab.analysis.metrics import metrics_of
from joulelab.analysis.model import Repeats
from joulelab.analysis.rules import rule_checks
from joulelab.analysis.tails import PROBED_EDGES, correction_marks, find_lag, probe_marks, settled
from joulelab.analysis.timeline import Timeline
from joulelab.analysis.traced import Span, check_spans, marks_of, measure_span
from joulelab.analysis.trigger import Pulses, Trigger, levels_for
from joulelab.analysis.trust import trust_checks
from joulelab.analysis.uncertainty import Floats, Quantity
from joulelab.analysis.windows import Measured, Timing, calibrate
from joulelab.configs.bench import Marker
from joulelab.errors import InputError
from joulelab.instruments.formats.roles import (
    Roles,
    Samples,
    assign_roles,
    read_marker,
    read_samples,
)
from joulelab.instruments.formats.trace import Channel, Trace
from joulelab.pipelines.trace_request import Request
from joulelab.records import Fault
from joulelab.units import format_quantity

_NO_TIMES: Floats = np.empty(0)


@dataclass(frozen=True)
class TraceResult:
    ops: float
    windows: list[tuple[Span, Measured | Fault]]
    checks: list[Check]
    repeats: Repeats | None  # None if the verdict is fail
    metrics: dict[str, Quantity]


def analyse_trace(
    trace: Trace, request: Request, *, name: str = "trace", envelope: Envelope | None = None
) -> TraceResult:
    """`name` tells this trace's errors from those of others."""
    roles = assign_roles(trace, request.wishes)
    own_marks = [Span(*mark) for mark in trace.marks if not request.spans and not roles.trigger]
    spans = request.spans or own_marks
    check_spans(spans)
    trigger = _trigger(trace, roles.trigger, request.marker) if roles.trigger else None
    rate_hz = roles.time if isinstance(roles.time, float) else None
    timeline = Timeline(str(trace.path), rate_hz, request.max_gap_s)
    integral = _integrate(
        read_samples(trace, roles), timeline, marks_of(spans), trigger, envelope, _edges_of(spans)
    )

    checks = [Check("channels", "pass", roles.describe()), _file_check(trace, timeline, request)]
    time_error_s = timeline.period_s
    if trigger is not None:
        pulses = trigger.pulses(integral.end_s, timeline.period_s)
        spans, time_error_s = _windows_of(trace, pulses, checks), pulses.error_s
    elif own_marks:
        checks.append(Check("markers", "pass", f"{len(spans)} windows, from the file's own marks."))
    if not spans:
        spans = [Span(0.0, integral.end_s)]
        check_spans(spans)
    if request.time_error_s is not None:
        time_error_s = request.time_error_s
    elif trigger is None:
        one = format_quantity(time_error_s, "s")
        detail = f"A window's length is taken as good to one reading, {one}; see --time-error."
        checks.append(Check("time error", "unchecked", detail))

    ops = request.ops or (trace.ops if own_marks else None) or 1
    timing = Timing(name, time_error_s, request.meter.time_base if request.meter else 0.0)
    lengths_s = [span.end_s - span.start_s for span in spans]
    # Pulses of the very same number of samples may all meet the samples at the same phase.
    locked = len(spans) > 1 and max(lengths_s) - min(lengths_s) < timeline.period_s / 2
    if trigger is not None and locked and request.time_error_s is None:
        timing = replace(timing, repeated_s=timeline.period_s)
    stated_v = roles.voltage if isinstance(roles.voltage, float) else None
    outcomes = [
        measure_span(f"{name} {span}", span, ops, integral, stated_v, timing, alone=len(spans) == 1)
        for span in spans
    ]
    valid = {n: each for n, each in enumerate(outcomes) if isinstance(each, Measured)}
    own_spans = [spans[number] for number in valid]
    if valid and (lag := find_lag(own_spans, integral, timeline.period_s)):
        marks_s = np.append(_edges_of(own_spans), correction_marks(own_spans, lag, integral.end_s))
        again = Timeline(str(trace.path), rate_hz, request.max_gap_s)
        exact = _integrate(read_samples(trace, roles), again, np.sort(marks_s))
        corrected, check = settled(own_spans, list(valid.values()), lag, exact)
        checks.append(check)
        for number, window in zip(valid, corrected, strict=True):
            outcomes[number] = window
    outcomes = _with_meter(outcomes, roles, request, name)
    faults = [each for each in outcomes if isinstance(each, Fault)]
    checks += fault_checks(faults, len(spans), ("range", "readings", "signal"))
    windows = list(zip(spans, outcomes, strict=True))
    if verdict(checks) == "fail":
        return TraceResult(ops, windows, checks, None, {})
    repeats = Repeats([each for each in outcomes if isinstance(each, Measured)])
    checks += trust_checks(repeats, request.profile)
    checks += rule_checks(repeats, request.profile, [None])
    return TraceResult(ops, windows, checks, repeats, metrics_of(repeats))


def _trigger(trace: Trace, channel: Channel, marker: Marker) -> Trigger:
    levels = levels_for(read_marker(trace, channel), marker)
    if levels is None:
        cause = (
            "never crosses the threshold"
            if marker.threshold is not None
            else "has not two clear levels; give --trigger CH:THRESHOLD"
        )
        raise InputError(f"{trace.path}: the marker {channel.name!r} {cause}.")
    return Trigger(levels, marker)


def _integrate(
    samples: Iterable[Samples],
    timeline: Timeline,
    marks_s: Floats,
    trigger: Trigger | None = None,
    envelope: Envelope | None = None,
    edges_s: Floats = _NO_TIMES,
) -> Integral:
    """Exact at `marks_s`, at the trigger's edges, and around the first of those or of `edges_s`."""
    integral, unprobed = Integral(), PROBED_EDGES
    chunks = (
        (each.time_s, [c for c in (each.power_w, each.voltage_v, each.marker) if c is not None])
        for each in samples
    )
    for part in timeline.spans(chunks):
        power_w, *others = part.columns
        if trigger is not None:
            edges_s = trigger.feed(part.edges_s[:-1], others.pop())
        if unprobed > 0 and len(edges_s):
            probes_s = probe_marks(edges_s[:unprobed], timeline.period_s)
            marks_s, unprobed = np.sort(np.append(marks_s, probes_s)), unprobed - len(edges_s)
        due_s = marks_s[slice(*np.searchsorted(marks_s, part.edges_s[[0, -1]]))]
        due_s, edges_s = np.sort(np.append(due_s, edges_s)), _NO_TIMES
        integral.add(part.edges_s, power_w, others[0] if others else None, due_s)
        if envelope is not None:
            envelope.add(part.edges_s, power_w)
    return integral


def _edges_of(spans: Sequence[Span]) -> Floats:
    return np.sort([time_s for span in spans for time_s in (span.start_s, span.end_s)])


def _windows_of(trace: Trace, pulses: Pulses, checks: list[Check]) -> list[Span]:
    """A pulse that the trace cuts off has lost operations, so it counts only for want of others."""
    spans = pulses.whole or [span for span in pulses.cut_off if span.start_s > 0]
    if not spans:
        raise InputError(
            f"{trace.path}: the marker has no pulse. Check its channel and --polarity."
        )
    notes = [f"Windows from the marker: {len(spans)}."]
    if pulses.glitches:
        notes.append(
            f"Glitches that were ignored: {pulses.glitches}. If they are real edges, windows are "
            "lost or run together; --glitch sets their length."
        )
    if pulses.cut_off:
        fate = "used as far as it goes, so the energy is too low. Record all of it"
        if pulses.whole:
            fate = "left out. If it was a long one, the mean is too low: record all of it"
        notes.append(f"A pulse is cut off by the trace's start or end, and was {fate}.")
    if len(pulses.cut_off) == 2:
        notes.append("If the marker rests high, give --polarity low.")
    checks.append(Check("markers", "warn" if len(notes) > 1 else "pass", " ".join(notes)))
    return spans


def _with_meter(
    outcomes: list[Measured | Fault], roles: Roles, request: Request, name: str
) -> list[Measured | Fault]:
    meter, valid = request.meter, [each for each in outcomes if isinstance(each, Measured)]
    if meter is None or not valid:
        return outcomes
    sheet, voltage_v = meter.accuracy, valid[0].voltage_v
    if sheet.range and not (meter.voltage_range and meter.current_range):
        raise InputError(
            "The meter's error depends on its ranges, and the trace does not say which were used. "
            "Give `voltage_range` and `current_range` in the meter's config, or use --accuracy."
        )
    full_scale_w = (meter.voltage_range or 0) * (meter.current_range or 0) * meter.range_factor
    from_file = isinstance(roles.voltage, float) and request.wishes.voltage is None
    tolerances = {**request.tolerances, **({"supply voltage": None} if from_file else {})}
    accuracy = Accuracy(
        meter=meter.serial or name,
        range=f"{meter.voltage_range} V {meter.current_range} A",
        reading_share=sheet.reading,
        range_w=sheet.range * full_scale_w + sheet.floor_w(voltage_v, roles.shunt_ohm),
        tolerances=tuple(Tolerance(label, name, share) for label, share in tolerances.items()),
        drift=stated_drift(meter, full_scale_w),
    )

    def metered(window: Measured) -> Measured:
        window = replace(window, accuracy=accuracy, sitting=name)
        if meter.serial is None or not request.calibrations:
            return window
        if request.day is None:
            raise InputError("A calibration is judged at the trace's date; give --date 2026-03-31.")
        ranges = meter.voltage_range, meter.current_range
        use = Use(meter.serial, request.day, *ranges, window.reading_w, window.voltage_v)
        return calibrate(window, calibration_for(use, request.calibrations, meter))

    return [metered(each) if isinstance(each, Measured) else each for each in outcomes]


def _file_check(trace: Trace, timeline: Timeline, request: Request) -> Check:
    flaws = [flaw for flaw in trace.flaws if not (request.spans and "--window" in flaw)]
    if timeline.gaps:
        length_s, start_s = timeline.longest_gap
        flaws.append(
            f"Gaps in time: {timeline.gaps}, the longest {format_quantity(length_s, 's')} from "
            f"{start_s:.9g} s. They count as lost readings; --max-gap sets what a gap is."
        )
    if flaws:
        flaws.append("The result lacks whatever the file does: check it, or export it again.")
    period = format_quantity(timeline.period_s, "s")
    whole = f"{timeline.readings} readings, {period} apart, with no gap."
    return Check("file", "warn" if flaws else "pass", " ".join(flaws) or whole)
