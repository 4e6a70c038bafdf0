"""Finding the channel that an option names, and its values in base units."""

from dataclasses import replace

import numpy as np

from joulelab.errors import InputError
from joulelab.instruments.formats.table.cells import SCPI_INFINITY, SCPI_NAN
from joulelab.instruments.formats.table.headers import split_header, unit_of
from joulelab.instruments.formats.trace import Channel, Floats, TraceFile, Unit

_SPELLINGS = {
    "s": "s, ms, us, min, h or d",
    "A": "A, mA or uA",
    "V": "V or mV",
    "W": "W, mW or uW",
    "J": "J, mJ or Wh",
}


def scaled(values: Floats, channel: Channel) -> Floats:
    if channel.unit is None:  # a marker needs none
        return values
    if len(values) and not -SCPI_INFINITY < values.min() <= values.max() < SCPI_INFINITY:
        size = np.abs(values)
        coded = np.where((size > SCPI_NAN) & (size < np.inf), np.nan, np.inf)
        values = np.where(size >= SCPI_INFINITY, coded, values)
    size_of_unit = channel.unit.size
    # Dividing by 1000 is exact for whole milliseconds, and multiplying by 0.001 is not.
    return values if size_of_unit == 1 else values / float(1 / size_of_unit)


def find_channel(trace: TraceFile, option: str, name: str) -> Channel:
    tests = (
        lambda channel: channel.name == name,
        lambda channel: channel.name.casefold() == name.casefold(),
        lambda channel: split_header(channel.name)[0].casefold() == name.casefold(),
        lambda channel: str(channel.number) == name,
    )
    for test in tests:
        found = list(filter(test, trace.channels))
        if len(found) == 1:
            return found[0]
        if found:
            numbers = " and ".join(str(channel.number) for channel in found)
            raise InputError(
                f"{trace.path}: {name!r} names channels {numbers}; give {option} a number."
            )
    raise InputError(f"{trace.path}: {option}: there is no channel {name!r}. {listing(trace)}")


def named(trace: TraceFile, option: str, text: str, base: str) -> Channel:
    name, _, spelling = text.rpartition(":")
    unit = unit_of(spelling) if name else None
    channel = find_channel(trace, option, name if unit else text)
    channel = replace(
        channel, unit=unit or channel.unit or (Unit(base) if channel.in_base_units else None)
    )
    if channel.unit is None:
        raise InputError(
            f"{trace.path} gives no unit for {channel.name!r}. Give "
            f"{with_unit(option, channel, base)}."
        )
    if channel.unit.base != base:
        hint = (
            " Add --shunt if it is the voltage across one."
            if (base, base_of(channel)) == ("A", "V")
            else ""
        )
        raise InputError(f"{trace.path}: {option} needs {base}, but {shown(channel)} is not.{hint}")
    return channel


def base_of(channel: Channel) -> str | None:
    return channel.unit.base if channel.unit else None


def shown(channel: Channel) -> str:
    if channel.unit is None:
        return f"{channel.name!r} (no unit)"
    return f"{channel.name!r} ({channel.unit})"


def listing(trace: TraceFile) -> str:
    return f"Its channels are {', '.join(map(shown, trace.channels[:24]))}."


def with_unit(option: str, channel: Channel, base: str) -> str:
    """Return how to state a channel's unit. It names none, as a wrong one gives a wrong number."""
    return f"{option} '{channel.name}:UNIT' with its unit ({_SPELLINGS[base]})"
