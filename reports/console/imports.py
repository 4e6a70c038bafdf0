"""What `joulelab import` prints of another tool's results."""

import json
from collections.abc import Sequence

from joulelab.analysis.results.origins import ToolReport
from joulelab.analysis.results.result import Result
from joulelab.reports.console.terminal import print_table
from joulelab.units import format_quantity

_NAMES = ("workload", "implementation", "operation")
_FOOTPRINT = ("stack", "code", "flash", "ram")


def print_found(title: str, results: Sequence[Result]) -> None:
    rows = [_cells(result) for result in results]
    header = [name for name in rows[0] if any(row[name] for row in rows)]
    print(f"IMPORTED from {title}. It has no energies and no error bars.")
    numeric = range(len(_NAMES), len(header))
    print_table(header, [[row[name] for name in header] for row in rows], numeric)


def found_json(file_format: str, results: Sequence[Result]) -> str:
    rows = [
        {
            **result.case.model_dump(exclude={"settings"}),
            **result.case.settings,
            "status": result.status,
            "time_per_op_s": _time_s(result),
            "cycles": result.cycles,
            "cycle_kind": result.cycle_kind,
            "times_s": result.single_times_s,
            "runs": result.runs,
            "hash_share": result.hash_share,
            **{f"{name}_bytes": result.footprint.get(name) for name in _FOOTPRINT},
            "sizes": result.sizes,
            "provenance": result.origin.provenance,
        }
        for result in results
        if isinstance(result.origin, ToolReport)
    ]
    return json.dumps({"format": file_format, "results": rows}, indent=1)


def _time_s(result: Result) -> float | None:
    time = result.metrics.get("time_per_op_s")
    return None if time is None else time.value


def _cells(result: Result) -> dict[str, str]:
    time_s = _time_s(result)

    def shown(value: object, form: str = ".0f") -> str:
        return "" if value is None else format(value, form)

    return {
        **{name: getattr(result.case, name) for name in _NAMES},
        "message/B": shown(result.case.settings.get("payload_bytes")),
        "runs": shown(result.runs),
        "mean cycles": shown(result.cycles.get("per_op")),
        "median cycles": shown(result.cycles.get("median")),
        "time/op": "" if time_s is None else format_quantity(time_s, "s", 5),
        "stack/B": shown(result.footprint.get("stack")),
        "hashing": shown(result.hash_share, ".1%"),
        "code/B": shown(result.footprint.get("code")),
    }
