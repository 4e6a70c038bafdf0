"""A calibration's results, as lines of text and as a one-page sheet."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from joulelab.analysis.meter.calibration import JudgedRange
from joulelab.configs.calibration import Certificate
from joulelab.reports.rounding import with_error
from joulelab.reports.style import WARNING, house_style, save
from joulelab.units import format_quantity, format_share

_A4_INCHES = (8.27, 11.69)
_ROOMY_RANGES = 3  # more than these go in two columns, with smaller type
_SHOWN_RECORDS = 3


def heading(certificate: Certificate) -> list[str]:
    simulated = " (SIMULATED)" if certificate.source == "simulated" else ""
    number = f", certificate {certificate.number}" if certificate.number else ""
    return [
        f"Calibration of meter {certificate.serial}{simulated}",
        f"{certificate.date}, due {certificate.due}; {certificate.laboratory}{number}",
        *([f"Method: {certificate.method}"] if certificate.method else []),
    ]


def findings(judged: JudgedRange) -> list[str]:
    fit, unit = judged.fit, judged.fit.table.unit
    lines = [
        f"Gain error {with_error(100 * fit.gain, 100 * fit.u_gain, '%')}, offset "
        f"{with_error(fit.offset, fit.u_offset, unit)} (standard uncertainties).",
        *(f"{check.name.capitalize()}: {check.status}. {check.detail}" for check in judged.checks),
    ]
    for older, newer in list(pairwise(judged.history))[-_SHOWN_RECORDS:]:
        lines.append(
            f"Drift from {older.certificate.date} to {newer.certificate.date}: gain "
            f"{format_share(newer.gain - older.gain)}, offset "
            f"{format_quantity(newer.offset - older.offset, unit, 2)}"
            + (", with an adjustment." if newer.certificate.adjusted else ".")
        )
    return lines if len(judged.history) > 1 else [*lines, "Drift: no earlier record of this range."]


def write_sheet(certificate: Certificate, ranges: Sequence[JudgedRange], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    crowded = len(ranges) > _ROOMY_RANGES
    with house_style():
        figure = Figure(figsize=_A4_INCHES, layout="constrained")
        figure.get_layout_engine().set(rect=(0.06, 0.04, 0.88, 0.84))  # type: ignore[union-attr, call-arg]
        title, *rest = heading(certificate)
        colour = WARNING if certificate.source == "simulated" else "black"
        figure.text(0.07, 0.95, title, size=15, weight="bold", color=colour)
        figure.text(0.07, 0.935, "\n".join(textwrap.fill(line, 105) for line in rest), va="top")
        rows = -(-len(ranges) // 2) if crowded else max(len(ranges), 2)
        for index, judged in enumerate(ranges):
            axes = figure.add_subplot(rows, 2 if crowded else 1, index + 1)
            _plot(axes, judged, certificate.coverage_factor, legend=index == 0 and not crowded)
            text = "\n".join(
                textwrap.fill(line, 75 if crowded else 100) for line in findings(judged)
            )
            axes.annotate(
                text,
                (0, 0),
                (0, -34),
                xycoords="axes fraction",
                textcoords="offset points",
                va="top",
                size=5.5 if crowded else 8.5,
            )
        save(figure, path)


def _plot(axes: Axes, judged: JudgedRange, coverage_factor: float, *, legend: bool) -> None:
    fit, unit = judged.fit, judged.fit.table.unit
    order = np.argsort(fit.references)
    x = fit.references[order]
    if judged.limits is not None:
        limits = judged.limits[order]
        axes.fill_between(x, -limits, limits, color="#EEEEEE", label="data sheet")
    axes.axhline(0, color="#999999", linewidth=0.6)
    for older in judged.history[:-1][-1:]:
        axes.plot(
            x,
            older.offset + older.gain * x,
            "--",
            color="#D55E00",
            label=f"fit of {older.certificate.date}",
        )
    axes.plot(x, fit.offset + fit.gain * x, color="#0072B2", label="fit")
    axes.errorbar(
        fit.references,
        fit.errors,
        fit.expanded,
        fmt="o",
        color="black",
        markersize=3,
        capsize=2,
        label=f"points, k = {coverage_factor:g}",
    )
    axes.set_title(fit.table.label, loc="left")
    axes.set(xlabel="Reference", ylabel="Reading − reference")
    axes.locator_params(nbins=5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(EngFormatter(unit=unit))
    if legend:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
