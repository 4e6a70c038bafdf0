"""From the options of `analyze`, as they were typed, to what is asked of a trace."""

import re
from dataclasses import dataclass
from datetime import date

from joulelab.analysis.signals.span import Span
from joulelab.configs.bench import Marker
from joulelab.configs.calibration import Certificate
from joulelab.configs.library import Library
from joulelab.configs.meter import DataSheet, MeterConfig
from joulelab.configs.parsing import options
from joulelab.configs.profile import Profile
from joulelab.errors import InputError
from joulelab.instruments.formats.roles.assign import ChannelOptions
from joulelab.instruments.formats.table.stamps import StampReader
from joulelab.records import HowRead, TraceOptions

_LOOKS_LIKE_VOLTS = re.compile(r"[+-]?[\d.,]+\s*[mk]?V\b|[+-]?\d*[.,]\d", re.IGNORECASE)
_THRESHOLD = re.compile(r"(.+):\s*([+-]?[\d.,]+\s*(?:m?V)?)", re.IGNORECASE)


@dataclass(frozen=True)
class TraceRequest:
    channels: ChannelOptions
    profile: Profile
    typed: TraceOptions
    marker: Marker
    ops: int | None
    meter: MeterConfig | None
    calibrations: tuple[Certificate, ...]
    day: date | None
    time_error_s: float | None
    max_gap_s: float | None
    # By label. None stands for a factor that is in use and whose tolerance was not given.
    tolerances: dict[str, float | None]


def request_of(
    typed: TraceOptions, library: Library, profile: Profile, meter: MeterConfig | None = None
) -> TraceRequest:
    """Return what typed options ask for. `meter` stands in for the config that they name."""
    if typed.ops is not None and typed.ops < 1:
        raise InputError(
            f"--ops: a window with {typed.ops} operations has no energy per operation."
        )
    if typed.absolute and not typed.window:
        raise InputError("--absolute goes with --window.")
    if typed.meter is not None and meter is None:
        meter = library.open("meters", typed.meter).read(MeterConfig)
    elif typed.accuracy is not None:
        sheet = DataSheet.of(options.limit("--accuracy", typed.accuracy))
        meter = MeterConfig.model_construct(accuracy=sheet)

    tolerances: dict[str, float | None] = {}
    voltage: str | float | None = typed.voltage
    shunt_ohm = None
    if typed.voltage is not None and _LOOKS_LIKE_VOLTS.match(typed.voltage):
        voltage, tolerances["supply voltage"] = options.toleranced("--voltage", typed.voltage, "V")
    if typed.shunt is not None:
        shunt_ohm, tolerances["shunt"] = options.toleranced("--shunt", typed.shunt, "ohm")
    elif meter is not None and meter.shunt is not None:
        shunt_ohm = meter.shunt.resistance
        tolerances["shunt"] = meter.shunt.tolerance
        tolerances["shunt temperature"] = meter.shunt.thermal_share

    trigger, marker = _trigger(typed)
    return TraceRequest(
        channels=ChannelOptions(
            time=typed.time,
            rate_hz=_optional("--rate", typed.rate, "Hz"),
            power=typed.power,
            current=typed.current,
            energy=typed.energy,
            invert=bool(typed.invert),
            voltage=voltage,
            shunt_ohm=shunt_ohm,
            trigger=trigger,
            most_a=meter.current_range * meter.over_range
            if meter and meter.current_range
            else None,
        ),
        profile=profile,
        typed=typed,
        marker=marker,
        ops=typed.ops,
        meter=meter,
        calibrations=library.calibrations() if meter and meter.serial else (),
        day=None if typed.date is None else options.day("--date", typed.date),
        time_error_s=_optional("--time-error", typed.time_error, "s", zero=True),
        max_gap_s=_optional("--max-gap", typed.max_gap, "s"),
        tolerances=tolerances,
    )


def spans_of(typed: TraceOptions, how: HowRead) -> list[Span]:
    """Return the windows that were asked for, in seconds from the first sample."""

    def seconds(text: str) -> float:
        if ":" not in text:
            number = options.number("--window", text, "s")
            return round(number - how.origin_s, 9) if typed.absolute else number
        clock = StampReader()
        time_s = clock(text) if how.first_stamp and clock(how.first_stamp) is not None else None
        if time_s is None:
            problem = "is no time of day" if how.first_stamp else "needs a file with times of day"
            raise InputError(f"--window: {text!r} {problem}.")
        return round(time_s - how.origin_s, 9)

    return [Span(*map(seconds, _ends(text))) for text in typed.window]


def _optional(option: str, text: str | None, unit: str, *, zero: bool = False) -> float | None:
    return None if text is None else options.quantity(option, text, unit, zero=zero)


def _ends(text: str) -> tuple[str, str]:
    parts = text.split(".." if ".." in text else ":")
    if len(parts) != 2:
        raise InputError(
            f"--window: {text!r} is neither START:END in seconds, nor two times of day, as in "
            "12:00:05..12:01:00."
        )
    return parts[0], parts[1]


def _trigger(typed: TraceOptions) -> tuple[str | None, Marker]:
    if typed.trigger is None and (typed.polarity or typed.hysteresis or typed.glitch):
        raise InputError("--polarity, --hysteresis and --glitch go with --trigger.")
    stated = _THRESHOLD.fullmatch(typed.trigger or "")
    marker = Marker.model_construct(
        polarity=typed.polarity or "high",
        threshold=options.number("--trigger", stated[2], "V") if stated else None,
        hysteresis=abs(options.number("--hysteresis", typed.hysteresis, "V"))
        if typed.hysteresis
        else None,
        glitch=_optional("--glitch", typed.glitch, "s", zero=True),
    )
    return stated[1] if stated else typed.trigger, marker
