"""Whether a bench is ready: one check for each thing that a run needs, with its remedy."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from joulelab.analysis.meter.accuracy import Accuracy, data_sheet_accuracy
from joulelab.analysis.meter.corrections import AppliedCalibration, Use, calibration_for
from joulelab.analysis.uncertainty.coverage import half_width
from joulelab.analysis.uncertainty.propagation import Inputs, budget_of
from joulelab.analysis.verdicts import Check, Status
from joulelab.configs.setup import Setup
from joulelab.errors import JoulelabError, MeterError, TargetError, ToolError, ToolFailedError
from joulelab.firmware import conda
from joulelab.firmware.sources import cached_crate
from joulelab.instruments.benches import Wiring, open_meter, open_target, probe_of, wire
from joulelab.instruments.meters.drivers import driver_of
from joulelab.instruments.meters.meter import Demand
from joulelab.instruments.meters.recorder import record
from joulelab.instruments.targets.linux import LinuxMachine
from joulelab.pipelines.locks import hold_bench
from joulelab.pipelines.measure.pilot import check_wiring
from joulelab.pipelines.plan.plan import BenchPlan, Plan
from joulelab.processes import install_hint, run_tool, version_of
from joulelab.records import MeterSetup
from joulelab.units import format_quantity, format_share

Finding = tuple[Status, str]

_CARGO_WITH_INFO = (1, 82)
_UDEV_RULES = "70-joulelab.rules"


def examine(plan: Plan, bench: BenchPlan) -> Iterator[Check]:
    setup = bench.setup
    virtual = setup.bench.simulation is not None
    yield _check("compiler", lambda: _compiler(setup))
    yield _check("sources", lambda: _sources(bench))
    if virtual and (emulation := setup.board.emulator):
        yield _check("emulator", lambda: _tool(emulation.program))
        found = _check("host cc", lambda: _tool("cc"))
        without = f"{found.detail} Without it there are instruction counts, and no cycle model."
        yield found if found.status == "pass" else Check(found.name, "warn", without)
    elif setup.board.flasher == "openocd":
        yield _check("openocd", lambda: _tool("openocd"))
    for tool in driver_of(setup.meter.driver).tools if setup.has_meter else ():
        yield _check(tool, functools.partial(_tool, tool))
    yield _check("permissions", lambda: _permissions(plan, setup))
    meters: list[MeterSetup] = []  # the one that answered, if it did
    with ExitStack() as stack:
        try:
            stack.enter_context(hold_bench(plan.workspace, setup, wait_s=0))
            wiring = stack.enter_context(wire(setup))
        except (JoulelabError, OSError) as error:
            yield Check("devices", "fail", str(error))
        else:
            if setup.board.is_linux:
                yield _check("machine", lambda: _machine(setup))
            else:
                yield _check("port", lambda: _port(setup, wiring))
                yield _check("probe", lambda: _probe(setup))
            yield _check("meter", lambda: _meter(setup, wiring, meters))
    if setup.has_meter:
        yield _check("resolution", lambda: _resolution(setup, plan.profile.meter_error, meters))


def _check(name: str, find: Callable[[], Finding]) -> Check:
    try:
        return Check(name, *find())
    except JoulelabError as error:
        return Check(name, "fail", str(error))


def _tool(name: str) -> Finding:
    return "pass", version_of(name)


def _compiler(setup: Setup) -> Finding:
    board = setup.board
    command = [board.compiler, *board.flags, "-include", "stdlib.h", "-fsyntax-only", "-xc"]
    try:
        run_tool([*command, os.devnull], purpose="find its C library", timeout_s=30)
    except ToolFailedError:
        return "fail", f"{board.compiler} has no C library{install_hint(board.compiler)}."
    return "pass", version_of(board.compiler)


def _sources(bench: BenchPlan) -> Finding:
    recipes = [image.recipe for image in bench.images]
    named = {source for recipe in recipes for source in (recipe.source, recipe.common) if source}
    own = [Path(source.path, source.root) for source in named if source.path]
    for path in (*own, *(path for recipe in recipes for path in recipe.code)):
        if not path.exists():
            return "fail", f"{path} is missing."
    if any(source.git for source in named):
        version_of("git")
    if any(source.cmake is not None for source in named):
        version_of("cmake")
    if any(source.conda for source in named) and conda.installer() is None:
        return "fail", "A source is from conda-forge; install micromamba, or py-rattler with pip."
    sources = {source for source in named if source.crate}
    if not sources:
        return "pass", "All folders are there, and no crate is needed."
    names = ", ".join(sorted(source.label for source in sources))
    if all(cached_crate(source) for source in sources):
        return "pass", f"{names}: in cargo's cache, with the pinned checksum."
    said = version_of("cargo")
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < _CARGO_WITH_INFO:
        return "fail", f"{said} is too old; install 1.82 or later (cargo-web on Debian 12)."
    return "pass", f"{said} will download {names}."


def _permissions(plan: Plan, setup: Setup) -> Finding:
    virtual = setup.bench.port is None and setup.bench.resource is None
    for folder in (plan.workspace.root, plan.workspace.root / "data"):
        if folder.exists() and not os.access(folder, os.W_OK):
            return "fail", f"You cannot write to {folder.resolve()}; use a workspace of your own."
    if virtual or os.geteuid() == 0 or Path("/etc/udev/rules.d", _UDEV_RULES).exists():
        return "pass", "The workspace is writable" + (
            "." if virtual else ", and USB is open to you."
        )
    rules = Path(str(files("joulelab.instruments")), _UDEV_RULES)
    return "warn", (
        f"For a USB meter or probe: sudo cp {rules} /etc/udev/rules.d/ && sudo udevadm control "
        "--reload, join the groups plugdev and dialout, and replug the devices."
    )


def _port(setup: Setup, wiring: Wiring) -> Finding:
    with open_target(setup, wiring) as target:
        if setup.bench.simulation is not None:
            return "pass", "A pseudo-terminal to the emulator."
        try:
            device = target.identify()
        except TargetError as error:
            return "warn", f"{error} This is normal until `joulelab run` has flashed the board."
    clock = format_quantity(device.clock_hz, "Hz")
    return "pass", f"{wiring.port}: {device.board} answers, at {clock} ({device.clock})."


def _probe(setup: Setup) -> Finding:
    if setup.bench.simulation is not None:
        return "pass", "The emulator needs none."
    if setup.board.flasher == "esptool":
        probe_of(setup).reach()
        return "pass", "esptool reaches the chip."
    try:
        probe_of(setup).reach()
    except ToolError as error:
        said = re.findall(r"Error: ?(.+)", str(error))
        cause = f"OpenOCD says: {said[0]}." if said else str(error)
        return "fail", f"{cause} Check the USB cable, the udev rules, `probe` and the chip's power."
    return "pass", "OpenOCD reaches the chip."


def _machine(setup: Setup) -> Finding:
    with closing(LinuxMachine(setup.linux, setup.bench.timeout)) as machine:
        return "pass", machine.reach()


def _meter(setup: Setup, wiring: Wiring, answered: list[MeterSetup]) -> Finding:
    if wiring.resource is None:
        rapl = ", and energy only where RAPL can be read" if setup.board.is_linux else " only"
        return "unchecked", f"The bench has none, so there will be times{rapl}."
    with open_meter(setup, wiring.resource, wiring.clock) as meter:
        found = meter.survey(0)
        assert found is not None
        answered.append(found)
        with record(meter, found, wiring.clock, setup.bench) as readings:
            wiring.clock.sleep_until(wiring.clock.now() + 0.3 + 2 * found.interval_s)
    if readings.fault is not None:
        raise MeterError(readings.fault.detail)
    if readings.overload:
        raise MeterError(
            f"{found.model} is over range on {found.ranges}. Check its wiring and config."
        )
    check_wiring(readings, found)
    volts, amperes = (
        format_quantity(readings.mean_v, "V", 3),
        format_quantity(readings.mean_a, "A", 2),
    )
    return (
        "pass",
        f"{found.model} {found.serial} ({found.firmware}) reads about {amperes} at {volts}.",
    )


def _resolution(setup: Setup, limit: float | None, meters: Sequence[MeterSetup]) -> Finding:
    current_a, voltage_v = setup.bench.expected_current, setup.bench.supply
    if current_a is None:
        return "unchecked", "Give `expected_current` in the bench's config."
    demand = Demand(voltage_v, current_a, current_a)
    range_a, full_scale_w = driver_of(setup.meter.driver).range_for(setup.meter, demand)
    load = f"{format_quantity(current_a, 'A')} on the {format_quantity(range_a, 'A')} range"
    if current_a > setup.meter.over_range * range_a:
        return "fail", f"{load} is over range; choose a wider `current_range`."
    ohms = setup.meter.shunt.resistance if setup.meter.shunt else None
    use = Use("", datetime.now(UTC).date(), None, range_a, voltage_v * current_a, voltage_v)
    accuracy = data_sheet_accuracy(setup.meter, use, full_scale_w, voltage_v, ohms)
    error = accuracy.reading_share + accuracy.range_w / use.power_w
    finding = f"{load} is good to {format_share(error)}"
    if error >= 1:
        return "fail", f"{finding}: this meter cannot tell it from nothing. Use a finer one."
    for meter in meters:
        range_v = round(full_scale_w / range_a / setup.meter.range_factor, 6)
        use = replace(use, serial=meter.serial, voltage_range_v=meter.voltage_range_v and range_v)
        found = calibration_for(use, setup.calibrations, setup.meter)
        if found.corrections or found.check.is_doubt:
            return found.check.status, f"{finding} by its data sheet. {_calibrated(found, use)}"
    if limit is not None and error > limit:
        return "warn", (
            f"{finding}, and the profile asks for {format_share(limit)}. Ratios between cases "
            "are far tighter; for absolute values, calibrate the meter or use a range it fills."
        )
    return "pass", f"{finding}."


def _calibrated(found: AppliedCalibration, use: Use) -> str:
    if not found.replaces_data_sheet:
        return found.check.detail
    accuracy = Accuracy("", "", 0.0, 0.0, corrections=found.corrections, data_sheet_applies=False)
    error = accuracy.error_w(use.power_w, use.voltage_v, Inputs(), {"": 1.0})
    share = half_width(budget_of(error)) / use.power_w
    return f"{found.check.detail} With that it is good to {format_share(share)}, at 95 %."
