"""Yokogawa WT310 and WT310E, through PyVISA."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from joulelab.clock import Clock
from joulelab.configs.bench import Bench, FaultKind, Simulation
from joulelab.configs.library import SHIPPED
from joulelab.configs.meter import MeterConfig
from joulelab.instruments.meters.meter import Attachment, Demand, Driver, Meter, Problem, Simulated
from joulelab.instruments.meters.wt310.ranges import choose_ranges, config_problem, full_scale_w
from joulelab.units import format_quantity

if TYPE_CHECKING:
    from joulelab.instruments.virtual.rail import Rail

# A ranging pass exchanges about 100 bytes an update, and RS-232 should have time to spare.
_BITS_PER_UPDATE = 1.5 * 100 * 10


def _problem(config: MeterConfig, bench: Bench) -> Problem | None:
    by_rs232 = (bench.resource or "").upper().startswith("ASRL")
    if by_rs232 and bench.meter_baud * config.update_interval < _BITS_PER_UPDATE:
        return "meter_baud", (
            f"{bench.meter_baud} baud is too slow for an update every "
            f"{format_quantity(config.update_interval, 's')}; set the meter and this key to 57600, "
            "or lengthen `update_interval`"
        )
    if bench.sync == "marker":
        return "sync", "a WT310 has no marker input; choose host or pattern"
    if config.rate is not None:
        return "rate", "a WT310 has an `update_interval`, not a rate"
    return config_problem(config)


def _range_for(config: MeterConfig, demand: Demand) -> tuple[float, float]:
    ranges = choose_ranges(config, demand)
    return ranges.current_a, full_scale_w(config, ranges)


@contextmanager
def _open(config: MeterConfig, at: Attachment) -> Iterator[Meter]:
    from joulelab.instruments.meters.visa import connect
    from joulelab.instruments.meters.wt310.driver import open_wt310, usb_resource

    bench = at.bench
    name = usb_resource(config.serial) if at.resource.lower() == "usb" else at.resource
    with (
        connect(
            name, library=bench.visa_library, baud=bench.meter_baud, timeout_s=bench.timeout
        ) as line,
        open_wt310(line, config, at.clock, bench.timeout) as meter,
    ):
        yield meter


@contextmanager
def _simulate(
    config: MeterConfig, simulation: Simulation, rail: "Rail", clock: Clock
) -> Iterator[Simulated]:
    from joulelab.instruments.virtual.wt310.meter import SimulatedWt310
    from joulelab.instruments.virtual.wt310.vxi11 import serve_vxi11

    meter = SimulatedWt310(
        rail,
        clock,
        seed=simulation.seed,
        serial=f"SIM{simulation.seed:06d}E",
        gain_error=simulation.meter_gain_error,
    )

    def upset(kind: FaultKind) -> None:
        if kind == "range-jump":
            meter.jump_range()
        elif kind == "late-reading":
            meter.delay_reply(3.5 * config.update_interval)
        elif kind == "blank-reading":
            meter.blank(1)
        elif kind == "dropout":
            meter.delay_reply(3600)

    with serve_vxi11(meter, clock) as resource:
        yield Simulated(resource, upset)


DRIVER = Driver(_open, _problem, SHIPPED / "meters" / "wt310.yaml", _simulate, _range_for)
