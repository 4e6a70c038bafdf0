"""Opening a bench's devices. Code above this cannot tell a virtual bench from a real one."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from pathlib import Path

from joulelab.clock import Clock, WallClock
from joulelab.configs.bench import Simulation
from joulelab.configs.setup import Setup
from joulelab.errors import JoulelabError
from joulelab.instruments.meters.drivers import driver_of
from joulelab.instruments.meters.meter import Attachment, Meter, Simulated
from joulelab.instruments.targets.esptool import Esptool
from joulelab.instruments.targets.link import open_link
from joulelab.instruments.targets.linux import LinuxMachine
from joulelab.instruments.targets.openocd import OpenOcd
from joulelab.instruments.targets.target import Target
from joulelab.instruments.virtual.board import VirtualBoard
from joulelab.instruments.virtual.clock import SkewedClock, VirtualClock
from joulelab.instruments.virtual.emulator import build_plugin
from joulelab.instruments.virtual.rail import DecoupledRail, Rail, SkewedRail


@dataclass(frozen=True)
class Wiring:
    """Where a bench's devices are."""

    clock: Clock
    port: str
    flash: Callable[[Path], None]
    trusted_clock: str
    resource: str | None  # of the meter


class Devices:
    """A bench's open target and meter. Both are new objects after `reopen`."""

    def __init__(self, setup: Setup, wiring: Wiring, connections: ExitStack) -> None:
        self._setup, self._wiring, self._connections = setup, wiring, connections
        self.clock = wiring.clock
        self.have_worked = False  # an image has been seen to run
        self.reopen()

    def reopen(self) -> None:
        setup, wiring = self._setup, self._wiring
        with suppress(JoulelabError):  # a device that has gone cannot be left in good order
            self._connections.close()
        self.target = self._connections.enter_context(open_target(setup, wiring))
        self.meter: Meter | None = None
        if wiring.resource is not None:
            meter = open_meter(setup, wiring.resource, wiring.clock)
            self.meter = self._connections.enter_context(meter)


@contextmanager
def open_bench(setup: Setup, truth_file: Path | None = None) -> Iterator[Devices]:
    """A virtual bench adds the true energy of each window to `truth_file`."""
    with wire(setup, truth_file) as wiring, ExitStack() as connections:
        yield Devices(setup, wiring, connections)


@contextmanager
def wire(setup: Setup, truth_file: Path | None = None) -> Iterator[Wiring]:
    bench, simulation = setup.bench, setup.bench.simulation
    source = setup.board.clock_source
    if setup.board.is_linux:
        with closing(LinuxMachine(setup.linux, bench.timeout)) as machine:
            yield Wiring(WallClock(), machine.port, machine.flash, source, bench.resource)
        return
    if simulation is None:
        assert bench.port is not None
        yield Wiring(WallClock(), bench.port, probe_of(setup).flash, source, bench.resource)
        return
    clock = clock_for(simulation)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        assert setup.board.emulator is not None
        plugin = build_plugin(setup.board.emulator, scratch)
        board = VirtualBoard(setup.board, setup.clock_hz, bench.supply, simulation, clock, plugin)
        stack.enter_context(closing(board))
        meter = stack.enter_context(simulate_meter(setup, board.load, clock))
        board.on_fault, board.truth_file = meter.upset, truth_file
        yield Wiring(clock, board.port, board.flash, board.clock_source, meter.resource)


def clock_for(simulation: Simulation) -> Clock:
    return VirtualClock() if simulation.pacing == "virtual" else WallClock()


def probe_of(setup: Setup) -> OpenOcd | Esptool:
    if setup.board.flasher == "esptool":
        assert setup.bench.port is not None
        return Esptool(setup.bench.port)
    return OpenOcd(setup.board_folder / "openocd.cfg", setup.bench.probe)


@contextmanager
def open_target(setup: Setup, wiring: Wiring) -> Iterator[Target]:
    called = None if setup.bench.port else f"bench {setup.name}"
    with open_link(
        wiring.port, setup.board.baud, wiring.clock, setup.bench.timeout, called
    ) as link:
        shared = setup.board.flasher == "esptool" and setup.bench.simulation is None

        def flash(image: Path) -> None:
            with link.released() if shared else nullcontext():
                wiring.flash(image)

        yield Target(link, flash, wiring.trusted_clock, setup.bench.timeout)


def open_meter(setup: Setup, resource: str, clock: Clock) -> AbstractContextManager[Meter]:
    return driver_of(setup.meter.driver).open(setup.meter, Attachment(resource, clock, setup.bench))


def simulate_meter(setup: Setup, rail: Rail, clock: Clock) -> AbstractContextManager[Simulated]:
    """One seed is one meter, with the same errors each time."""
    simulation, simulate = setup.bench.simulation, driver_of(setup.meter.driver).simulate
    assert simulation is not None and simulate is not None
    if simulation.decoupling:
        rail = DecoupledRail(rail, simulation.decoupling)
    rate = 1 + simulation.meter_clock_error
    skewed = SkewedRail(rail, rate, simulation.meter_delay)
    return simulate(setup.meter, simulation, skewed, SkewedClock(clock, rate))
