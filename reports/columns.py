"""What a figure or a table can show of a result, by the names that configs use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from joulelab.analysis.metrics import SHORT_NAMES, WORK_EXPONENTS
from joulelab.analysis.parameters import PARAMETERS, column_name, shown
from joulelab.analysis.results import QUANTILES, Result
from joulelab.analysis.uncertainty import Quantity
from joulelab.reports.labels import (
    FOOTPRINT_LABELS,
    LABELS,
    size_names,
)

_METRICS = {
    **SHORT_NAMES,
    "duty-cycle": "duty_cycle",
    "mean-power": "mean_power_w",
    "radio-energy": "radio_energy_j",
    "battery-life": "battery_life_s",
    "work-per-battery": "work_per_battery",
}
_QUANTILE_LABELS = ("Least", "Lower quartile", "Median", "Upper quartile", "Most")
_HEADINGS = {"np_hard": "NP-hard", "rom_proof": "ROM proof", "qrom_proof": "QROM proof"}
_FACTS = ("family", "level", "standing")


@dataclass(frozen=True)
class Column:
    """`number` or `text` is None, as the column holds text or numbers; a parameter has both."""

    label: str
    unit: str = ""  # SI, or B; a number without one is a count or a share
    number: Callable[[Result], Quantity | None] | None = None
    text: Callable[[Result], str] | None = None
    per_work: bool = False  # for one operation, or for one bit where `Result.work_bits` is set
    is_cycles: bool = False  # so `Result.cycle_kind` says what it counts
    is_share: bool = False  # of one
    # What it is a property of. A scheme's keys are as long on any bench, and an image's flash is
    # that of all its operations.
    scope: Literal["case", "image", "scheme"] = "case"


def columns_of(results: Sequence[Result]) -> dict[str, Column]:
    """Sizes, facts and parameters depend on the workloads."""
    found = {
        "scheme": Column("Scheme", text=lambda result: result.title),
        **{
            key: Column(key.capitalize(), text=partial(_of_case, key))
            for key in ("bench", "target", "workload", "implementation", "operation")
        },
        "experiment": Column("Experiment", text=lambda result: result.experiment or ""),
        "source": Column("Source", text=lambda result: result.citation or result.mark),
        "status": Column("Status", text=lambda result: result.status),
        "conforms": Column("Conforms", text=lambda result: result.conforms or ""),
        "runs": Column("Runs", number=lambda result: _exact(result.runs)),
        "cycles": Column(
            "Cycles", number=partial(_cycles, "per_op"), per_work=True, is_cycles=True
        ),
        "time-deviation": Column(
            "Standard deviation", "s", partial(_time, "deviation"), per_work=True
        ),
        "memory": Column("Peak RAM", "B", _memory),
        "hash-share": Column("Share of hashing", number=_hash_share, is_share=True),
    }
    for name, metric in _METRICS.items():
        label, unit = LABELS[metric]
        per_work = metric in WORK_EXPONENTS
        found[name] = Column(
            label, unit, partial(_metric, metric), per_work=per_work, is_share=name == "duty-cycle"
        )
        if per_work and name in SHORT_NAMES:
            whole = partial(_per_message, metric)
            text = label.replace("operation", "message") if "per" in label else f"{label}, messages"
            found[f"message-{name}"] = Column(text, unit, whole)
    for name, label in zip(QUANTILES, _QUANTILE_LABELS, strict=True):
        cycles, time = partial(_cycles, name), partial(_time, name)
        found[f"cycles-{name}"] = Column(label, number=cycles, per_work=True, is_cycles=True)
        found[f"time-{name}"] = Column(label, "s", time, per_work=True)
    for name, label in FOOTPRINT_LABELS.items():
        own = name in ("stack", "heap")
        found[name] = Column(
            label, "B", partial(_footprint, name), scope="case" if own else "image"
        )
    for name in size_names(results):
        size = Column(_words(name), "B", partial(_size, name), scope="scheme")
        found.setdefault(name.replace("_", "-"), size)
    for name in dict.fromkeys([*_FACTS, *(n for each in results for n in each.facts)]):
        fact = Column(_words(name), text=partial(_fact, name), scope="scheme")
        found.setdefault(name.replace("_", "-"), fact)
    for name in dict.fromkeys([*PARAMETERS, *(n for each in results for n in each.parameters)]):
        heading = column_name(name)
        unit = {"clock_hz": "Hz", "payload_bytes": "B"}.get(name, "")
        found[heading] = Column(
            _words(heading), unit, partial(_parameter, name), partial(_parameter_text, name)
        )
    return found


def _words(name: str) -> str:
    return _HEADINGS.get(name) or name.replace("_", " ").capitalize()


def _exact(value: float | None) -> Quantity | None:
    return None if value is None else Quantity(value)


def _of_case(key: str, result: Result) -> str:
    return str(getattr(result.case, key))


def _metric(name: str, result: Result) -> Quantity | None:
    return result.metrics.get(name)


def _per_message(name: str, result: Result) -> Quantity | None:
    quantity = result.metrics.get(name)
    return quantity and quantity.times(float(result.work_bits or 1) ** -WORK_EXPONENTS[name])


def _cycles(name: str, result: Result) -> Quantity | None:
    return _exact(result.cycles.get(name))


def _time(name: str, result: Result) -> Quantity | None:
    return _exact(result.single_times_s.get(name))


def _footprint(name: str, result: Result) -> Quantity | None:
    return _exact(result.footprint[name])


def _memory(result: Result) -> Quantity | None:
    """What one operation takes beyond its inputs and outputs."""
    stack, heap = result.footprint["stack"], result.footprint["heap"]
    return None if stack is None else Quantity(stack + (heap or 0))


def _hash_share(result: Result) -> Quantity | None:
    return _exact(result.reported.hash_share) if result.reported else None


def _size(name: str, result: Result) -> Quantity | None:
    return _exact(result.sizes.get(name))


def _fact(name: str, result: Result) -> str:
    return result.facts.get(name, "")


def _parameter(name: str, result: Result) -> Quantity | None:
    try:
        return Quantity(float(str(result.parameters.get(name))))
    except ValueError:
        return None


def _parameter_text(name: str, result: Result) -> str:
    return shown(name, result.parameters.get(name))
