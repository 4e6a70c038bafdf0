"""Panels, keys and notes, laid out at the size at which they are printed.

The sizes follow from the font's metrics. That takes a fraction of the time of matplotlib's layout
engines, and tells each panel its room before it chooses its ticks and places its labels.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from joulelab.reports.figures.text import LINE, em, lines_in, set_leading, width_of, wrapped
from joulelab.reports.style import WARNING

EDGE = 2.0
_KEY = {"handlelength": 2.0, "handletextpad": 0.5, "columnspacing": 1.2, "labelspacing": 0.2}
_BOLD = 1.1  # of the usual width


@dataclass(frozen=True)
class Panel:
    paint: Callable[[Axes], None]
    marks: Collection[str]  # the sources of what it shows
    title: str
    x_label: str
    y_label: str
    left: float  # what it needs beside its axes
    right: float
    height: float  # of its axes
    least_height: float
    tick_lines: int = 1

    @property
    def stamp(self) -> str:
        found = set(self.marks)
        return "MIXED SOURCES" if len(found) > 1 else "".join(found - {"measured"}).upper()

    def is_crowded(self, width: float) -> bool:
        """Then the title goes on a line above the stamp."""
        needed = width_of(self.title) + _BOLD * width_of(self.stamp) + em()
        return bool(self.title and self.stamp) and needed > width

    def draw(self, axes: Axes, width: float, height: float, label_width: float) -> None:
        self.paint(axes)
        raised = self.is_crowded(width) * LINE * em() / height
        axes.set_title(wrapped(self.title, width), loc="left", y=1 + raised)
        axes.set_title(self.stamp, loc="right", y=1, color=WARNING, weight="bold")
        axes.set_xlabel(wrapped(self.x_label, label_width))
        axes.set_ylabel(wrapped(self.y_label, height + 2 * em()))
        set_leading(axes)


@dataclass(frozen=True)
class Sheet:
    """A figure, or one part of a figure that does not fit on a page."""

    caption: str
    panels: Sequence[Panel]
    rows: Sequence[dict[str, object]]  # of its CSV file
    legends: Sequence[Sequence[Artist]] = ()  # each has labels
    notes: Sequence[str] = ()
    columns: int = 1


def figure_of(sheet: Sheet, width: float, height: float | None = None, part: str = "") -> Figure:
    """Return a sheet as a figure. It is higher than `height` if its text needs that."""
    figure = Figure(figsize=(width / 72, 1), dpi=72)
    bottom = _footer(figure, sheet, width, part)
    columns = min(sheet.columns, len(sheet.panels))
    left, right = max(p.left for p in sheet.panels), max(p.right for p in sheet.panels)
    cell = (width - 2 * EDGE) / columns
    inner = cell - left - right
    label_width = inner + 2 * min(left, right)
    lines = [sheet.panels[at : at + columns] for at in range(0, len(sheet.panels), columns)]
    above = [max(_above(panel, inner) for panel in line) for line in lines]
    below = [max(_below(panel, label_width) for panel in line) for line in lines]
    fixed = bottom + sum(above) + sum(below) + EDGE
    wanted = [max(panel.height for panel in line) for line in lines]
    stretch = (height - fixed) / sum(wanted) if height else 1.0
    heights = [
        max(stretch * own, *(panel.least_height for panel in line))
        for own, line in zip(wanted, lines, strict=True)
    ]
    whole = fixed + sum(heights)
    figure.set_size_inches(width / 72, whole / 72)
    y = whole - EDGE
    for line, top, own, foot in zip(lines, above, heights, below, strict=True):
        y -= top + own
        for index, panel in enumerate(line):
            x = EDGE + index * cell + left
            axes = figure.add_axes((x / width, y / whole, inner / width, own / whole))
            panel.draw(axes, inner, own, label_width)
        y -= foot
    return figure


def legend_options(handles: Sequence[Artist], width: float) -> dict[str, object]:
    """Return the options for a legend in as many columns as fit."""
    beside = (_KEY["handlelength"] + _KEY["handletextpad"] + _KEY["columnspacing"]) * em()
    labels = [wrapped(str(handle.get_label()), width - beside) for handle in handles]
    widths = [width_of(label) + beside for label in labels]

    def fits(columns: int) -> bool:
        size, longer = divmod(len(labels), columns)  # as matplotlib shares them out
        starts = [index * size + min(index, longer) for index in range(columns + 1)]
        return sum(max(widths[starts[i] : starts[i + 1]]) for i in range(columns)) <= width

    most = next(filter(fits, range(len(labels), 1, -1)), 1)
    even = math.ceil(len(labels) / math.ceil(len(labels) / most))
    options = {"ncols": even if fits(even) else most, "borderpad": 0, "borderaxespad": 0}
    return {"handles": handles, "labels": labels, "frameon": False, **options, **_KEY}


def _above(panel: Panel, width: float) -> float:
    count = max(lines_in(wrapped(panel.title, width)), lines_in(panel.stamp))
    count += panel.is_crowded(width)
    return (count * LINE + 0.7) * em()


def _below(panel: Panel, label_width: float) -> float:
    return ((panel.tick_lines + lines_in(wrapped(panel.x_label, label_width))) * LINE + 1.4) * em()


def _footer(figure: Figure, sheet: Sheet, width: float, part: str) -> float:
    """Built upwards. Gives its height."""
    y, inches = EDGE, figure.dpi_scale_trans
    for note in reversed([*sheet.notes, part] if part else sheet.notes):
        text = wrapped(note, width - 2 * EDGE - em())
        colour = "black" if note == part else WARNING
        set_leading(
            figure.text(EDGE / 72, y / 72, text, transform=inches, va="bottom", color=colour)
        )
        y += (lines_in(text) * LINE + 0.2) * em()
    for handles in filter(None, reversed(sheet.legends)):
        legend = figure.legend(
            loc="lower center",
            bbox_to_anchor=(width / 2 / 72, y / 72),
            bbox_transform=inches,
            **legend_options(handles, width - 2 * EDGE),
        )
        set_leading(legend)
        y += legend.get_window_extent().height + 0.5 * em()
    return y
