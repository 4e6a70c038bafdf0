"""Recorded traces in data/. The file is kept as it is, beside the samples read from it."""

import logging
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import yaml

from joulelab import __version__
from joulelab.analysis.results.judge import judge_traces
from joulelab.analysis.results.origins import ImportedTraces, TraceResult
from joulelab.analysis.results.result import Result
from joulelab.analysis.signals.envelope import Envelope
from joulelab.analysis.verdicts import Check, verdict
from joulelab.configs.library import Library
from joulelab.configs.meter import MeterConfig
from joulelab.configs.meter_facts import changes, config_of, facts_of
from joulelab.configs.profile import Profile
from joulelab.errors import InputError
from joulelab.groups import grouped
from joulelab.instruments.formats.traces.detect import open_trace
from joulelab.pipelines.cache import cached
from joulelab.pipelines.imports.benchmarks import benchmark_results
from joulelab.pipelines.imports.readings import (
    FileReadings,
    StoredReadings,
    TraceReadings,
    store_readings,
)
from joulelab.pipelines.imports.reduce import reduce_trace
from joulelab.pipelines.imports.request import TraceRequest, request_of, spans_of
from joulelab.pipelines.locks import DEFAULT_WAIT_S, hold
from joulelab.pipelines.plan.plan import Plan
from joulelab.pipelines.store.originals import ORIGINALS, draft_with
from joulelab.pipelines.store.read import SAMPLES, checked, next_sequence, read_imports, sha256_of
from joulelab.pipelines.store.write import capture_id, publish
from joulelab.pipelines.workspace import Workspace, folder_name
from joulelab.records import Case, HowRead, Imported, TraceOptions

log = logging.getLogger(__name__)

Imports = list[tuple[Path, Imported]]


def file_trace(
    workspace: Workspace,
    path: Path,
    case: Case,
    options: TraceOptions,
    replacing: str | None = None,
) -> Path:
    """Add a trace as a repeat of the case's others, but for those whose id matches `replacing`.

    The same stretch of the same file is no repeat. Read as before it adds nothing, and read in
    another way it replaces itself.
    """
    trace, bench = open_trace(path, options.sheet, options.decimal), workspace.captures(case.bench)
    request = request_of(options, Library(workspace.root), Profile(title=""))
    files = {f"{ORIGINALS}/{each.name}": each for each in (trace.path, *trace.companions)}
    checksums = {name: sha256_of(each) for name, each in files.items()}
    meter = facts_of(request.meter, options.meter) if request.meter and options.meter else None
    with hold(workspace.lock(f"bench-{case.bench}"), str(bench), DEFAULT_WAIT_S):
        earlier = _by_case(bench).get(case.key, [])
        in_use, now = _in_use(earlier), datetime.now(UTC)
        chosen = [r.id for _, r in in_use if replacing and fnmatchcase(r.id, Path(replacing).name)]
        if replacing not in (None, "*") and not chosen:
            known = ", ".join(record.id for _, record in in_use) or "none"
            raise InputError(f"--replace: the case has no import {replacing}. It has {known}.")
        sha256 = next(iter(checksums.values()))
        twins = [(folder, r) for folder, r in in_use if r.checksums[r.file] == sha256]
        for folder, twin in twins:
            if (
                (twin.options, twin.meter) == (options, meter)
                and set(chosen) <= {twin.id}
                and twin.how_read
            ):
                return folder
        draft = draft_with(bench, files, checksums)
        how = store_readings(FileReadings(trace, request), draft / SAMPLES)
        chosen += [twin.id for _, twin in twins if not _are_apart(twin.options, options, how)]
        record = Imported(
            joulelab=__version__,
            id=capture_id(now, case.workload),
            started=now,
            sequence=next_sequence(each for _, each in earlier),
            case=case,
            file=next(iter(files)),
            options=options,
            checksums=checksums | {SAMPLES: sha256_of(draft / SAMPLES)},
            replaces=tuple(dict.fromkeys(chosen)),
            how_read=how,
            meter=meter,
        )
        if chosen:
            log.info("It replaces %s.", ", ".join(dict.fromkeys(chosen)))
        if others := len(in_use) - len(set(chosen)):
            log.info("It is a repeat of %d earlier; --replace would put it in their place.", others)
        return publish(draft, record)


def _are_apart(a: TraceOptions, b: TraceOptions, how: HowRead) -> bool:
    """Whether two readings of one file are of other sheets, or of windows that do not overlap."""
    if a.sheet and b.sheet and a.sheet.casefold() != b.sheet.casefold():
        return True
    first, second = (spans_of(each, how) for each in (a, b))
    overlap = any(x.start_s < y.end_s and y.start_s < x.end_s for x in first for y in second)
    return bool(first and second) and not overlap


def ensure_experiment(workspace: Workspace, name: str) -> str:
    """Make an experiment that reports the imports under `name`, and say how to get at them."""
    entry, stem = (
        yaml.safe_dump({"imports": [name]}, default_flow_style=None, allow_unicode=True),
        folder_name(name),
    )
    if stem not in Library(workspace.root).names("experiments"):
        path = workspace.root / "configs" / "experiments" / f"{stem}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"# Any experiment can have this key, beside its workloads.\n{entry}", encoding="utf-8"
        )
    return (
        f"It appears in each experiment with `{entry.strip()}`: joulelab report {shlex.quote(stem)}"
    )


