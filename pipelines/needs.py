"""The files that a report rests on, found by watching what it opens."""

import functools
import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from joulelab.configs.document import Document, documents_opened
from joulelab.pipelines.gaps import numbering
from joulelab.pipelines.plan import Plan, load_plan
from joulelab.pipelines.report import gather
from joulelab.pipelines.store import MANIFEST, MANIFEST_SUM, read_records
from joulelab.pipelines.verifying import MODELS
from joulelab.pipelines.workspace import Workspace
from joulelab.records import Manifest, Stored, Unbuilt
from joulelab.reports.report import Report

_WATCHERS: list[set[Path]] = []


@dataclass(frozen=True)
class Wanted:
    """The arguments of one `joulelab report`."""

    experiment: str
    bench: str | None = None
    full: bool = False

    @property
    def command(self) -> str:
        bench = [] if self.bench is None else ["--bench", self.bench]
        return shlex.join(["joulelab", "report", self.experiment, *bench, *["--full"] * self.full])

    def plan(self) -> Plan:
        return load_plan(Workspace(), self.experiment, self.bench, full=self.full)


@dataclass
class Needs:
    """Of some reports of the workspace that is the current folder."""

    reports: list[tuple[Plan, Report]] = field(default_factory=list)
    documents: dict[Path, Document] = field(default_factory=dict)
    opened: set[Path] = field(default_factory=set)  # by anything, Python's imports too

    @functools.cached_property
    def named(self) -> list[Path]:
        """Files such as C and CSV, which a config names and a report reads. An SSH key is named
        and never read, and a font is read and never named."""
        opened = {path.resolve() for path in self.opened}
        found = [
            path
            for document in self.documents.values()
            for _, path in files_named_by(document)
            if path.resolve() in opened
        ]
        return sorted(set(found))

    @functools.cached_property
    def keys(self) -> set[str]:
        """Of the reports' cases, and of the stored ones that those have adopted."""
        results = [result for _, report in self.reports for result in report.results]
        planned = [c for plan, _ in self.reports for i in plan.images.values() for c in i.cases]
        adopted = {each.window.case for r in results for each in r.captured if each.window.case}
        unplaced = {case.unplaced.key for case in planned}
        return {case.key for case in (*planned, *(r.case for r in results))} | adopted | unplaced

    @functools.cached_property
    def records(self) -> dict[Path, Stored]:
        """Those that were read, and every other measurement of their cases: a reviewer is to see
        the series that were replaced or left out, too."""
        in_data = [path.parts for path in self.opened if path.parts[:1] == ("data",)]
        used = {Path(*p[:3]) for p in in_data if p[3:] not in ((), (MANIFEST,), (MANIFEST_SUM,))}
        found: dict[Path, Stored] = {}
        for bench in sorted({Path(*parts[:2]) for parts in in_data if parts[3:] == (MANIFEST,)}):
            found |= _related(bench, used, self.keys)
        return dict(sorted(found.items()))


def needs_of(wanted: Sequence[Wanted]) -> Needs:
    with documents_opened() as documents, _files_opened() as opened:
        plans = [each.plan() for each in wanted]
        reports = [(plan, gather(plan)) for plan in plans]
    return Needs(reports, {document.path: document for document in documents}, opened)


def files_named_by(document: Document) -> Iterator[tuple[str, Path]]:
    """Each value that is the path of a file, as seen from the config's folder."""
    for value in sorted(document.values):
        path = document.path.parent / os.path.expanduser(value)  # noqa: PTH111, it never raises
        if os.path.isfile(path):  # noqa: PTH113, nor does this for a paragraph of text
            yield value, path


def _related(bench: Path, used: set[Path], keys: set[str]) -> dict[Path, Stored]:
    records: dict[Path, Stored] = {}
    for model in dict.fromkeys(MODELS.values()):
        records |= read_records(bench, model)
    groups: dict[str, list[Path]] = defaultdict(list)
    for folder, record in records.items():
        for group in _groups_of(record):
            groups[group].append(folder)
    due = [
        folder
        for folder, record in records.items()
        if folder in used
        or (isinstance(record, Manifest | Unbuilt) and not keys.isdisjoint(record.cases))
    ]
    found: dict[Path, Stored] = {}
    while due:
        folder = due.pop()
        found[folder] = records[folder]
        for group in _groups_of(records[folder]):
            due += groups.pop(group, [])
    return found


def _groups_of(record: Stored) -> list[str]:
    """A group is taken whole, or `verify` would find gaps in it."""
    return list(record.cases) if isinstance(record, Manifest) else [str(numbering(record))]


@contextmanager
def _files_opened() -> Iterator[set[Path]]:
    _install_hook()
    _WATCHERS.append(set())
    try:
        yield _WATCHERS[-1]
    finally:
        _WATCHERS.pop()


@functools.cache
def _install_hook() -> None:
    """Python cannot remove such a hook, so there is one for all watchers."""

    def hear(event: str, arguments: tuple[object, ...]) -> None:
        if _WATCHERS and event == "open" and isinstance(arguments[0], str | Path):
            for watcher in _WATCHERS:
                watcher.add(Path(arguments[0]))

    sys.addaudithook(hear)
