"""Projections: what an operation would cost at another clock or power, and over a device's life.

Cycles are taken not to change with the clock, and power not to change with the operation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from joulelab.analysis.metrics.evaluate import both_ways, with_inverses
from joulelab.analysis.metrics.model import MeasurementModel
from joulelab.analysis.metrics.registry import METRICS
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Inputs, Quantity, Uncertain, evaluate
from joulelab.configs.parsing.toleranced import Toleranced
from joulelab.configs.reporting.projection import Scenario

# What a device sends for an operation, and for a new key.
SENT = {"encaps": "ciphertext", "sign": "signature", "keygen": "public_key"}


@dataclass(frozen=True)
class Cost:
    """What one run costs. What is not known is None."""

    cycles: Uncertain | None = None
    time_s: Uncertain | None = None
    energy_j: Uncertain | None = None
    idle_w: Uncertain | None = None
    sent_bytes: int | None = None
    # Those of the above whose uncertainty is unknown, so that no interval may be built on them.
    unknown_errors: frozenset[str] = frozenset()


@dataclass
class ProjectedCosts:
    """The metrics of one projected run, and notes on what was assumed."""

    metrics: dict[str, Quantity] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    overrun: bool = False  # the work does not fit into the period


def uncertain(name: str, stated: Toleranced | None, inputs: Inputs) -> Uncertain | None:
    return stated and stated.value + inputs.within(name, "stated", stated.error or 0.0)


def cost_of(result: Result, inputs: Inputs) -> Cost:
    repeats, bits = result.repeats, result.work_bits or 1
    values = {name: each.value for name, each in result.metrics.items()}
    cycles = result.cycles.get("per_op")
    sent = result.sizes.get(SENT.get(result.case.operation, ""), 0)
    if repeats is None:
        known = (cycles, values.get("time_per_op_s"), values.get("energy_per_op_j"))
        cycles, time_s, energy_j = (each and each * bits for each in known)
        return Cost(cycles, time_s, energy_j, None, sent, frozenset({"cycles", "time", "energy"}))
    time_s = repeats.time_per_op(inputs)
    has_bar = repeats.has_power and result.metrics["power_w"].u is not None
    energy_j, idle_w = values.get("energy_per_op_j"), values.get("idle_power_w")
    return Cost(
        cycles=cycles and time_s * (cycles / values["time_per_op_s"]),
        time_s=time_s,
        energy_j=repeats.energy_per_op(inputs) if has_bar else energy_j and energy_j * bits,
        idle_w=repeats.idle_power(inputs) if has_bar and repeats.idle else idle_w,
        sent_bytes=sent,
        unknown_errors=frozenset(() if has_bar else {"energy"}),
    )


def summed(costs: Sequence[Cost], signs: Sequence[int]) -> Cost:
    def total(part: Callable[[Cost], Uncertain | None]) -> Uncertain | None:
        values: list[Uncertain] = [part(cost) for cost in costs]
        if any(value is None for value in values):
            return None
        return sum(sign * value for sign, value in zip(signs, values, strict=True))

    return Cost(
        cycles=total(lambda cost: cost.cycles),
        time_s=total(lambda cost: cost.time_s),
        energy_j=total(lambda cost: cost.energy_j),
        idle_w=costs[0].idle_w,
        sent_bytes=total(lambda cost: cost.sent_bytes),
        unknown_errors=frozenset().union(*(cost.unknown_errors for cost in costs)),
    )


def project_both_ways(
    costs: Callable[[Inputs], tuple[Cost, Cost | None]],
    scenario: Scenario,
    parts: Sequence[MeasurementModel],
) -> ProjectedCosts:
    """A meter's range error may be an offset or a gain; each metric gets the wider interval."""
    ways = both_ways(parts)[: 1 + any(part.has_power for part in parts)]
    first, *others = (project(*costs(inputs), scenario, inputs) for inputs in ways)
    for other in others:
        for name, quantity in other.metrics.items():
            if (quantity.u or 0.0) > (first.metrics[name].u or 0.0) * (1 + 1e-9):
                first.metrics[name] = quantity
    return first


