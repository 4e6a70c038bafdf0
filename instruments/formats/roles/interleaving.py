"""Tables whose rows take turns among several channels, which no mean may mix."""

from itertools import pairwise

from joulelab.errors import InputError
from joulelab.instruments.formats.table.cells import kind_of
from joulelab.instruments.formats.table.heading import cell_at
from joulelab.instruments.formats.table.names import tells_channels
from joulelab.instruments.formats.trace import Channel, TraceFile

_ROWS, _FEWEST_ROWS, _MOST_CHANNELS = 400, 6, 16


def refuse_interleaved(trace: TraceFile, trigger: Channel | None) -> None:
    rows = [row for row in trace.head[trace.first_row :][:_ROWS] if any(row)]
    for index in range(min(map(len, rows[:-1]), default=0) if len(rows) >= _FEWEST_ROWS else 0):
        cells, name = [cell_at(row, index) for row in rows[:-1]], cell_at(trace.header, index)
        labels = list(dict.fromkeys(cells))
        if not 1 < len(labels) <= min(_MOST_CHANNELS, len(cells) / 2):
            continue
        in_turn = cells[len(labels) :] == cells[: -len(labels)]
        often = sum(a != b for a, b in pairwise(cells)) > len(cells) / 4
        is_words = all(kind_of(label) == "text" and len(label) > 1 for label in labels)
        is_marker = trigger is not None and trigger.number == index + 1
        if not is_marker and ((in_turn and is_words) or (often and tells_channels(name))):
            raise InputError(
                f"{trace.path}: its rows are of several channels in turn, as the column "
                f"{name or index + 1!r} has {', '.join(map(repr, labels))}. Keep one channel's "
                "rows, or give each channel a column."
            )
