"""From an experiment's entry to a workload with all that it refers to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from joulelab.configs.experiment import Selection
from joulelab.configs.library import Library
from joulelab.configs.parsing.document import Document, Key
from joulelab.configs.parsing.fields import first_problem
from joulelab.configs.source import SchemeSource
from joulelab.configs.workload import Workload
from joulelab.firmware.folders import ROOT
from joulelab.firmware.recipe import is_shipped
from joulelab.firmware.scheme import without_comments

Place = tuple[Document, Key]

_TABLE = re.compile(r"\bjl_operations\s*\[[^]]*\]\s*=\s*\{(.*?)\}\s*;", re.DOTALL)
_PAYLOAD_BYTES = 64  # of a lone C file that takes a payload


@dataclass(frozen=True)
class ResolvedWorkload:
    name: str
    workload: Workload
    code: tuple[Path, ...]
    source: SchemeSource | None = None
    common: SchemeSource | None = None
    peer_source: SchemeSource | None = None
    places: tuple[str, ...] = ()  # of what is the user's own, which its name does not tell


def resolve(library: Library, selection: Selection, by: Place) -> ResolvedWorkload:
    home = by[0].path.parent
    if selection.name.endswith(".c"):
        found = _lone_file((home / Path(selection.name).expanduser()).resolve(), by)
        return replace(found, places=(library.place_of(home, selection.name),))
    document = library.open("workloads", selection.name, by)
    workload, folder = document.read(Workload), document.path.parent
    code = {name: _code(folder, name) for name in (*workload.adapter, *workload.code)}
    places = [library.place_of(folder, n) for n, path in code.items() if not is_shipped(path)]
    if document.path.stem != selection.name:  # it is named by its path
        places.insert(0, library.place_of(home, selection.name))
    resolved = ResolvedWorkload(
        document.path.stem, workload, tuple(code.values()), places=tuple(places)
    )
    reference = workload.source
    place: Place = (document, ("source",))
    if selection.source is not None:
        reference, place = selection.source, (by[0], (*by[1], "source"))
    if reference is None:
        return resolved
    source, own, where = _source(library, reference, place)
    common = _source(library, source.common, (own, ("common",)))[0] if source.common else None
    return replace(resolved, source=source, common=common, places=(*places, *where))


def for_machine(
    library: Library, resolved: ResolvedWorkload, own: Mapping[str, str]
) -> ResolvedWorkload:
    """Return the workload with the source that a Linux bench names in place of its own."""
    name = resolved.source and own.get(str(resolved.source.name))
    if not name:
        return resolved
    document = library.open("sources", name)
    source = document.read(SchemeSource).seen_from(document.path.parent, name)
    return replace(resolved, source=source, peer_source=resolved.source)


def _code(folder: Path, name: str) -> Path:
    """A shipped folder is found by its name."""
    own, shipped = folder / Path(name).expanduser(), ROOT / "workloads" / name
    return shipped if shipped.exists() and not own.exists() else own.resolve()


def _source(
    library: Library, reference: str, by: Place
) -> tuple[SchemeSource, Document, list[str]]:
    """Return a source, the config that gives it, and its place if it is a folder. A folder may be
    named in place of a config, and need not exist until something is built."""
    path = by[0].path.parent / Path(reference).expanduser()
    is_config = reference.lower().endswith((".yaml", ".yml")) or path.is_file()
    if ("/" in reference or reference in (".", "..")) and not is_config:
        document, written = by[0], SchemeSource(path=reference)
        name = Path(reference).name.strip(".") or "local"
    else:
        document = library.open("sources", reference, by)
        written, name = document.read(SchemeSource), document.path.stem
    folder = document.path.parent
    where = [library.place_of(folder, f"{written.path}/{written.root}")] if written.path else []
    return written.seen_from(folder, name), document, where


def _lone_file(path: Path, by: Place) -> ResolvedWorkload:
    """Its operations are read from its text, as a report must not need a compiler."""
    try:
        text = without_comments(path)
    except OSError as error:
        raise by[0].error(by[1], f"{path}: {error.strerror}") from None
    table = _TABLE.search(text)
    operations = re.findall(r'"([^"]*)"', table[1]) if table else []
    if not operations:
        raise by[0].error(
            by[1], f'{path} has no table `jl_operations[] = {{{{"NAME", ...}}, ...}};`'
        )
    payload = f"{_PAYLOAD_BYTES} B" if "JL_PAYLOAD_BYTES" in text else None
    config = {"title": path.stem, "kind": "custom", "code": path.name, "payload": payload}
    try:
        workload = Workload.model_validate({**config, "operations": operations})
    except ValidationError as error:
        raise by[0].error(by[1], f"{path}: {first_problem(error)[1]}") from None
    return ResolvedWorkload(path.stem, workload, (path,))
