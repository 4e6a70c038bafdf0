"""A board's facts, from the board.yaml in its firmware folder."""

from typing import Literal, Self

from pydantic import model_validator

from joulelab.configs.parsing.fields import (
    Amperes,
    Bytes,
    Config,
    Coulombs,
    Hertz,
    Many,
    Name,
    Share,
    key_error,
)

CycleKind = Literal["alu", "multiply", "divide", "load", "store", "branch", "sleep"]


class Emulation(Config):
    program: Name
    machine: Name
    core: Literal["cortex-m4", "cortex-m3", "lx106"] = "cortex-m4"  # chooses the cycle model
    uart: int
    counter_rate: Hertz  # at which the firmware's own counter runs in QEMU's virtual time
    static_current: Amperes
    charge_per_cycle: dict[CycleKind, Coulombs]


class Board(Config):
    title: str
    arch: Name
    compiler: Name
    flags: Many[str] = ()
    link_flags: Many[str] = ()
    clocks: Many[Hertz]
    clock_source: Name = "crystal"  # what the firmware must say that its clock runs from
    clock_tolerance: Share
    baud: int = 115200
    # The linker script gets these as JL_FLASH_BYTES, JL_RAM_BYTES and JL_HEAP_BYTES.
    flash: Bytes | None = None
    ram: Bytes | None = None
    heap: Bytes = 8192
    flasher: Literal["openocd", "esptool", "none"] = "openocd"
    emulator: Emulation | None = None
    # For a chip that QEMU lacks: the board whose HAL and emulator a virtual bench uses in its
    # place, with this board's flags, clocks and memory sizes.
    stand_in: Name | None = None

    @property
    def is_linux(self) -> bool:
        return self.arch == "linux"

    def clock_near(self, hz: float) -> int | None:
        """Return its clock within 0.1 % of `hz`, so that 20 MHz may stand for 19988480 Hz."""
        nearest = min(self.clocks, key=lambda clock: abs(clock - hz))
        return round(nearest) if abs(nearest - hz) <= hz / 1000 else None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key in ("flash", "ram"):
            if getattr(self, key) is None and not self.is_linux:
                raise key_error(key, "this key is required")
        return self
