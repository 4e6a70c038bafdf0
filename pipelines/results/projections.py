"""An experiment's projections, as results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from joulelab.analysis.results.origins import Derivation
from joulelab.analysis.results.parameters import PARAMETERS
from joulelab.analysis.results.projection import (
    Cost,
    ProjectedCosts,
    cost_of,
    project_both_ways,
    summed,
)
from joulelab.analysis.results.result import Result
from joulelab.analysis.results.selection import chosen
from joulelab.analysis.uncertainty.propagation import Inputs
from joulelab.analysis.verdicts import Check, Status
from joulelab.configs.parsing.toleranced import Toleranced
from joulelab.configs.reporting.projection import Projection, Scenario
from joulelab.configs.reporting.select import Select
from joulelab.groups import grouped
from joulelab.units import DAY_S, format_quantity, format_share

Signed = tuple[Result, int]


def projected_results(projection: Projection, results: Sequence[Result]) -> Iterator[Result]:
    """Yield a projection's rows. Raises ValueError if its cases cannot give them."""
    found = [_selected(results, select) for select in projection.of]
    if projection.sum is None:
        for result in {id(each): each for part in found for each in part}.values():
            if result.status != "skipped":
                yield _row(projection, [(result, 1)], results)
        return
    shared: list[Signed] = []
    for selects, sign in ((projection.plus, 1), (projection.minus, -1)):
        for select in selects:
            if not (cases := _one_each(_selected(results, select))):
                return  # as under --bench, where a part has not been measured
            shared += [(case, sign) for case in cases]
    for workload in dict.fromkeys(result.case.workload for result in found[0]):
        parts = [_one_each([r for r in part if r.case.workload == workload]) for part in found]
        if all(parts):
            yield _row(projection, [*((r, 1) for part in parts for r in part), *shared], results)


def project_results(
    parts: Sequence[Signed], among: Sequence[Result], scenario: Scenario
) -> ProjectedCosts:
    """Return the projection of a signed sum. Its key generation is looked for in `among`."""
    if len({result.case.bench for result, _ in parts}) > 1 and (scenario.clock or scenario.period):
        raise ValueError("a sum over several benches has no one clock or duty cycle")
    needs_messages = len(parts) > 1 or scenario.period or scenario.radio
    for result, _ in parts:
        if needs_messages and result.work_bits and not result.payload_bytes:
            name = f"{result.case.workload} {result.case.operation}"
            raise ValueError(f"{name} is for one bit, and has no `payload` to make a message of")
    keygen = next((r for r in _keygens(parts[0][0], among, scenario) if r.has_numbers), None)

    def costs(inputs: Inputs) -> tuple[Cost, Cost | None]:
        work = summed([cost_of(result, inputs) for result, _ in parts], [s for _, s in parts])
        return work, cost_of(keygen, inputs) if keygen else None

    return project_both_ways(costs, scenario, [r.repeats for r, _ in parts if r.repeats])


def inherited_checks(
    parts: Sequence[Result], among: Sequence[Result], scenario: Scenario
) -> list[Check]:
    """Return the doubts of all that a projection rests on, and the worst outcome of each rule."""
    bases = [*parts, *_keygens(parts[0], among, scenario)[:1]]
    found: dict[str, Check] = {}
    checks = [
        (result, check)
        for result in bases
        for check in result.checks
        if check.is_doubt or check.affects == "conforms"
    ]
    order = ("fail", "warn", "unchecked", "pass")
    for result, check in sorted(checks, key=lambda each: order.index(each[1].status)):
        whose = f"{result.case.workload} {result.case.operation}: " if len(bases) > 1 else ""
        key = f"{check.name} {check.detail if check.is_doubt else ''}"
        found.setdefault(key, replace(check, detail=whose + check.detail))
    return list(found.values())


def basis_of(parts: Sequence[Signed], scenario: Scenario) -> str:
    def named(result: Result) -> str:
        case = result.case
        how = result.origin.citation or f"{result.mark} on {case.bench}"
        if result.cycle_kind == "instructions":  # its time and energy rest on them too
            how += ", instruction counts"
        elif result.cycle_kind == "tsc" and scenario.clock:
            how += ", TSC ticks"
        own = "".join(f" {value}" for value in _own_parameters(result).values())
        return f"{case.workload}/{case.implementation}/{case.operation}{own} ({how})"

    terms = " ".join(f"{'+' if sign > 0 else '−'} {named(result)}" for result, sign in parts)
    return "; ".join(filter(None, (terms.removeprefix("+ "), assumptions_of(scenario))))


