"""The parameters that an experiment may sweep, and which of them tell its cases apart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from joulelab.units import format_bytes, format_quantity

# By their columns in summary.csv, with their headings. A workload may have more of its own.
PARAMETERS = {
    "scheme_source": "code",
    "code_path": "path",
    "flags": "flags",
    "clock_hz": "clock",
    "payload_bytes": "payload",
}


def swept(rows: Iterable[Mapping[str, object]], names: Iterable[str]) -> list[str]:
    """Those of `names` that differ between rows of one implementation on one bench."""
    names = list(dict.fromkeys(names))
    seen: dict[tuple[object, ...], set[object]] = defaultdict(set)
    for row in rows:
        for name in names:
            own = (name, row["bench"], row["workload"], row["implementation"])
            seen[own].add(row.get(name) or None)
    differing = {key[0] for key, values in seen.items() if len(values - {None}) > 1}
    return [name for name in names if name in differing]


def shown(name: str, value: object) -> str:
    if value in (None, ""):
        return ""
    if name == "clock_hz":
        return format_quantity(float(str(value)), "Hz")
    if name == "payload_bytes":
        return format_bytes(int(str(value)))
    return str(value).partition("/")[0] if name == "scheme_source" else str(value)


def column_name(parameter: str) -> str:
    """As figures and tables call it. There, `code` is the size of the code."""
    own = {"scheme_source": "origin", "code_path": "code-path"}
    return (PARAMETERS | own).get(parameter, parameter)
