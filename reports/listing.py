"""The cases as the page lists them: their names, their cells, and the windows behind them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from joulelab.analysis.results import Result
from joulelab.analysis.uncertainty import Quantity
from joulelab.analysis.windows import Measured
from joulelab.groups import grouped
from joulelab.records import Fault, Manifest, Window
from joulelab.reports import labels
from joulelab.reports.answer import by_setting
from joulelab.reports.labels import (
    CYCLE_LABELS,
    LABELS,
    case_label,
    scheme_labels,
)
from joulelab.reports.rounding import error_alone, with_interval
from joulelab.reports.totals import Total
from joulelab.units import DAY_S

FOOTPRINT_LABELS = labels.FOOTPRINT_LABELS | {"code": "Own code"}
_PER_BIT = {
    "energy_per_op_j": "J/bit",
    "net_energy_per_op_j": "J/bit",
    "time_per_op_s": "s/bit",
    "efficiency_per_j": "bit/J",
    "throughput_per_s": "bit/s",
    "work_per_battery": "bit",
}
_LISTED = {
    "energy_per_op_j": "Energy",
    "net_energy_per_op_j": "Net energy",
    "power_w": "Power",
    "time_per_op_s": "Time",
    "battery_life_s": "Battery life",
}


@dataclass(frozen=True)
class Listed:
    anchor: str
    scheme: str
    place: str  # empty if all cases have the same
    result: Result


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # to sort by


@dataclass(frozen=True)
class Row:
    case: Listed
    operation: str
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]  # of the rows' cells
    rows: Sequence[Row]


@dataclass(frozen=True)
class Located:
    """A window, and where its samples are."""

    window: Window
    outcome: Measured | Fault
    capture: str
    index: int  # in the manifest's `windows`
    first_row: int


def listed(results: Sequence[Result]) -> dict[int, Listed]:
    """By the `id` of each result, in their order. The mark and the bench are not in the name."""
    settings = by_setting(results)
    several = len({result.case.implementation for result in results if not result.citation}) > 1
    names = {}
    for setting, own in settings.items():
        implementations = {result.case.implementation for result in own}
        unsaid = len(implementations) == 1 and implementations != {"unknown"}
        alike = [other for other in settings if other.bench == setting.bench]
        place = [
            setting.bench if len(alike) < len(settings) else "",
            setting.target if len({other.target for other in alike}) > 1 else "",
            f"from {setting.origin}" if setting.origin and len(alike) > 1 else "",
        ]
        for label, result in zip(scheme_labels(own), own, strict=True):
            is_needed = unsaid and (several or result.citation)
            extra = case_label(result, "implementation") if is_needed else ""
            where = _joined([result.citation, setting.target] if result.citation else place)
            names[id(result)] = _joined([label, extra]), where
    return {
        id(result): Listed(f"case-{number}", *names[id(result)], result)
        for number, result in enumerate(results, 1)
    }


def _joined(words: Iterable[str]) -> str:
    return ", ".join(filter(None, words))


def count(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def interval(quantity: Quantity | None, unit: str) -> str:
    if quantity is None:
        return ""
    return with_interval(quantity.value, quantity.low95, quantity.high95, unit)


def unit_of(metric: str, result: Result) -> str:
    return (result.work_bits and _PER_BIT.get(metric)) or LABELS[metric][1]


def metric_texts(metric: str, result: Result) -> tuple[str, str, str]:
    """The value with its interval, the standard uncertainty, and the spec bar."""
    quantity, unit, suffix = result.metrics[metric], unit_of(metric, result), ""
    if metric == "duty_cycle":
        quantity, unit = quantity.times(100), "%"
    elif metric == "battery_life_s" and quantity.value >= DAY_S:
        quantity, unit, suffix = quantity.times(1 / DAY_S), "", " days"
    texts = (
        interval(quantity, unit),
        error_alone(quantity.u, unit),
        error_alone(quantity.spec, unit),
    )
    value, u, spec = (text and text.strip() + suffix for text in texts)
    return value, u, spec


def _metric(metric: str, result: Result) -> Cell:
    if metric not in result.metrics or not result.has_numbers:
        return Cell()
    return Cell(metric_texts(metric, result)[0], result.metrics[metric].value)


def _cycles(result: Result) -> Cell:
    cycles = result.cycles if result.has_numbers else {}
    value = cycles.get("per_op", cycles.get("median"))
    if value is None:
        return Cell()
    kind = CYCLE_LABELS.get(result.cycle_kind or "", "cycles") + "/bit" * bool(result.work_bits)
    return Cell(f"{'' if 'per_op' in cycles else 'median '}{count(value)} {kind}", value)


def _footprint(name: str, result: Result) -> Cell:
    return Cell(count(size := result.footprint[name]), size)


def _size(name: str, result: Result) -> Cell:
    return Cell(count(size := result.sizes.get(name)), size)


def _filled(header: Sequence[str], rows: Sequence[Row]) -> Grid:
    """Without the columns that no row has a value in."""
    kept = [index for index in range(len(header)) if any(row.cells[index].text for row in rows)]
    return Grid(
        [header[index] for index in kept],
        [Row(row.case, row.operation, [row.cells[index] for index in kept]) for row in rows],
    )


def _grid(cases: Iterable[Listed], columns: dict[str, Callable[[Result], Cell]]) -> Grid:
    rows = [
        Row(case, case.result.case.operation, [cell(case.result) for cell in columns.values()])
        for case in cases
    ]
    return _filled(list(columns), rows)


def results_grid(cases: Sequence[Listed]) -> Grid:
    columns: dict[str, Callable[[Result], Cell]] = {
        label: partial(_metric, metric) for metric, label in _LISTED.items()
    }
    return _grid(cases, columns | {"Count": _telling_cycles})


def _telling_cycles(result: Result) -> Cell:
    """Cycles add nothing to a row that has a time, unless they are not cycles."""
    timed = "time_per_op_s" in result.metrics and result.cycle_kind != "instructions"
    return Cell() if timed else _cycles(result)


def sizes_grid(cases: Sequence[Listed]) -> Grid:
    sized = [case for case in cases if case.result.has_footprint or case.result.sizes]
    columns: dict[str, Callable[[Result], Cell]] = {"Count": _cycles}
    columns |= {label: partial(_footprint, name) for name, label in FOOTPRINT_LABELS.items()}
    for name in dict.fromkeys(name for case in sized for name in case.result.sizes):
        columns.setdefault(name.replace("_", " ").capitalize(), partial(_size, name))
    return _grid(sized, columns)


def totals_grid(totals: Sequence[Total], cases: dict[int, Listed]) -> Grid:
    rows = []
    for each in totals:
        if all(part.has_numbers for part in each.parts):
            energy, time = each.energy, each.time
            spec = energy.spec if energy else None
            cells = [
                Cell(interval(energy, "J"), energy.value if energy else None),
                Cell(error_alone(spec, "J"), spec),
                Cell(interval(time, "s"), time.value if time else None),
            ]
            rows.append(Row(cases[id(each.parts[0])], each.operations.replace("+", " + "), cells))
    return _filled(["Energy", "Spec", "Time"], rows)


def problems_of(cases: Iterable[Listed]) -> dict[tuple[str, str], list[Listed]]:
    """The cases that have no numbers, by status and reason."""
    lacking = (case for case in cases if not case.result.has_numbers)
    return grouped(lacking, lambda case: (case.result.status, case.result.reason))


def windows_of(result: Result) -> list[Located]:
    """Its own windows, and then the valid idle and blank ones that its values rest on."""
    found = [_located(each.manifest, each.index, each.outcome) for each in result.captured]
    manifests = {manifest.id: manifest for manifest in result.manifests}
    for idle in (*result.repeats.idle, *result.repeats.blanks) if result.repeats else ():
        capture, _, index = idle.name.rpartition("/")
        if capture in manifests:
            found.append(_located(manifests[capture], int(index), idle))
    return found


def _located(manifest: Manifest, index: int, outcome: Measured | Fault) -> Located:
    return Located(manifest.windows[index], outcome, manifest.id, index, manifest.first_row(index))
