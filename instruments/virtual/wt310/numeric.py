"""From a measurement to the values that :NUMeric:VALue? sends."""

import math
import struct
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from joulelab.instruments.virtual.wt310.inputs import OVER, InputReading
from joulelab.instruments.virtual.wt310.scpi import nr3
from joulelab.instruments.virtual.wt310.settings import Settings


class NumericValue(NamedTuple):
    number: float
    full_scale: float = 0.0
    digits: int = 5  # 0 for a whole number


Values = dict[str, NumericValue]
"""By function. One that is missing has no data."""

# The FLOat format has finite stand-ins. Assumed to be those of the WT3001E and the WT1600.
_STAND_INS = {"NAN": bytes.fromhex("7E951BEE"), "INF": bytes.fromhex("7E94F56A")}


class Display:
    """Scaling, averaging and maximum hold. Make a new one to forget earlier updates."""

    def __init__(self) -> None:
        self._recent: dict[str, deque[float]] = {}
        self._extremes: dict[str, float] = {}

    def show(self, settings: Settings, measured: InputReading) -> Values:
        u, i = measured.voltage, measured.current
        u_ratio, i_ratio, p_ratio = settings.ratios
        u_range, i_range = settings.voltage_range_v, settings.current_range_a
        power_peaks = (u.mean * i.highest, u.mean * i.lowest)
        values = {
            "URANge": NumericValue(u_range, digits=4),
            "IRANge": NumericValue(i_range, digits=4),
        }
        for name, reading, highest, lowest, check, ratio, full in (
            ("U", u.reading, u.highest, u.lowest, u.check, u_ratio, u_range),
            ("I", i.reading, i.highest, i.lowest, i.check, i_ratio, i_range),
            (
                "P",
                measured.power_w,
                max(power_peaks),
                min(power_peaks),
                u.check | i.check,
                p_ratio,
                u_range * i_range,
            ),
        ):
            reading = math.inf if check & OVER else self._average(settings, name, reading)
            for function, number, extreme in (
                (name, reading, max),
                (f"{name}PPeak", highest, max),
                (f"{name}MPeak", lowest, min),
            ):
                if settings.max_hold:
                    number = extreme(number, self._extremes.get(function, number))
                    self._extremes[function] = number
                values[function] = NumericValue(number * ratio, full * ratio)
        return values

    def _average(self, settings: Settings, name: str, reading: float) -> float:
        if not settings.averaging:
            return reading
        count = settings.averaging_count
        linear = settings.averaging_type == "LINear"
        recent = self._recent.setdefault(name, deque(maxlen=count if linear else 1))
        if recent and not linear:
            reading = recent[0] + (reading - recent[0]) / count
        recent.append(reading)
        return sum(recent) / len(recent)


def integrated(sums: dict[str, float]) -> Values:
    values = {name: NumericValue(total, digits=6) for name, total in sums.items()}
    return values | {"TIME": NumericValue(sums["TIME"], digits=0)}


def encode(values: Values, functions: Sequence[str], number_format: str) -> bytes:
    texts = [_text(values.get(function)) for function in functions]
    if number_format == "ASCii":
        return ",".join(texts).encode()
    block = b"".join(_STAND_INS.get(text) or struct.pack(">f", float(text)) for text in texts)
    length = str(len(block))
    return f"#{len(length)}{length}".encode() + block


def _text(value: NumericValue | None) -> str:
    if value is None:
        return "NAN"
    if math.isinf(value.number):
        return "INF"
    if not value.digits:
        return str(int(value.number))
    return nr3(value.number, value.digits, value.full_scale)
