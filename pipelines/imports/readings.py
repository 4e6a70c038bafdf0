"""A trace as powers over spans of time: from its file, or as an import has stored them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from joulelab.analysis.signals.timeline import Spans, Timeline
from joulelab.analysis.uncertainty.propagation import Floats
from joulelab.instruments.formats.roles.assign import assign_roles
from joulelab.instruments.formats.roles.samples import read_marker, read_samples
from joulelab.instruments.formats.trace import Channel, TraceFile, UnusedMarks
from joulelab.pipelines.imports.request import TraceRequest
from joulelab.records import HowRead


class TraceReadings(Protocol):
    path: Path
    columns: tuple[str, ...]  # `power_w`, then `voltage_v` and `marker` if it has them

    def parts(self) -> Iterator[Spans]: ...

    def markers(self) -> Iterator[Floats]: ...

    def how(self) -> HowRead:
        """Return what is known from the parts that have been read."""


class FileReadings:
    def __init__(self, trace: TraceFile, request: TraceRequest) -> None:
        self.path, self._trace, self._max_gap_s = trace.path, trace, request.max_gap_s
        self._roles = roles = assign_roles(trace, request.channels)
        optional = {"voltage_v": roles.voltage, "marker": roles.trigger}
        self.columns = (
            "power_w",
            *(n for n, each in optional.items() if isinstance(each, Channel)),
        )

    def parts(self) -> Iterator[Spans]:
        roles = self._roles
        rate_hz = roles.time if isinstance(roles.time, float) and not roles.index else None
        self._timeline = Timeline(str(self.path), rate_hz, self._max_gap_s)
        return self._timeline.spans(
            (each.time_s, [c for c in (each.power_w, each.voltage_v, each.marker) if c is not None])
            for each in read_samples(self._trace, roles)
        )

    def markers(self) -> Iterator[Floats]:
        assert self._roles.trigger is not None
        return read_marker(self._trace, self._roles.trigger)

    def how(self) -> HowRead:
        trace, roles, timeline = self._trace, self._roles, self._timeline
        return HowRead(
            channels=f"Read as {trace.origin}. " * bool(trace.origin) + roles.describe(),
            flaws=tuple(map(str, trace.flaws)),
            unused_marks=tuple(str(flaw) for flaw in trace.flaws if isinstance(flaw, UnusedMarks)),
            readings=timeline.readings,
            period_s=timeline.period_s,
            origin_s=timeline.origin_s,
            first_stamp=roles.time.first_stamp if isinstance(roles.time, Channel) else None,
            gaps=timeline.gaps,
            longest_gap=timeline.longest_gap,
            marks=tuple(trace.marks),
            ops=trace.ops,
            voltage_v=roles.voltage if isinstance(roles.voltage, float) else None,
        )


class StoredReadings:
    """An import's samples file. Each row has a reading's end, which is the next one's start."""

    def __init__(self, path: Path, how: HowRead) -> None:
        import pyarrow.parquet as pq  # `analyze` does without

        self.path, self._how, self._file = path, how, pq.ParquetFile(path)
        self.columns = tuple(self._file.schema_arrow.names[1:])

    def parts(self) -> Iterator[Spans]:
        start_s = 0.0
        for ends_s, *columns in self._groups(["end_s", *self.columns]):
            yield Spans(np.append(start_s, ends_s), columns)
            start_s = ends_s[-1]

    def markers(self) -> Iterator[Floats]:
        return (values for (values,) in self._groups(["marker"]))

    def how(self) -> HowRead:
        return self._how

    def _groups(self, names: list[str]) -> Iterator[list[Floats]]:
        for group in range(self._file.num_row_groups):
            table = self._file.read_row_group(group, names, use_threads=False)
            yield [table[name].to_numpy() for name in names]


def store_readings(readings: TraceReadings, path: Path) -> HowRead:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema(dict.fromkeys(("end_s", *readings.columns), pa.float64()))
    options = {"compression": "zstd", "use_dictionary": False, "use_byte_stream_split": True}
    with pq.ParquetWriter(path, schema, write_statistics=False, **options) as file:
        for part in readings.parts():
            file.write_table(pa.table([part.edges_s[1:], *part.columns], schema=schema))
    return readings.how()