def imported_results(plan: Plan) -> Iterator[Result]:
    for name in dict.fromkeys(plan.experiment.imports):
        found = _by_case(plan.workspace.captures(name))
        benchmarks = benchmark_results(plan.workspace.captures(name))
        if not found and not benchmarks:
            raise InputError(
                f"{plan.workspace.captures(name)} holds no import. Correct `imports` in the "
                f"experiment, or use `joulelab import --into {shlex.quote(name)}`."
            )
        for imports in sorted(found.values(), key=lambda each: each[0][1].case.workload):
            yield _result(plan, imports)
        yield from benchmarks


def open_import(plan: Plan, folder: Path, record: Imported) -> tuple[TraceReadings, TraceRequest]:
    """Return an import's readings, and what was asked of them."""
    meter = config_of(record.meter) if record.meter else None
    today = meter and _meter_today(plan.library, record)
    if meter and today and meter.serial and today.serial == meter.serial:
        meter = meter.model_copy(update={"drift": today.drift})  # it is learnt by calibrating later
    request = request_of(record.options, plan.library, plan.profile, meter)
    paths = {file: checked(folder / file, sha256) for file, sha256 in record.checksums.items()}
    if record.how_read is not None:
        return StoredReadings(paths[SAMPLES], record.how_read), request
    return FileReadings(open_trace(paths[record.file]), request), request


def _reduced(plan: Plan, folder: Path, record: Imported) -> TraceResult:
    readings, request = open_import(plan, folder, record)
    reduce = partial(reduce_trace, name=record.id, scope=record.case.key, envelope=Envelope())
    inputs = record, request, datetime.now(UTC).date()
    return cached(plan.workspace, record.id, inputs, lambda: reduce(readings, request))


def _result(plan: Plan, imports: Imports) -> Result:
    in_use, case = _in_use(imports), imports[0][1].case
    traces, checks = [], list(_left_out(imports))
    for folder, record in in_use:
        try:
            traces.append((record, _reduced(plan, folder, record)))
        except InputError as error:
            if record.how_read is not None:
                raise
            for file, sha256 in record.checksums.items():
                checked(folder / file, sha256)  # damage stops a report, and a refusal does not
            detail = f"{error} Import {folder / record.file} again, as that says."
            return Result(case, case.workload, "fail", (Check("file", "fail", detail),))
        checks += _meter_check(plan.library, record)
    whole = judge_traces([trace for _, trace in traces], plan.profile)
    origin = ImportedTraces(tuple(traces))
    result = Result(case, case.workload, verdict(whole.checks), tuple(whole.checks), origin)
    if whole.repeats is not None:
        result = result.with_windows(whole.repeats, whole.metrics)
    return result.with_checks(*dict.fromkeys(checks))


def _meter_today(library: Library, record: Imported) -> MeterConfig | None:
    try:
        return library.open("meters", str(record.options.meter)).read(MeterConfig)
    except InputError:  # the import has all that it needs
        return None


def _meter_check(library: Library, record: Imported) -> Iterator[Check]:
    name = record.options.meter
    if name and record.meter is None:
        detail = (
            f"The import did not keep the config of {name}, so today's applies. Import it again."
        )
        yield Check("meter config", "unchecked", detail)
    elif record.meter and (today := _meter_today(library, record)):
        keys = changes(record.meter, facts_of(today, name))
        if keys:
            is_same = record.meter.serial and today.serial == record.meter.serial
            detail = (
                f"{name} has changed since the import, in {', '.join(f'`{key}`' for key in keys)}. "
                f"The config of that day applies{', but for `drift`' if is_same else ''}. If it "
                "was wrong, import the file again."
            )
            yield Check("meter config", "warn", detail, affects="nothing")


def _left_out(imports: Imports) -> Iterator[Check]:
    in_use = _in_use(imports)
    files = {record.checksums[record.file] for _, record in in_use}
    others = {r.checksums[r.file]: Path(r.file).name for _, r in imports}
    if names := [name for sha256, name in others.items() if sha256 not in files]:
        detail = (
            f"Replaced, and not used: {', '.join(names)}. Import one again to make it a repeat."
        )
        yield Check("imports", "warn", detail, affects="nothing")


def _by_case(bench: Path) -> dict[str, Imports]:
    return grouped(read_imports(bench).items(), lambda each: each[1].case.key)


def _in_use(imports: Imports) -> Imports:
    replaced = {name for _, record in imports for name in record.replaces or ()}
    first = max((n for n, (_, r) in enumerate(imports) if r.replaces is None), default=0)
    kept = [each for each in imports[first:] if each[1].id not in replaced]
    # Two labs may each have imported the same file in the same way.
    return list({(r.checksums[r.file], r.options): (folder, r) for folder, r in kept}.values())
