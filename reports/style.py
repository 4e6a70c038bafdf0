"""How figures look, and how they are saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

# Okabe and Ito's colours, which the colour-blind can tell apart, with grey in place of black.
COLOURS = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#0072B2", "#999999", "#F0E442")
WARNING = "#B3261E"

_TICKS = {"size": 2.5, "width": 0.6, "pad": 2}
_SETTINGS = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#DDDDDD",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "joulelab",
    "text.parse_math": False,  # a $ in a name is a $
}
# For figures that are printed at the size they are drawn at. Both fonts come with matplotlib.
_PAPER = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 8,
    "text.hinting": "none",  # so that text is as wide in a PNG as in a PDF
    "axes.titlesize": "medium",
    "axes.titlepad": 4,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.4,
    **{f"{axis}tick.major.{key}": size for axis in "xy" for key, size in _TICKS.items()},
}
# Without dates, the same data give the same bytes.
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw in joulelab's style, whatever the user's matplotlibrc says."""
    with mpl.style.context(["default", _SETTINGS]):
        yield


@contextmanager
def paper_style() -> Iterator[None]:
    with mpl.style.context(["default", _SETTINGS, _PAPER]):
        yield


def save(figure: Figure, path: Path, dpi: int = 160) -> None:
    figure.savefig(path, dpi=dpi, metadata=_UNDATED[path.suffix.lower()])