def project(work: Cost, keygen: Cost | None, scenario: Scenario, inputs: Inputs) -> ProjectedCosts:
    """Return what the work costs in a scenario. Raises ValueError if something is lacking."""
    out = ProjectedCosts()
    work = _moved(work, scenario, inputs)
    unknown_errors = set(work.unknown_errors)

    def put(name: str, number: Uncertain | None, *rests_on: str) -> None:
        if number is not None:
            value: Uncertain = getattr(number, "nominal_value", number)
            has_bar = unknown_errors.isdisjoint(rests_on) and getattr(number, "std_dev", 0.0) > 0
            out.metrics[name] = evaluate(number) if has_bar else Quantity(value)

    power_w = uncertain("power", scenario.power, inputs)
    known = {"time": work.time_s, "energy": work.energy_j, "power": power_w}
    for metric in METRICS.values():
        if metric.formula and all(known.get(name) is not None for name in metric.needs):
            put(metric.column, metric.formula(*map(known.get, metric.needs)), *metric.needs)
    if any(quantity.value <= 0 for quantity in out.metrics.values()):
        raise ValueError("what is taken away costs more than all that is added")
    out.metrics = with_inverses(out.metrics)
    if scenario.clock and not scenario.power:
        out.notes.append("Power changes with the clock, so there is no energy without a power.")

    period = uncertain("period", scenario.period, inputs)
    report = work  # with its share of the keys
    if scenario.key_lifetime is not None:
        if keygen is None:
            raise ValueError("a key lifetime needs the cost of key generation")
        keygen = _moved(keygen, scenario, inputs)
        unknown_errors |= keygen.unknown_errors
        share = period / uncertain("key lifetime", scenario.key_lifetime, inputs)  # type: ignore[operator]
        report = _with_share(work, keygen, share)
    spent_j = report.energy_j
    if (per_byte := uncertain("radio", scenario.radio_j_per_byte, inputs)) is not None:
        if not report.sent_bytes:
            raise ValueError("the radio's energy needs the size of what is sent")
        put("radio_energy_j", per_byte * report.sent_bytes)
        spent_j = spent_j and spent_j + per_byte * report.sent_bytes
        out.notes.append("The radio's time on the air is not in the duty cycle.")

    capacity = uncertain("battery", scenario.capacity, inputs)
    if capacity is not None and scenario.voltage is not None:
        capacity *= uncertain("battery voltage", scenario.voltage, inputs)
    if capacity is not None and spent_j is not None:
        put("work_per_battery", capacity / spent_j, "energy")
        out.notes.append("The battery gives all of its energy, and loses none by itself.")
    if period is None or report.time_s is None:
        return out
    duty = report.time_s / period
    put("duty_cycle", duty, "time")
    out.overrun = out.metrics["duty_cycle"].value > 1
    if spent_j is None or out.overrun:
        return out
    idle_w = work.idle_w
    if scenario.idle_power is not None:
        idle_w = uncertain("idle power", scenario.idle_power, inputs)
    elif idle_w is None:
        out.notes.append("No idle power is given, so mean power and battery life leave it out.")
    mean_w = spent_j / period + (idle_w or 0.0) * (1 - duty)
    put("mean_power_w", mean_w, "energy", "time")
    put("battery_life_s", capacity and capacity / mean_w, "energy", "time")
    return out


def _moved(cost: Cost, scenario: Scenario, inputs: Inputs) -> Cost:
    """To the scenario's clock and power."""
    time_s, energy_j, idle_w, unknown_errors = (
        cost.time_s,
        cost.energy_j,
        cost.idle_w,
        set(cost.unknown_errors),
    )
    if scenario.clock is not None:
        if cost.cycles is None:
            raise ValueError("another clock needs the mean cycles")
        time_s = cost.cycles / uncertain("clock", scenario.clock, inputs)
        energy_j = idle_w = None
        unknown_errors = {"time"} if "cycles" in unknown_errors else set()
    if scenario.power is not None:
        if time_s is None:
            raise ValueError("a power needs a time, or cycles and a clock")
        energy_j, idle_w = time_s * uncertain("power", scenario.power, inputs), None
        unknown_errors = {"time", "energy"} if "time" in unknown_errors else set()
    return Cost(cost.cycles, time_s, energy_j, idle_w, cost.sent_bytes, frozenset(unknown_errors))


def _with_share(work: Cost, keygen: Cost, share: Uncertain) -> Cost:
    def mixed(own: Uncertain | None, keys: Uncertain | None) -> Uncertain | None:
        return None if own is None or keys is None else own + share * keys

    return Cost(
        time_s=mixed(work.time_s, keygen.time_s),
        energy_j=mixed(work.energy_j, keygen.energy_j),
        sent_bytes=mixed(work.sent_bytes or 0, keygen.sent_bytes or 0),
    )
