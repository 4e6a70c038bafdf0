"""The numbers that a figure shows: of single cases, or of a scheme's operations together."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from joulelab.analysis.metrics.combine import total
from joulelab.analysis.metrics.registry import METRICS, Metric
from joulelab.analysis.results.parameters import PARAMETERS
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.groups import grouped
from joulelab.reports.columns import Column
from joulelab.reports.figures.job import Job
from joulelab.reports.figures.measures import Measure, measure_of
from joulelab.reports.labels import scheme_labels, swept_in
from joulelab.reports.summary import quantity_columns

_FAILURES = {"fail": "failed", "missing": "not measured"}
_MAX_NAMED = 4


@dataclass(frozen=True, eq=False)
class Item:
    """A case, or the cases of one scheme that are summed."""

    name: str
    parts: Sequence[Result]

    @property
    def first(self) -> Result:
        return self.parts[0]

    @property
    def operation(self) -> str:
        return " + ".join(part.case.operation for part in self.parts)

    @property
    def status(self) -> str:
        found = {part.status for part in self.parts}
        return next((s for s in ("fail", "missing", "warn") if s in found), self.first.status)

    @property
    def failure(self) -> str:
        if any(part.lacks_memory for part in self.parts):
            return "out of memory"
        return _FAILURES.get(self.status, "")

    @property
    def cells(self) -> dict[str, object]:
        """What its row of the figure's CSV file begins with."""
        first = self.first
        return {
            "label": self.name,
            **first.case.model_dump(include={"bench", "target", "workload", "implementation"}),
            "operation": self.operation,
            "source": first.mark,
            "citation": first.origin.citation,
            "status": self.status,
            **{
                name if name in PARAMETERS else f"parameter_{name}": value
                for name, value in first.parameters.items()
                if value not in (None, "")
            },
        }


@dataclass(frozen=True, eq=False)
class Point:
    item: Item
    column: str
    measure: Measure
    quantity: Quantity | None  # None if it failed

    def cells(self, prefix: str = "") -> dict[str, object]:
        return {
            f"{prefix}column": self.column,
            f"{prefix}quantity": self.measure.label,
            f"{prefix}unit": self.measure.unit,
            **quantity_columns(f"{prefix}value", self.quantity),
        }


def items_of(job: Job, without: str = "") -> list[Item]:
    parameters = [*swept_in(job.report.results), "payload_bytes"]
    named = list(zip(scheme_labels(job.results, parameters, without), job.results, strict=True))
    if not job.spec.sum:
        return [Item(name, [result]) for name, result in named]
    schemes = grouped(
        zip(scheme_labels(job.results, parameters), named, strict=True), lambda each: each[0]
    )
    return [Item(own[0][1][0], [result for _, (_, result) in own]) for own in schemes.values()]


def points_of(job: Job, items: Sequence[Item], name: str, key: str = "show") -> list[Point]:
    """An item that stands and has no such number is left out."""
    column, summed = job.numbers(key, name), job.spec.sum
    if summed and not (_has_total(column) or name == "cycles" or column.unit == "B"):
        raise job.error(key, f"{name!r} has no sum over operations; leave out `sum`")
    points, usual = [], None
    for item in items:
        quantity = None if item.failure else _number(job, item, column)
        if quantity is not None and not math.isfinite(quantity.value):
            quantity = None
        if quantity is not None or item.failure:
            measure = measure_of(name, column, item.first, summed=summed)
            usual = usual or (measure if quantity else None)
            points.append(Point(item, name, measure, quantity))
    # A failed case may not have got as far as to say what its counter counts.
    known = {point.measure for point in points if point.quantity}
    return [
        Point(point.item, name, usual, None)
        if column.is_cycles and usual and point.measure not in known
        else point
        for point in points
    ]


def failure_notes(items: Iterable[Item]) -> list[str]:
    """Return notes that name the failed cases, for a figure that has no rows for them."""
    notes = []
    for failure, own in grouped(filter(lambda i: i.failure, items), lambda i: i.failure).items():
        names = [
            f"{item.name}, {part.case.operation}"
            for item in own
            for part in item.parts
            if part.has_failed
        ]
        notes.append(f"{failure.capitalize()}: {some_of(names)}.")
    return notes


def some_of(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MAX_NAMED
    return "; ".join(distinct[:_MAX_NAMED]) + (f"; and {more} more" if more > 0 else "")


def _number(job: Job, item: Item, column: Column) -> Quantity | None:
    assert column.number is not None
    if not job.spec.sum:
        return column.number(item.first)
    if column.metric and _has_total(column):
        return _total(job, item.parts, column.metric)
    values = [column.number(part) for part in item.parts]
    known = [(each.value, part) for each, part in zip(values, item.parts, strict=True) if each]
    if not known or (len(known) < len(values) and column.scope == "case"):
        return None
    if column.is_cycles:
        return Quantity(sum(value * (part.work_bits or 1) for value, part in known))
    return Quantity(max(value for value, _ in known))  # one operation runs at a time


def _total(job: Job, parts: Sequence[Result], metric: Metric) -> Quantity | None:
    """Return a metric of whole operations together, with error bars if their shared errors are
    known."""

    def each_part(name: str) -> list[Quantity]:
        number = job.numbers("show", f"message-{name.replace('_', '-')}").number
        return [found for part in parts if number and (found := number(part))]

    if metric.formula is None:
        found = _total(job, parts, METRICS[str(metric.inverse_of)])
        return found and found.reciprocal()
    known = each_part(metric.name)
    if len(known) < len(parts) or len(parts) == 1:
        return known[0] if len(known) == len(parts) else None
    repeats = [part.repeats for part in parts if part.repeats]
    if len(repeats) == len(parts) and all(each.u is not None for each in known):
        return total(repeats, metric)
    return Quantity(metric.formula(*(sum(q.value for q in each_part(n)) for n in metric.needs)))


def _has_total(column: Column) -> bool:
    return bool(column.metric and column.metric.is_measured and column.metric.work_exponent)
