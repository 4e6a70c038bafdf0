"""The condition register, its transition filters and the error queue (IM WT310E-17EN 7-5)."""

from collections import deque

from joulelab.instruments.virtual.wt310.scpi import ErrorCode

UPD = 1 << 0  # update in progress
ITG = 1 << 1  # integrating
ITM = 1 << 2  # integration timer running
FOV = 1 << 4  # frequency out of range
OVR1 = 1 << 6  # voltage or current over range
POV1 = 1 << 7  # voltage peak over range
POA1 = 1 << 8  # current peak over range

_QUEUE_LENGTH = 32  # assumed


class Status:
    def __init__(self) -> None:
        self.condition = 0
        self.filters = ["NEVer"] * 16
        self.events = 0
        self._errors: deque[ErrorCode] = deque()

    def set_condition(self, mask: int, bits: int) -> None:
        """Change the bits under `mask`, and latch the edges that the filters pass."""
        changed = (self.condition ^ bits) & mask
        self.condition ^= changed
        for index in range(changed.bit_length()):
            bit = 1 << index
            if changed & bit and self.filters[index] in ("BOTH", "RISE" if bits & bit else "FALL"):
                self.events |= bit

    def take_events(self) -> int:
        events, self.events = self.events, 0
        return events

    def report(self, code: ErrorCode) -> None:
        if len(self._errors) < _QUEUE_LENGTH:
            self._errors.append(code)

    def take_error(self) -> ErrorCode:
        return self._errors.popleft() if self._errors else ErrorCode.NO_ERROR

    def clear(self) -> None:
        self.events = 0
        self._errors.clear()
