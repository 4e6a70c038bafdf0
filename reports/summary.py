"""summary.csv: a row for each case, in SI units."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from joulelab.analysis.metrics import METRICS
from joulelab.analysis.results import QUANTILES, Result
from joulelab.analysis.uncertainty import Quantity, parts_of
from joulelab.reports.labels import PROJECTED_LABELS, size_names


def summary_table(results: Sequence[Result]) -> pd.DataFrame:
    sizes = size_names(results)
    parameters = dict.fromkeys(name for each in results for name in each.parameters)
    projected = [name for name in PROJECTED_LABELS if any(name in r.metrics for r in results)]
    return table_of([_row(result, parameters, sizes, projected) for result in results])


def table_of(rows: Sequence[dict[str, object]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    whole = [name for name in table if str(name).endswith("_bytes") or name in ("clock_hz", "runs")]
    return table.astype(dict.fromkeys(whole, "Int64"))


def operations_table(results: Sequence[Result]) -> pd.DataFrame | None:
    """A row for each single operation whose energy a fast meter resolved."""
    keys = ("bench", "workload", "implementation", "operation", "source")
    tables = [
        pd.DataFrame(
            {
                **{key: getattr(result.case, key) for key in keys},
                **result.parameters,
                "time_s": result.repeats.laps_s,
                "energy_j": energies_j,
            }
        )
        for result in results
        if result.repeats is not None and (energies_j := result.lap_energies_j) is not None
    ]
    return pd.concat(tables, ignore_index=True) if tables else None


def write_csv(table: pd.DataFrame, path: Path) -> None:
    texts = table.select_dtypes(exclude="number").map(as_text_in_a_spreadsheet)
    table.assign(**texts).to_csv(path, index=False, float_format="%.9g", lineterminator="\n")


def quantity_columns(name: str, quantity: Quantity | None) -> dict[str, float | None]:
    parts = parts_of(quantity).items()
    return {name if part == "value" else f"{name}_{part}": number for part, number in parts}


def _row(
    result: Result, parameters: dict[str, None], sizes: Sequence[str], projected: Sequence[str]
) -> dict[str, object]:
    case, cycles = result.case, result.cycles
    row: dict[str, object] = {
        "bench": case.bench,
        "target": case.target,
        "workload": case.workload,
        "implementation": case.implementation,
        "operation": case.operation,
        "source": case.source,
        "status": result.status,
        "conforms": result.conforms,
        "work_unit": "bit" if result.work_bits else "op",
        "windows": len(result.repeats.windows) if result.repeats else 0,
        "cycles_per_op": cycles.get("per_op"),
        "cycle_kind": result.cycle_kind,
        **(parameters | result.parameters),
    }
    for name in METRICS:
        row.update(quantity_columns(name, result.metrics.get(name)))
    row.update({f"cycles_{name}": cycles.get(name) for name in QUANTILES})
    energies_j = result.single_energies_j
    row.update({f"energy_{name}_j": energies_j.get(name) for name in QUANTILES})
    row.update({f"{name}_bytes": size for name, size in result.footprint.items()})
    for name in sizes:  # a workload's own may have the name of another column
        column = f"{name}_bytes"
        row[f"size_{column}" if column in row else column] = result.sizes.get(name)
    for name in projected:
        row.update(quantity_columns(name, result.metrics.get(name)))
    said, machine = result.reported, result.device and result.device.machine
    return {
        **row,
        "runs": result.runs,
        "surveyed_inputs": result.surveyed[0],
        "surveyed_runs": result.surveyed[1],
        "hash_share": said and said.hash_share,
        "energy_from": _energy_from(result),
        "cpu_model": machine and machine.model,
        "governor": machine and machine.governor,
        "cpu_temperature_c": result.cpu_temperature_c,
        "idle_state": case.settings.get("idle"),
        "citation": result.citation,
        "basis": result.basis,
        "flagged": ";".join(c.name for c in result.doubts),
        "unmet": ";".join(c.name for c in result.checks if c.is_unmet_rule),
        "remarks": ";".join(c.name for c in result.checks if c.is_remark),
        "unchecked": ";".join(c.name for c in result.checks if c.status == "unchecked"),
        "reason": result.reason,
    }


def _energy_from(result: Result) -> str | None:
    if "energy_per_op_j" not in result.metrics or result.mark in ("published", "projected"):
        return None
    return "rapl" if result.is_unmetered else "meter"


def as_text_in_a_spreadsheet(cell: object) -> object:
    formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if formula else cell
