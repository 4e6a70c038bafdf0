"""What can be set, with the factory values as defaults."""

from dataclasses import dataclass, field

# At crest factor 3; each is halved at 6 and 6A (IM WT310E-01EN 2-7).
VOLTAGE_RANGES_V = (15.0, 30.0, 60.0, 150.0, 300.0, 600.0)
CURRENT_RANGES_A = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0)
RATES_S = {
    "WT310": (0.1, 0.25, 0.5, 1.0, 2.0, 5.0),
    "WT310E": (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0),
}

ITEM_COUNT = 255
_BASIC = ("U", "I", "P", "S", "Q", "LAMBda", "PHI", "FU", "FI")
_PEAKS = ("UPPeak", "UMPeak", "IPPeak", "IMPeak", "PPPeak", "PMPeak")
_SUMS = ("TIME", "WH", "WHP", "WHM", "AH", "AHP", "AHM")
FUNCTIONS = (*_BASIC, *_PEAKS, *_SUMS, "URANge", "IRANge", "NONE")
# The second is the factory list (IM WT310E-17EN 9-7); the others are assumed.
_PRESETS = (_BASIC[:3], _BASIC, _BASIC + _PEAKS, _BASIC + _PEAKS[:4] + _SUMS)


def preset_items(preset: int) -> list[str]:
    functions = _PRESETS[preset - 1]
    return [*functions, *["NONE"] * (ITEM_COUNT - len(functions))]


@dataclass
class InputChannel:
    """The range of the voltage or the current input. A new crest factor keeps the index."""

    index: int
    auto: bool = True


@dataclass
class Settings:
    """All that `*RST` restores. Keywords are kept in the manual's notation."""

    mode: str = "RMS"
    crest_factor: str = "3"
    voltage: InputChannel = field(default_factory=lambda: InputChannel(len(VOLTAGE_RANGES_V) - 1))
    current: InputChannel = field(default_factory=lambda: InputChannel(len(CURRENT_RANGES_A) - 1))
    sync: str = "VOLTage"
    line_filter: bool = False
    frequency_filter: bool = False
    scaling: bool = False
    voltage_ratio: float = 1.0
    current_ratio: float = 1.0
    power_factor: float = 1.0
    averaging: bool = False
    averaging_type: str = "LINear"
    averaging_count: int = 8
    max_hold: bool = False
    hold: bool = False
    rate_s: float | None = 0.25  # None is AUTO
    integration_mode: str = "NORMal"
    integration_timer_s: int = 0
    number_format: str = "ASCii"
    item_count: int = 10
    items: list[str] = field(default_factory=lambda: preset_items(2))

    @property
    def headroom(self) -> int:
        """The number by which the crest factor divides the ranges."""
        return 1 if self.crest_factor == "3" else 2

    @property
    def reach(self) -> int:
        """The number by which the crest factor multiplies the limits on a reading."""
        return 2 if self.crest_factor == "A6" else 1

    @property
    def voltage_range_v(self) -> float:
        return VOLTAGE_RANGES_V[self.voltage.index] / self.headroom

    @property
    def current_range_a(self) -> float:
        return CURRENT_RANGES_A[self.current.index] / self.headroom

    @property
    def interval_s(self) -> float:
        # Assumed: AUTO finds no period in DC and falls back on a time-out of 1 s.
        return self.rate_s or 1.0

    @property
    def ratios(self) -> tuple[float, float, float]:
        """What scaling multiplies voltage, current and power by."""
        if not self.scaling:
            return 1.0, 1.0, 1.0
        power = self.voltage_ratio * self.current_ratio * self.power_factor
        return self.voltage_ratio, self.current_ratio, power


@dataclass
class Interface:
    """Communication settings, which are assumed to outlast `*RST`."""

    header: bool = True
    verbose: bool = False
    remote: bool = False
    lockout: bool = False
    error_text: bool = True
    command_set: str = "WT300"
