"""joulelab project"""

import json
from argparse import Namespace

from pydantic import ValidationError

from joulelab.analysis.metrics.registry import BY_COLUMN
from joulelab.analysis.results.projection import Cost, ProjectedCosts, project, uncertain
from joulelab.analysis.uncertainty.propagation import Inputs, Quantity, Uncertain, parts_of
from joulelab.analysis.verdicts import Check, verdict
from joulelab.configs.parsing.fields import first_problem
from joulelab.configs.parsing.options import reading
from joulelab.configs.parsing.toleranced import parse_toleranced
from joulelab.configs.reporting.projection import Scenario
from joulelab.errors import InputError, JoulelabError
from joulelab.pipelines.results.compare import select
from joulelab.pipelines.results.projections import (
    assumptions_of,
    basis_of,
    inherited_checks,
    project_results,
)
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.console.terminal import print_table
from joulelab.reports.rounding import in_units_to_read, with_interval
from joulelab.units import parse_bytes

_TYPED = ("cycles", "time", "energy", "efficiency", "keygen_cycles", "bytes", "key_bytes")


def main(arguments: Namespace) -> int:
    scenario = _scenario(arguments)
    try:
        if arguments.case:
            (found, basis, checks), unit = _of_case(arguments, scenario), "op"
        else:
            (found, basis, unit), checks = _of_numbers(arguments, scenario), []
    except ValueError as error:
        raise InputError(f"Cannot project: {error}.") from None
    if not found.metrics:
        raise InputError("Cycles give nothing without a --clock.")
    for key, metric in (("battery", "work_per_battery"), ("period", "duty_cycle")):
        if getattr(scenario, key) and metric not in found.metrics:
            lack = "an energy; give --power" if key == "battery" else "a time; give --time"
            raise InputError(f"--{key} needs {lack}.")
    if found.overrun:
        found.notes.append("The work takes longer than the period, so the device cannot keep up.")
    found.notes.extend(f"Warning, {each.name}: {each.detail}" for each in checks if each.is_doubt)
    if arguments.json:
        values = {name: parts_of(quantity) for name, quantity in found.metrics.items()}
        head = {"source": "projected", "basis": basis, "work_unit": unit}
        head["status"] = "warn" if found.overrun else verdict(checks)
        print(json.dumps({**head, **values, "notes": found.notes}, indent=1))
        return 0
    print(f"PROJECTED from {basis}")
    rows = [_line(name, quantity, unit) for name, quantity in found.metrics.items()]
    print_table(["quantity", "value"], rows, [1])
    has_bars = any(quantity.u for quantity in found.metrics.values())
    bars = "± is the 95 % interval. A value that was given without an error counts as exact."
    print("", *([bars] if has_bars else []), *found.notes, sep="\n")
    return 0


def _scenario(arguments: Namespace) -> Scenario:
    try:
        return Scenario.model_validate({k: getattr(arguments, k) for k in Scenario.model_fields})
    except ValidationError as error:
        key, problem = first_problem(error)
        problem = problem.replace("a `period`", "--period")
        raise InputError(f"--{key[0].replace('_', '-')}: {problem}.") from None


def _of_case(arguments: Namespace, scenario: Scenario) -> tuple[ProjectedCosts, str, list[Check]]:
    for name in _TYPED:
        if getattr(arguments, name) is not None:
            raise InputError(f"Give a CASE or --{name.replace('_', '-')}, not both.")
    run = arguments.experiment + (f"@{arguments.bench}" if arguments.bench else "")
    side = select(Workspace(), arguments.case, run, published=True)
    if not side.summed:
        case = side.results[0].case
        raise InputError(f"Name the operation too, as in {case.workload}/{case.operation}.")
    for result in side.results:
        if not result.has_numbers:
            raise JoulelabError(f"{arguments.case} has no value. {result.reason}")
    parts = [(result, 1) for result in side.results]
    checks = inherited_checks(side.results, side.among, scenario)
    return project_results(parts, side.among, scenario), basis_of(parts, scenario), checks


def _of_numbers(arguments: Namespace, scenario: Scenario) -> tuple[ProjectedCosts, str, str]:
    inputs = Inputs()

    def number(name: str, *units: str) -> Uncertain | None:
        text = getattr(arguments, name)
        with reading(f"--{name.replace('_', '-')}"):
            return text and uncertain(name, parse_toleranced(text, *units), inputs)

    def size(name: str) -> int | None:
        with reading(f"--{name.replace('_', '-')}"):
            return parse_bytes(text) if (text := getattr(arguments, name)) else None

    for pair in (("cycles", "time"), ("energy", "efficiency", "power")):
        if len(given := [f"--{name}" for name in pair if getattr(arguments, name)]) > 1:
            raise InputError(f"Give {' or '.join(given)}, not both.")
    if not any(getattr(arguments, name) for name in _TYPED[:4]):
        raise InputError("Give a CASE, or --cycles, --time, --energy or --efficiency.")
    if (arguments.keygen_cycles or arguments.key_bytes) and not scenario.key_lifetime:
        raise InputError("--keygen-cycles and --key-bytes go with --key-lifetime.")
    if scenario.clock and (arguments.energy or arguments.efficiency):
        raise InputError("An energy holds at one clock only; give --power with --clock.")
    efficiency = number("efficiency", "/J", "bit/J", "op/J")
    energy_j = 1 / efficiency if efficiency else number("energy", "J")
    work = Cost(number("cycles", ""), number("time", "s"), energy_j, sent_bytes=size("bytes"))
    keygen = None
    if arguments.keygen_cycles:
        if not scenario.clock:
            raise InputError("--keygen-cycles needs --cycles and --clock.")
        keygen = Cost(number("keygen_cycles", ""), sent_bytes=size("key_bytes"))
    typed = [f"{n.replace('_', ' ')} {text}" for n in _TYPED if (text := getattr(arguments, n))]
    basis = ", ".join(filter(None, (*typed, assumptions_of(scenario))))
    unit = "bit" if "bit" in (arguments.efficiency or "").lower() else "op"
    return project(work, keygen, scenario, inputs), basis, unit


def _line(column: str, quantity: Quantity, work_unit: str) -> list[str]:
    label = BY_COLUMN[column].label
    label = label.replace("operation", "bit") if work_unit == "bit" else label
    if column == "work_per_battery":
        label = f"{'Bits' if work_unit == 'bit' else 'Operations'} from one battery"
        if quantity.u is None:
            return [label, f"{quantity.value:,.0f}"]
    shown, unit, suffix = in_units_to_read(column, quantity, BY_COLUMN[column].unit)
    return [label, with_interval(shown.value, shown.low95, shown.high95, unit) + suffix]
