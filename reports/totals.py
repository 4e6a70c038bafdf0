"""The sum of each scheme's operations, such as a whole key exchange."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import pandas as pd

from joulelab.analysis.metrics.combine import total
from joulelab.analysis.metrics.registry import METRICS
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.reports.labels import scheme_labels
from joulelab.reports.summary import quantity_columns, table_of


@dataclass(frozen=True)
class Total:
    label: str
    parts: list[Result]
    energy: Quantity | None
    time: Quantity

    @property
    def operations(self) -> str:
        return "+".join(part.case.operation for part in self.parts)


def totals_of(results: Sequence[Result]) -> list[Total]:
    totals = []
    for label, group in groupby(zip(scheme_labels(results), results, strict=True), lambda x: x[0]):
        parts = [result for _, result in group]
        repeats = [part.repeats for part in parts if part.repeats and not part.work_bits]
        if len(repeats) == len(parts) > 1:
            metered = all("power_w" in p.metrics and p.metrics["power_w"].u for p in parts)
            energy = total(repeats, METRICS["energy"]) if metered else None
            totals.append(Total(label, parts, energy, total(repeats, METRICS["time"])))
    return totals


def totals_table(totals: Sequence[Total]) -> pd.DataFrame:
    keys = ("bench", "target", "workload", "implementation", "source")
    return table_of(
        [
            {
                **{key: getattr(each.parts[0].case, key) for key in keys},
                **each.parts[0].parameters,
                "operations": each.operations,
                **quantity_columns("energy_j", each.energy),
                **quantity_columns("time_s", each.time),
            }
            for each in totals
        ]
    )
