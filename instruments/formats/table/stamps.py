"""Clock times and dated stamps, as seconds from the midnight before the first."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from dateutil import parser

_CLOCK = re.compile(
    r"(?P<before>.*?)(?:(?<![\d:+])(?P<hours>\d{1,3}):(?P<minutes>[0-5]\d)(?::(?=\d))?"
    r"|(?<=\d{8}[T_ -])(?P<h>\d\d)(?P<m>\d\d)(?=\d\d))"
    r"(?P<seconds>(?<=[:\d])(?:[0-5]\d|60))?(?:[.,:](?P<fraction>\d+))?(?P<after>(?!\d).*)"
)
_SECONDS = re.compile(r"[0-5]\d(?:\.\d+)?")
_TWO_FIELDS = re.compile(r"(\d{1,3}):([0-5]\d)")
_DAYS = re.compile(r"(?:(\d+) days?,? ?)?")
_HOUR_S, _DAY_S = 3600, 86_400
_NO_DATE = datetime(4, 1, 1)  # noqa: DTZ001 (a leap year, so that any day fits)
_ORDERS = ((False, False), (True, False), (False, True))  # whether the day, or the year, is first


def is_stamp(cell: str) -> bool:
    return len(cell) < 80 and StampReader(has_two_fields(cell))(cell) is not None


def has_two_fields(cell: str) -> bool:
    """Whether it is like `12:30`, which may be hours and minutes, or minutes and seconds."""
    return _TWO_FIELDS.fullmatch(cell.strip()) is not None


@lru_cache(maxsize=64)
def _readings(text: str) -> tuple[datetime, ...]:
    """Return what a stamp means in each order of day, month and year; nothing if it is no stamp."""
    with suppress(ValueError, OverflowError):
        return tuple(
            parser.parse(
                text, default=_NO_DATE, dayfirst=d, yearfirst=y, tzinfos=lambda _, s: s or 0
            )
            for d, y in (_ORDERS[:1] if re.match(r"\d{4}", text) else _ORDERS)
        )
    return ()


class StampReader:
    """Reads one column's stamps in order. With `two_fields`, it counts in the last field's unit."""

    def __init__(self, two_fields: bool = False) -> None:
        self._two_fields = two_fields
        self._dates: tuple[datetime, ...] = ()
        self._passed_s = 0  # in whole days, or whole turns of a clock with no date
        self._last_s = 0.0
        # The text before and after the last stamp's seconds, and the start of its minute.
        self._minute: tuple[str, str, float] | None = None

    def __call__(self, cell: str) -> float | None:
        cell = cell.strip().strip("[]")
        if self._two_fields:
            fields = _TWO_FIELDS.fullmatch(cell)
            turn = 24 * 60 if self._last_s // 60 == 23 else 60 * 60
            return self._on_a_dial(60 * int(fields[1]) + int(fields[2]), turn) if fields else None
        if self._minute is not None:
            before, after, start_s = self._minute
            seconds = cell[len(before) : len(cell) - len(after)]
            if cell.startswith(before) and cell.endswith(after) and _SECONDS.fullmatch(seconds):
                return start_s + float(seconds)
        match = None if has_two_fields(cell) else _CLOCK.fullmatch(cell)
        return self._parse(cell, match) if match else None

    def _parse(self, cell: str, match: re.Match[str]) -> float | None:
        hours, minutes = int(match["hours"] or match["h"]), int(match["minutes"] or match["m"])
        days, fraction = _DAYS.fullmatch(match["before"]), float(f"0.{match['fraction'] or 0}")
        self._minute = None
        if match["fraction"] and not match["seconds"]:  # a spreadsheet's mm:ss.0
            return self._on_a_dial(60 * hours + minutes + fraction, _HOUR_S) if days else None
        start_s: float | None
        if days and not match["after"]:
            start_s = self._on_a_dial(
                _HOUR_S * hours + 60 * minutes + _DAY_S * int(days[1] or 0), _DAY_S
            )
        else:
            text = f"{match['before'].rstrip('T_,- ')} {hours}:{minutes:02}:00 {match['after']}"
            start_s = self._dated(_readings(text.strip()))
        if start_s is not None and match["seconds"]:
            end = max(match.end("seconds"), match.end("fraction"))
            self._minute = cell[: match.start("seconds")], cell[end:], start_s
        return None if start_s is None else start_s + int(match["seconds"] or 0) + fraction

    def _on_a_dial(self, time_s: float, turn_s: int) -> float:
        # A clock that is set back, or a second run, must still show as time running backwards.
        self._passed_s += turn_s if 0.9 * turn_s < self._last_s - time_s < turn_s else 0
        self._last_s = time_s
        return self._passed_s + time_s

    def _dated(self, dates: tuple[datetime, ...]) -> float | None:
        if not dates:
            return None
        zone = dates[0].utcoffset() or timedelta()
        time_s = _HOUR_S * dates[0].hour + 60 * dates[0].minute - zone.total_seconds()
        if dates[0].date() == _NO_DATE.date():
            return self._on_a_dial(time_s, _DAY_S)
        # 01/02 may be a day after 31/01 or after 01/01. The nearer reading is the true one, unless
        # the trace has a gap of a month, which is then still reported as a gap.
        steps = (
            (new.date() - old.date()).days for old, new in zip(self._dates, dates, strict=False)
        )
        self._passed_s += _DAY_S * min(steps, key=abs, default=0)
        self._dates, self._last_s = dates, time_s
        return self._passed_s + time_s
