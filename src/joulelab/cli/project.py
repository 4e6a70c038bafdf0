"""joulelab project"""

import json
from argparse import Namespace

from pydantic import ValidationError

from joulelab.analysis.checks import Check, verdict
from joulelab.analysis.projection import Cost, Projected, project, uncertain
from joulelab.analysis.uncertainty import Inputs, Quantity, Uncertain, parts_of
from joulelab.configs.options import reading
from joulelab.configs.projection import Scenario
from joulelab.configs.stated import parse_stated
from joulelab.errors import InputError, JoulelabError
from joulelab.pipelines.comparing import select
from joulelab.pipelines.projecting import (
    assumptions_of,
    basis_of,
    inherited_checks,
    project_results,
)
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.labels import LABELS
from joulelab.reports.rounding import with_interval
from joulelab.reports.terminal import print_table
from joulelab.units import DAY_S, parse_bytes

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
        details = error.errors()[0]
        key = details["loc"][0] if details["loc"] else details["ctx"]["key"]
        problem = details["msg"].removeprefix("Value error, ").replace("a `period`", "--period")
        raise InputError(f"--{str(key).replace('_', '-')}: {problem}.") from None


def _of_case(arguments: Namespace, scenario: Scenario) -> tuple[Projected, str, list[Check]]:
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


def _of_numbers(arguments: Namespace, scenario: Scenario) -> tuple[Projected, str, str]:
    inputs = Inputs()

    def number(name: str, *units: str) -> Uncertain | None:
        text = getattr(arguments, name)
        with reading(f"--{name.replace('_', '-')}"):
            return text and uncertain(name, parse_stated(text, *units), inputs)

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


def _line(name: str, quantity: Quantity, work_unit: str) -> list[str]:
    label, unit = LABELS[name]
    label = label.replace("operation", "bit") if work_unit == "bit" else label
    if name == "work_per_battery":
        label = f"{'Bits' if work_unit == 'bit' else 'Operations'} from one battery"
        if quantity.u is None:
            return [label, f"{quantity.value:,.0f}"]
    elif name == "duty_cycle":
        quantity, unit = quantity.times(100), "%"
    elif name == "battery_life_s" and quantity.value > DAY_S:
        days = quantity.times(1 / DAY_S)
        return [label, f"{with_interval(days.value, days.low95, days.high95, '')} days"]
    return [label, with_interval(quantity.value, quantity.low95, quantity.high95, unit)]
