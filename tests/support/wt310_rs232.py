"""The RS-232 option, on a pseudo-terminal. It needs the wall clock.

Nothing on a serial line tells the meter that its client is blocked, so it could not know when it
may sleep in virtual time.
"""

import math
import os
import select
import termios
import threading
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from joulelab.clock import Clock
from joulelab.instruments.virtual.wt310.meter import SimulatedWt310

_BAUD_RATES = (1200, 2400, 4800, 9600, 19200, 38400, 57600)
_BITS_PER_BYTE = 10  # 8N1
_BUFFER_BYTES = 256  # IM WT310E-17EN 3-7
_LF = ord("\n")

_TICK_S = 0.001
_POLL_S = 0.05
_JOIN_S = 5.0


@contextmanager
def serve_rs232(meter: SimulatedWt310, clock: Clock, baud: int = 9600) -> Iterator[str]:
    """Yield a VISA resource. A client at another baud rate is not understood."""
    if baud not in _BAUD_RATES:
        raise ValueError(f"a WT310 has no baud rate {baud}, only {_BAUD_RATES}")
    with ExitStack() as stack:
        # The client's end stays open here too: else the meter's end fails between clients.
        meter_end, client_end = os.openpty()
        stack.callback(os.close, meter_end)
        stack.callback(os.close, client_end)
        port = _Port(meter, clock, baud, meter_end, client_end)
        thread = threading.Thread(target=port.serve, name="wt310-rs232", daemon=True)
        thread.start()
        stack.callback(thread.join, _JOIN_S)
        stack.callback(port.closing.set)
        yield f"ASRL{os.ttyname(client_end)}::INSTR"


class _Wire:
    """One direction of the line, which carries one byte at a time."""

    def __init__(self, baud: int) -> None:
        self._byte_s = _BITS_PER_BYTE / baud
        self._bytes: deque[tuple[float, int]] = deque()

    def __bool__(self) -> bool:
        return bool(self._bytes)

    def send(self, data: bytes, now_s: float) -> None:
        start_s = max(now_s, self._bytes[-1][0]) if self._bytes else now_s
        self._bytes.extend((start_s + n * self._byte_s, byte) for n, byte in enumerate(data, 1))

    def arrived(self, now_s: float) -> Iterator[int]:
        while self._bytes and self._bytes[0][0] <= now_s:
            yield self._bytes.popleft()[1]


class _Port:
    def __init__(
        self, meter: SimulatedWt310, clock: Clock, baud: int, meter_end: int, client_end: int
    ) -> None:
        self.closing = threading.Event()
        self._meter = meter
        self._clock = clock
        self._meter_end = meter_end
        self._client_end = client_end
        self._speed = getattr(termios, f"B{baud}")
        self._inbound = _Wire(baud)
        self._outbound = _Wire(baud)
        self._buffer = bytearray()
        os.set_blocking(meter_end, False)
        tty.setraw(client_end)
        attributes = termios.tcgetattr(client_end)
        attributes[tty.ISPEED] = attributes[tty.OSPEED] = self._speed
        termios.tcsetattr(client_end, termios.TCSANOW, attributes)

    def serve(self) -> None:
        while not self.closing.is_set():
            self._listen()
            for byte in self._inbound.arrived(self._clock.now()):
                # Assumed: a message leaves the buffer only when whole, and one that fills it
                # is cut short but still ends at its LF.
                ends_full_buffer = byte == _LF and _LF not in self._buffer
                if len(self._buffer) < _BUFFER_BYTES or ends_full_buffer:
                    self._buffer.append(byte)
                if byte == _LF:
                    self._exchange()
            self._exchange()
            # Without a handshake, what the client has no room for is lost.
            if data := bytes(self._outbound.arrived(self._clock.now())):
                with suppress(BlockingIOError):
                    os.write(self._meter_end, data)

    def _listen(self) -> None:
        wait_s = min(max(self._meter.due_s() - self._clock.now(), 0.0), _POLL_S)
        if self._inbound or self._outbound or _LF in self._buffer:
            wait_s = _TICK_S
        if select.select([self._meter_end], [], [], wait_s)[0]:
            with suppress(BlockingIOError):
                data = os.read(self._meter_end, 4096)
                if termios.tcgetattr(self._client_end)[tty.OSPEED] == self._speed:
                    self._inbound.send(data, self._clock.now())

    def _exchange(self) -> None:
        """A reply goes out unasked, so here no later message can interrupt it."""
        if reply := self._meter.read()[0]:
            self._outbound.send(reply[:-1] + b"\r\n", self._clock.now())
        while _LF in self._buffer and not self._outbound and math.isinf(self._meter.due_s()):
            message, _, self._buffer = self._buffer.partition(b"\n")
            self._meter.write(bytes(message), end=True)
