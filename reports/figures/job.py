"""One figure to be made: what was asked for, of which results, and in how much room."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from joulelab.analysis.results.result import Result
from joulelab.configs.parsing.document import Key
from joulelab.configs.reporting.figures import FigureSpec
from joulelab.errors import InputError
from joulelab.reports.columns import Column, columns_of
from joulelab.reports.report import Report
from joulelab.reports.style import COLOURS
from joulelab.text import suggestion

_PER_METRE = 72 / 0.0254
# Width, and the height of a page less a caption: IEEEtran, acmart's sigconf, and llncs.
_PRESETS = {
    "ieee": (251.0, 655.0),
    "ieee-page": (514.0, 655.0),
    "acm": (240.0, 600.0),
    "acm-page": (504.0, 600.0),
    "lncs": (345.8, 520.0),
}


class UnknownHere(Exception):
    """A column that only results could name, of a figure that has none on this bench."""


@dataclass(frozen=True)
class Job:
    spec: FigureSpec
    report: Report
    selected: Sequence[Result]
    key: Key = ("figures",)  # of the spec, in the experiment's file
    in_parts: bool = True  # where it would not fit on a page
    room: float | None = None  # a width in place of the preset's

    @cached_property
    def results(self) -> list[Result]:
        return [result for result in self.selected if result.status != "skipped"]

    @property
    def width(self) -> float:
        return self.room or _PRESETS[self.spec.width][0]

    @property
    def page_height(self) -> float:
        return _PRESETS[self.spec.width][1] if self.in_parts else math.inf

    @property
    def height(self) -> float | None:
        return self.spec.height and self.spec.height * _PER_METRE

    @cached_property
    def show(self) -> tuple[str, ...]:
        """The columns to show. Unless they are stated: energy, else time, else cycles."""
        if self.spec.show:
            return tuple(dict.fromkeys(self.spec.show))
        for name in ("energy", "time", "cycles"):
            number = self._columns[name].number
            if number is not None and any(map(number, self.results)):
                return (name,)
        return ("energy",)

    def error(self, key: str, problem: str) -> InputError:
        return self.report.error((*self.key, key), problem)

    def column(self, key: str, name: str) -> Column:
        if name in self._columns:
            return self._columns[name]
        if all(result.has_failed for result in self.results):
            raise UnknownHere
        raise self.error(key, f"there is no column {name!r}; {suggestion(name, self._columns)}")

    def numbers(self, key: str, name: str) -> Column:
        column = self.column(key, name)
        if column.number is None:
            raise self.error(key, f"{name!r} holds text, and this figure needs numbers")
        return column

    def colour(self, result: Result) -> str:
        return self._colours[result.case.workload]

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return columns_of(self.report.results)

    @cached_property
    def _colours(self) -> dict[str, str]:
        """From the whole report, so that no selection changes them."""
        workloads = dict.fromkeys(result.case.workload for result in self.report.results)
        return {name: COLOURS[index % len(COLOURS)] for index, name in enumerate(workloads)}
