"""Opening a trace. Its kind is told by its content, never by its name."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from joulelab.errors import InputError
from joulelab.instruments.formats.streams import opened_zip
from joulelab.instruments.formats.table.delimited import open_delimited
from joulelab.instruments.formats.trace import Channel, Floats, TraceFile
from joulelab.instruments.formats.traces import energyrunner, jls, lpm01a, ppk2, ptdaemon, sigrok
from joulelab.instruments.formats.traces.makers import recognise_maker

_HEAD_BYTES = 1 << 18
_REFUSED = {
    b"\xd0\xcf\x11\xe0": "is an old or encrypted Excel file; save it as plain xlsx or CSV",
    b"\x1f\x8b\x08": "is packed with gzip; unpack it first",
}


def open_trace(path: Path, sheet: str | None = None, decimal: str | None = None) -> TraceFile:
    """Return a trace file. `sheet` chooses within a workbook; `decimal` is a table's mark."""
    if path.is_fifo() or path.is_char_device():  # it is read more than once
        raise InputError(f"{path} is a pipe or a device; save the trace to a file first.")
    try:
        trace = _open(path, sheet, decimal or "")
    except OSError as error:
        raise _unreadable(path, error) from None
    if sheet is not None and trace.sheet is None:
        raise InputError(f"--sheet is for a workbook, and {path} is none.")
    recognise_maker(trace)
    unguarded = trace.read

    def read(channels: Sequence[Channel]) -> Iterator[list[Floats]]:
        try:
            yield from unguarded(channels)
        except OSError as error:
            raise _unreadable(trace.path, error) from None

    trace.read = read
    return trace


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{error.filename or path}: {error.strerror or error}.")


def _open(path: Path, sheet: str | None, decimal: str) -> TraceFile:
    if path.is_dir():
        return energyrunner.open_folder(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _open_zip(path, sheet, decimal)
    if head.startswith(b"PAR1") and b"\0" in head:
        from joulelab.instruments.formats.traces.parquet import open_parquet

        return open_parquet(path)
    for magic, reason in _REFUSED.items():
        if head.startswith(magic):
            raise InputError(f"{path} {reason}.")
    for recognises, opener in (
        (jls.is_jls, jls.open_jls),
        (energyrunner.is_energy, energyrunner.open_energy),
        (energyrunner.is_timestamps, energyrunner.open_timestamps),
        (ppk2.is_export, ppk2.open_export),
        (ptdaemon.is_log, ptdaemon.open_log),
        (lpm01a.is_log, lpm01a.open_log),
    ):
        if recognises(head):
            return opener(path)
    return open_delimited(path, decimal)


def _open_zip(path: Path, sheet: str | None, decimal: str) -> TraceFile:
    with opened_zip(path) as archive:
        names = set(archive.namelist())
    if {"version", "metadata"} <= names:
        return sigrok.open_session(path)
    if {"session.raw", "metadata.json"} <= names:
        return ppk2.open_session(path)
    if "[Content_Types].xml" in names and any(name.startswith("xl/") for name in names):
        from joulelab.instruments.formats.traces.xlsx import open_xlsx

        return open_xlsx(path, sheet, decimal)
    raise InputError(
        f"{path} is a ZIP archive, but no sigrok session, PPK2 session or xlsx workbook."
    )
