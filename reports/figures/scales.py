"""An axis of numbers: linear from zero or logarithmic, with ticks that have room."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.configs.reporting.figures import Scale
from joulelab.reports.figures.measures import Measure
from joulelab.reports.figures.text import em, width_of
from joulelab.units import si_scale

Direction = Literal["x", "y"]

_LOG_ABOVE = 50  # largest over smallest
_MARGIN = 0.06


def length_of(axes: Axes, direction: Direction) -> float:
    return float(axes.bbox.width if direction == "x" else axes.bbox.height) * 72 / axes.figure.dpi


def tick_text(value: float, measure: Measure, like: float) -> str:
    """Return a tick's text, with the prefix that suits `like`. A rate's unit is left out."""
    value, unit = value * measure.factor, "" if "/" in measure.shown_as else measure.shown_as
    if value == 0:
        return "0"
    plain = unit in ("%", "d") or (abs(like) >= 1 if unit == "s" else abs(like) < 1 and not unit)
    scale, prefix = (1.0, "") if plain else si_scale(like)
    return f"{value / scale:,.6g} {prefix}{unit}".strip().replace("-", "\N{MINUS SIGN}")


@dataclass(frozen=True)
class Ruler:
    measure: Measure
    log: bool
    low: float
    high: float
    is_empty: bool = False

    @classmethod
    def over(
        cls,
        quantities: Iterable[Quantity | None],
        measure: Measure,
        scale: Scale,
        log_above: float = _LOG_ABOVE,
    ) -> "Ruler":
        known = [each for each in quantities if each is not None]
        values = [each.value for each in known]
        spread = bool(values) and 0 < log_above * min(values) < max(values)
        ends = [end for each in known for end in _ends(each)]
        if (scale == "log" and any(v > 0 for v in values)) or (scale == "auto" and spread):
            # An interval that reaches almost to zero runs off the axis, and does not stretch it.
            least = min(value for value in values if value > 0)
            low, high = min(end for end in ends if end > least / 10), max(ends)
            margin = max((high / low) ** _MARGIN, 1.15)
            return cls(measure, True, low / margin, high * margin)
        low, high = min([0.0, *ends]), max([0.0, *ends])
        room = _MARGIN * (high - low) or 1.0
        return cls(measure, False, low - room if low else 0.0, high + room, not known)

    def labelled(self, label: str) -> str:
        return f"{label}, log scale" if self.log else label

    def holds(self, value: float) -> bool:
        return value > 0 or not self.log

    def share(self, value: float) -> float:
        """How far along the axis it lies."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def apply(self, axes: Axes, direction: Direction, at: dict[float, str] | None = None) -> None:
        """Set an axis's limits and ticks. `at` asks for these ticks, as far as they have room."""
        axis = axes.xaxis if direction == "x" else axes.yaxis
        if self.log:
            axes.set(**{f"{direction}scale": "log"})

        def text(value: float, _: object = None) -> str:
            like = value if self.log else max(self.high, -self.low)
            return (at or {}).get(value) or tick_text(value, self.measure, like)

        def fit(ticks: Sequence[float]) -> bool:
            return self._fit(ticks, text, length_of(axes, direction), direction)

        ticks: list[float] = []
        for value in sorted(filter(self.holds, at or ())):
            if fit([*ticks[-1:], value]):
                ticks.append(value)
        if not at and not self.is_empty:
            choices = list(self._choices())
            ticks = next(filter(fit, choices), choices[-1])
        axis.set_ticks(ticks)
        axis.set_major_formatter(FuncFormatter(text))
        axis.set_minor_locator(NullLocator())
        axes.set(**{f"{direction}lim": (self.low, self.high)})
        axis.grid(True)

    def _fit(
        self, ticks: Sequence[float], text: Callable[[float], str], length: float, way: Direction
    ) -> bool:
        def needed(a: float, b: float) -> float:
            across = (width_of(text(a)) + width_of(text(b))) / 2
            return across + 0.7 * em() if way == "x" else 1.5 * em()

        return all(
            length * (self.share(b) - self.share(a)) >= needed(a, b) for a, b in pairwise(ticks)
        )

    def _choices(self) -> Iterable[list[float]]:
        """The densest first."""
        factor = self.measure.factor
        low, high = self.low * factor, self.high * factor

        def within(ticks: Iterable[float]) -> list[float]:
            return [float(tick) / factor for tick in ticks if low <= tick <= high]

        if self.log and high / low > 5:
            powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
            for steps in ((1, 2, 5), (1, 3)) if high / low < 1000 else ():
                yield within(step * 10.0**power for power in powers for step in steps)
            for stride in (1, 2, 3, 6):
                yield within(10.0**power for power in powers if power % stride == 0)
            return
        for count in (7, 5, 4, 3, 2, 1):
            yield within(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))


def _ends(quantity: Quantity) -> list[float]:
    value, spec = quantity.value, quantity.spec or 0.0
    ends = (value - spec, value + spec, quantity.low95, quantity.high95)
    return [end for end in ends if end is not None]
