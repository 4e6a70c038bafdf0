"""A power trace with its windows."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter

from joulelab.analysis.results.origins import TraceResult
from joulelab.analysis.signals.envelope import Envelope
from joulelab.analysis.windows.measurement import Measurement
from joulelab.reports.style import WARNING, house_style, save

_TRACE, _WINDOW = "#0072B2", "#E69F00"


def draw_trace(title: str, trace: TraceResult, path: Path) -> None:
    envelope, windows = trace.envelope or Envelope(), trace.windows
    with house_style():
        figure = Figure(figsize=(8, 3.4), layout="constrained")
        axes = figure.add_subplot()
        times_s = np.append(envelope.starts_s, envelope.end_s)
        lows_w, highs_w = (
            np.append(each, each[-1]) for each in (envelope.lows_w, envelope.highs_w)
        )
        axes.fill_between(times_s, lows_w, highs_w, step="post", color=_TRACE, linewidth=0.6)
        valid = [(span, each) for span, each in windows if isinstance(each, Measurement)]
        void = [span for span, each in windows if not isinstance(each, Measurement)]
        handles: list[Patch | Line2D] = [Patch(color=_TRACE, label="readings, least to most")]
        for spans, colour, label in (
            ([span for span, _ in valid], _WINDOW, "window"),
            (void, WARNING, "void window"),
        ):
            if spans:
                bars = [(span.start_s, span.end_s - span.start_s) for span in spans]
                axes.broken_barh(
                    bars,
                    (0, 1),
                    transform=axes.get_xaxis_transform(),
                    color=colour,
                    alpha=0.22,
                    linewidth=0,
                    zorder=0,
                )
                handles.append(Patch(color=colour, alpha=0.22, label=label))
        if valid:
            starts_s, ends_s = zip(*((span.start_s, span.end_s) for span, _ in valid), strict=True)
            axes.hlines(
                [each.reading_w for _, each in valid], starts_s, ends_s, "black", linewidth=1.2
            )
            handles.append(Line2D([], [], color="black", linewidth=1.2, label="mean"))
        axes.set(xlim=(0, envelope.end_s), xlabel="Time from the first sample", ylabel="Power")
        axes.set_ylim(bottom=min(0.0, float(np.nanmin(lows_w, initial=0.0))))
        axes.xaxis.set_major_formatter(EngFormatter(unit="s") if envelope.end_s < 1 else "{x:g} s")
        axes.yaxis.set_major_formatter(EngFormatter(unit="W"))
        axes.set_title(title, loc="left")
        figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
        save(figure, path)
