"""What `joulelab analyze` prints."""

import json
from datetime import timedelta

from joulelab.analysis.metrics.registry import METRICS
from joulelab.analysis.results.origins import TraceResult
from joulelab.analysis.signals.span import Span
from joulelab.analysis.uncertainty.propagation import parts_of
from joulelab.analysis.verdicts import conformity, verdict
from joulelab.analysis.windows.measurement import Measurement
from joulelab.records import HowRead
from joulelab.reports.rounding import error_alone, with_interval
from joulelab.units import format_quantity

_METRICS = ("power_w", "energy_per_op_j", "throughput_per_s", "efficiency_per_j")
_CHECK_KEYS = ("name", "code", "status", "detail", "affects")
_SHOWN_WINDOWS = 20


def trace_json(trace: TraceResult) -> str:
    ops, checks, metrics, how = trace.ops, trace.checks, trace.metrics, trace.how
    rows = []
    for span, outcome in trace.windows:
        power_w = outcome.power_w if isinstance(outcome, Measurement) else None
        energy_j = power_w and power_w * (span.end_s - span.start_s)
        rows.append(
            {
                "start_s": span.start_s,
                "end_s": span.end_s,
                "clock_start_s": how.origin_s + span.start_s,
                "clock_end_s": how.origin_s + span.end_s,
                "ops": ops,
                "power_w": power_w,
                "energy_j": energy_j,
                "energy_per_op_j": energy_j and energy_j / ops,
            }
        )
    energy = metrics.get("energy_per_op_j")
    document = {
        "windows": rows,
        **{name: parts_of(metrics.get(name)) for name in _METRICS},
        "checks": [{key: getattr(check, key) for key in _CHECK_KEYS} for check in checks],
        "status": verdict(checks),
        "conforms": conformity(checks),
        "budget": [{"term": line.label, "u": line.u} for line in (energy.budget if energy else ())],
    }
    return json.dumps(document, indent=1, allow_nan=False)


def _by_its_clock(span: Span, how: HowRead) -> str:
    ends_s = (how.origin_s + span.start_s, how.origin_s + span.end_s)
    if how.first_stamp is None:
        return ":".join(f"{time_s:.14g}" for time_s in (round(each, 9) for each in ends_s))
    return "..".join(
        str(timedelta(seconds=round(time_s % 86_400, 3))).removesuffix("000") for time_s in ends_s
    )


def print_trace(trace: TraceResult) -> None:
    from joulelab.reports.console.terminal import print_checks, print_table  # rich is slow to load

    windows, checks, metrics, how = trace.windows, trace.checks, trace.metrics, trace.how
    rows = [
        [
            str(span),
            format_quantity(each.power_w, "W", 6),
            format_quantity(each.energy_per_op_j, "J", 6),
        ]
        if isinstance(each, Measurement)
        else [str(span), "void", ""]
        for span, each in windows[:_SHOWN_WINDOWS]
    ]
    header = ["window (s)", "power", "energy/op", "operations"]
    rows = [[*row, f"{trace.ops:g}"] for row in rows]
    if how.origin_s:
        header.append("by the file's clock")
        rows = [
            [*row, _by_its_clock(span, how)] for row, (span, _) in zip(rows, windows, strict=False)
        ]
    print_table(header, rows, range(1, 4))
    if len(windows) > _SHOWN_WINDOWS:
        print(f"and {len(windows) - _SHOWN_WINDOWS} more, which --json lists")
    if metrics:
        rows = [
            [
                metric.label,
                with_interval(q.value, q.low95, q.high95, metric.unit),
                error_alone(q.u, metric.unit),
                error_alone(q.spec, metric.unit),
            ]
            for metric in METRICS.values()
            if (q := metrics.get(metric.column))
        ]
        print()
        print_table(["", "value, 95 % interval", "u", "spec"], rows, range(1, 4))
        budget = metrics["energy_per_op_j"].budget
        print()
        if budget:
            rows = [[line.label, format_quantity(line.u, "J", 2)] for line in budget]
            print_table(["budget of energy/op", "u"], rows, [1])
        else:
            print("Power and energy have no error bars without --meter or --accuracy.")
    print()
    print_checks(checks)
    print(f"\nVerdict: {verdict(checks)}")
    if conforms := conformity(checks):
        print(f"Conforms to the rule profile: {conforms}")
