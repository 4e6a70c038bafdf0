"""Many results of every kind, made from a few that were captured."""

from dataclasses import replace

from joulelab.analysis.metrics.evaluate import metrics_of
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.analysis.verdicts import Check
from support.invented import result_with


def renamed(result, name, **case):
    return replace(
        result, title=name, case=result.case.model_copy(update={"workload": name, **case})
    )


def scaled(result, name, factor, scatter=0.0, **case):
    """Another scheme, whose operation takes `factor` times as long at the same power."""
    windows = [
        replace(
            window,
            name=f"{name} {window.name}",
            ops=window.ops / factor / (1 + scatter * (index - 1)),
            laps_s=window.laps_s * factor,
        )
        for index, window in enumerate(result.repeats.windows)
    ]
    population = replace(result.repeats.population, draw=name)
    repeats = replace(result.repeats, windows=windows, population=population)
    result = replace(result, cycles={key: n * factor for key, n in result.cycles.items()})
    return renamed(result, name, **case).with_windows(repeats, metrics_of(repeats))


def without_numbers(result, name, status, why):
    check = Check("build", "unchecked" if status == "skipped" else "fail", why)
    return Result(renamed(result, name).case, name, status, (check,))


def told(result, name, source="imported", cycles=None, citation=None, basis=None, **metrics):
    """A row with no windows: another tool's, a published one or a projection."""
    return result_with(
        renamed(result, name, source=source, settings={}).case,
        metrics={key: Quantity(value) for key, value in metrics.items()},
        cycles=cycles or {},
        cycle_kind=cycles and "counted",
        citation=citation,
        basis=basis,
    )