def assumptions_of(scenario: Scenario) -> str:
    stated = {key: getattr(scenario, key) for key in Scenario.model_fields}
    return ", ".join(f"{k.replace('_', ' ')} {shown(v)}" for k, v in stated.items() if v)


def shown(stated: Toleranced) -> str:
    error = f" ± {format_share(stated.error / stated.value)}" if stated.error else ""
    for size, name in ((DAY_S, "d"), (3600, "h"), (60, "min")) if stated.unit == "s" else ():
        if stated.value % size == 0:
            return f"{stated.value / size:g} {name}{error}"
    return format_quantity(stated.value, stated.unit, 6) + error


def _selected(results: Sequence[Result], select: Select) -> list[Result]:
    """Published values go into a projection only if it names their source or their paper. A
    skipped operation stays if another of its image ran, or their sum would lack it unseen."""
    found = [
        r for r in chosen(results, select) if r.mark != "published" or select.source or select.bench
    ]
    ran = [_image_of(r) for r in found if r.status != "skipped"]
    return [r for r in found if r.status != "skipped" or _image_of(r) in ran]


def _image_of(result: Result) -> dict[str, object]:
    return {**result.identity, "operation": None}


def _keygens(result: Result, among: Sequence[Result], scenario: Scenario) -> list[Result]:
    if scenario.key_lifetime is None:
        return []
    return [r for r in among if r.case.operation == "keygen" and _image_of(r) == _image_of(result)]


def _one_each(results: list[Result]) -> list[Result]:
    for operation, alike in grouped(results, lambda result: result.case.operation).items():
        if len(alike) > 1:
            a, b = (each.identity for each in alike[:2])
            key = next((key for key in a if a[key] != b.get(key)), "bench")
            raise ValueError(
                f"the sum would count {operation} {len(alike)} times; choose one {key}"
            )
    return results


def _own_parameters(result: Result) -> dict[str, JsonValue]:
    own = result.case.settings.get("parameters")
    return own if isinstance(own, dict) else {}


def _row(projection: Projection, parts: Sequence[Signed], among: Sequence[Result]) -> Result:
    first = parts[0][0]
    kept = ("parameters", *(each.setting for each in PARAMETERS.values()))
    settings = {name: value for name, value in first.case.settings.items() if name in kept}
    changes: dict[str, object] = {"bench": projection.name, "source": "projected"}
    if projection.clock is not None:
        settings["clock_hz"] = round(projection.clock.value)
    if projection.sum is not None:
        own = [result.case for result, _ in parts if result.case.workload == first.case.workload]
        for key in ("target", "implementation"):
            changes[key] = "+".join(dict.fromkeys(getattr(case, key) for case in own))
        changes["operation"] = projection.sum
    row = Result(
        case=first.case.model_validate(
            {**first.case.model_dump(), **changes, "settings": settings}
        ),
        title=first.title,
        status="pass",
        checks=(),
        payload_bytes=first.payload_bytes,
        facts=first.facts,
        origin=Derivation(basis_of(parts, projection), tuple(result for result, _ in parts)),
    )
    bases = [*(result for result, _ in parts), *_keygens(first, among, projection)[:1]]
    for result in bases:
        if not result.has_numbers:
            lack = f"{result.case.workload} {result.case.operation} on {result.case.bench}"
            status: Status = "unchecked" if result.status == "skipped" else "fail"
            check = Check("basis", status, f"There is no value of {lack}.")
            return replace(row, status=result.status, checks=(check,))
    found = project_results(parts, among, projection) if projection.costs else ProjectedCosts()
    checks = [Check("assumed", "pass", note) for note in found.notes]
    checks += inherited_checks([result for result, _ in parts], among, projection)
    if found.overrun:
        checks.append(Check("duty cycle", "warn", "The work takes longer than the period."))
    row = replace(row.with_checks(*checks), metrics=found.metrics, sizes=_sizes(projection, first))
    return row.per_bit(first.work_bits) if first.work_bits and projection.sum is None else row


def _sizes(projection: Projection, result: Result) -> dict[str, int]:
    sizes = {}
    for name, terms in projection.sizes.items():
        for lacking in set(terms.names) - result.sizes.keys():
            raise ValueError(f"{result.case.workload} has no size {lacking!r}")
        sizes[name] = terms.constant + sum(result.sizes[each] for each in terms.names)
    return sizes
