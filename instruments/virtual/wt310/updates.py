"""The measuring cycle. It has no thread: updates are worked out when someone asks."""

import math

from joulelab.clock import Clock
from joulelab.instruments.virtual.rail import Rail
from joulelab.instruments.virtual.wt310.inputs import (
    HIGH,
    LOW,
    OVER,
    PEAK_OVER,
    InputReading,
    InputStage,
    draws,
)
from joulelab.instruments.virtual.wt310.integrator import Integrator
from joulelab.instruments.virtual.wt310.numeric import Display, Values, integrated
from joulelab.instruments.virtual.wt310.settings import CURRENT_RANGES_A, VOLTAGE_RANGES_V, Settings
from joulelab.instruments.virtual.wt310.status import FOV, OVR1, POA1, POV1, UPD, Status

# These three are assumed.
_PROCESSING_S = 0.005
_TIME_BASE_ERROR = (20e-6, 50e-6)
_SUSTAINED_OVERLOAD_S = 3.0

# Under the minute that a rail remembers, and over two of the longest intervals.
_MEMORY_S = 50.0

# An overload on a range of 200 mA or less ends on 1 A (IM WT310E-01EN 2-7).
_LARGEST_SMALL_RANGE = CURRENT_RANGES_A.index(0.2)
_SAFE_RANGE = CURRENT_RANGES_A.index(1.0)


class Updates:
    def __init__(self, rail: Rail, clock: Clock, seed: int, gain_error: float | None) -> None:
        self._rail = rail
        self._clock = clock
        self.settings = Settings()
        self.status = Status()
        self.inputs = InputStage(seed, gain_error)
        self.integrator = Integrator(self.status)
        self.time_s = clock.now()
        """How far the meter has been worked out, which may be behind the clock."""
        self.range_check = 0
        self.blank_updates = 0
        self._values: Values = {}
        self._display = Display()
        self._overload_s = 0.0
        self._valid_from_s = self.time_s
        self._number = 0
        self._timing = draws(seed, "timing")
        self._pace = 1 + self._timing.choice((-1, 1)) * self._timing.uniform(*_TIME_BASE_ERROR)
        self.restart()

    @property
    def values(self) -> Values:
        return self._values | integrated(self.integrator.sums)

    @property
    def next_event_s(self) -> float:
        """When UPD will next rise or fall."""
        return self._end_s + (_PROCESSING_S if self.status.condition & UPD else 0.0)

    def restart(self) -> None:
        """Begin the cycle anew, at a phase that a client cannot know."""
        self._period_s = self.settings.interval_s * self._pace
        self._end_s = self.time_s + self._timing.uniform(0.05, 0.95) * self._period_s
        self.status.set_condition(UPD, 0)
        self.discard()

    def discard(self, dead_s: float = 0.0) -> None:
        """Drop the data. There is none until a whole interval has passed undisturbed."""
        self._values = {}
        self._spoil(dead_s)

    def jump_range(self) -> None:
        self.settings.current.index, self.settings.current.auto = _SAFE_RANGE, True
        self.inputs.compensate_zero()
        self._spoil()

    def advance(self, time_s: float) -> None:
        while self.next_event_s <= time_s:
            self.time_s = self.next_event_s
            if self.status.condition & UPD:
                self._complete()
                self.status.set_condition(UPD, 0)
                self._skip_forgotten(time_s)
            else:
                self.status.set_condition(UPD, UPD)
        self.time_s = max(self.time_s, time_s)

    def _spoil(self, dead_s: float = 0.0) -> None:
        self._valid_from_s = max(self._valid_from_s, self.time_s + dead_s)
        self._display = Display()
        self._overload_s = 0.0

    def _skip_forgotten(self, time_s: float) -> None:
        """Pass in one step over the intervals that the rail no longer knows."""
        until_s = min(time_s, self._clock.now() - _MEMORY_S)
        count = math.floor((until_s - self._end_s) / self._period_s)
        if count > 0:
            self._count(count, None)

    def _count(self, updates: int, measured: InputReading | None) -> None:
        start_s = self._end_s - self._period_s
        self.integrator.add(self.settings, start_s, updates * self.settings.interval_s, measured)
        self.blank_updates = max(0, self.blank_updates - updates)
        self._number += updates
        self._end_s += updates * self._period_s

    def _complete(self) -> None:
        start_s = self._end_s - self._period_s
        measured = None
        if start_s >= max(self._valid_from_s, self._clock.now() - _MEMORY_S):
            steps = self._rail.current(start_s, self._end_s)
            measured = self.inputs.measure(self.settings, self._number, self._rail.voltage_v, steps)
        # Assumed: during a hold UPD goes on, so that a client reads the same values again.
        if not self.settings.hold:
            if measured is None or self.blank_updates:
                self._values = {}
            else:
                self._values = self._display.show(self.settings, measured)
        self._count(1, measured)
        if measured is not None:
            self._flag(measured.voltage.check, measured.current.check)
            self._switch_ranges(measured.voltage.check, measured.current.check)

    def _flag(self, voltage: int, current: int) -> None:
        self.range_check = voltage | current << 4
        bits = FOV  # a DC voltage has no frequency
        bits |= OVR1 if (voltage | current) & OVER else 0
        bits |= POV1 if voltage & PEAK_OVER else 0
        bits |= POA1 if current & PEAK_OVER else 0
        self.status.set_condition(FOV | OVR1 | POV1 | POA1, bits)

    def _switch_ranges(self, voltage: int, current: int) -> None:
        settings = self.settings
        if current & OVER and settings.current.index <= _LARGEST_SMALL_RANGE:
            self._overload_s += settings.interval_s
        else:
            self._overload_s = 0.0
        if round(self._overload_s, 6) >= _SUSTAINED_OVERLOAD_S:
            self.jump_range()
            return
        for channel, ranges, check in (
            (settings.voltage, VOLTAGE_RANGES_V, voltage),
            (settings.current, CURRENT_RANGES_A, current),
        ):
            step = 1 if check & (HIGH | PEAK_OVER) else -1 if check & LOW else 0
            if channel.auto and step and channel.index + step < len(ranges):
                channel.index += step
                self.inputs.compensate_zero()
                self._spoil()  # nothing is measured meanwhile (IM WT310E-01EN 5-12)
