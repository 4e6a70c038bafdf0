"""Running an image that takes no commands, and prints its results between pqm4's marks."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from joulelab.clock import WallClock
from joulelab.errors import InputError
from joulelab.instruments.formats.benchmarks.pqm4_serial import is_end, is_failure, is_start, plain
from joulelab.instruments.targets.link import SilenceError, open_link
from joulelab.instruments.targets.openocd import OpenOcd

Receive = Callable[[], bytes | None]
"""Gives what has come, within a fraction of a second. None means that no more will."""

# ended: at `#`. failed: at an ERROR or a fault's name. silent: no start mark. late: no end mark.
Ending = Literal["ended", "failed", "silent", "late", "stopped", "flooded", "interrupted"]

START_S = 30.0  # pqm4 first waits 2^24 cycles, which is 2.3 s at the slowest of its clocks
MAX_BYTES = 1 << 24  # over 100,000 iterations
_MAX_LINE_BYTES = 4096
_POLL_S = 0.05
_ORIGIN = re.compile(r"^\s*FLASH\b[^:\n]*:\s*ORIGIN\s*=\s*(0x[0-9A-Fa-f]+)\s*,", re.MULTILINE)


def listen(receive: Receive, transcript: BinaryIO, timeout_s: float) -> Ending:
    """Write what comes to `transcript` at once, up to the line that ends the run."""
    began, started, line, size = time.monotonic(), False, b"", 0
    while time.monotonic() - began < (timeout_s if started else min(timeout_s, START_S)):
        data = receive()
        if data is None:
            return "stopped"
        for piece in data.splitlines(keepends=True):
            size += transcript.write(piece)
            line = (line + piece)[-_MAX_LINE_BYTES:]
            if piece.endswith((b"\n", b"\r")):
                text, line = plain(line.decode(errors="replace")), b""
                started |= is_start(text)
                if is_failure(text):
                    return "failed"
                if started and is_end(text):
                    return "ended"
        transcript.flush()
        if size > MAX_BYTES:
            return "flooded"
    return "late" if started else "silent"


@dataclass(frozen=True)
class RealBoard:
    port: str
    probe: OpenOcd
    linker_script: Path

    @contextmanager
    def start(self, image: Path, baud: int) -> Iterator[Receive]:
        address = self._flash_base() if image.suffix == ".bin" else None
        with open_link(self.port, baud, WallClock(), START_S) as link:

            def receive() -> bytes:
                link.take_transcript()  # the caller keeps its own
                try:
                    return link.receive("reset", time.monotonic() + _POLL_S, _POLL_S)[0] + b"\n"
                except SilenceError as silence:
                    return silence.partial

            # Until the chip is halted, the image before this one may print a whole run of its
            # own: opening the port restarts some boards. So all that came by then is dropped.
            self.probe.load(image, address)
            link.discard_input()
            self.probe.reach()
            yield receive

    def _flash_base(self) -> int:
        script = self.linker_script.read_text() if self.linker_script.exists() else ""
        if origin := _ORIGIN.search(script):
            return int(origin[1], 16)
        raise InputError(
            f"A .bin has no address, and {self.linker_script} gives no ORIGIN for FLASH. Use the "
            "image's .elf or .hex."
        )
