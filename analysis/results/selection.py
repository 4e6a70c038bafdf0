"""Picking results: for a config's `select`, a command's argument, or a call in Python."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from joulelab.analysis.results.parameters import PARAMETERS, parameter
from joulelab.analysis.results.result import Result
from joulelab.configs.reporting.select import Select
from joulelab.errors import InputError
from joulelab.text import suggestion

_COLUMNS = {name: p.column for p in PARAMETERS.values() for name in (p.heading, p.name)}


def chosen(results: Iterable[Result], select: Select) -> list[Result]:
    """Return the results that match each key of `select` in any of its patterns."""
    wanted = select.model_dump(exclude={"parameters"})
    wanted |= {_COLUMNS.get(name, name): patterns for name, patterns in select.parameters.items()}
    return [
        result
        for result in results
        if all(
            any(fits(result, key, each, is_pattern=True) for each in patterns)
            for key, patterns in wanted.items()
            if patterns
        )
    ]


def narrowed(results: Sequence[Result], key: str, wanted: object, lack: str) -> list[Result]:
    """Return the results that fit. If none does, the error starts with `lack`."""
    if found := [result for result in results if fits(result, key, wanted)]:
        return found
    known = {str(value) for result in results if (value := result.identity.get(key)) is not None}
    raise InputError(f"{lack}; {suggestion(str(wanted), known)}")


def fits(result: Result, key: str, wanted: object, *, is_pattern: bool = False) -> bool:
    """Whether a key of a result's identity is `wanted`: as a number, as its text, or as tables
    show it. So 24e6, "24000000" and "24 MHz" are one clock."""
    value = result.identity.get(key)
    text, pattern = parameter(key).shown(value), str(wanted)
    if key in result.parameters:
        text, pattern = text.replace(" ", ""), pattern.replace(" ", "")
    if value == wanted or text == pattern or (value is not None and str(value) == str(wanted)):
        return True
    return is_pattern and fnmatchcase(text, pattern)
