"""joulelab import"""

import logging
from argparse import Namespace
from pathlib import Path

from joulelab.analysis.verdicts import verdict
from joulelab.cli.commands.analyze import analyze
from joulelab.errors import InputError, JoulelabError
from joulelab.instruments.formats.benchmarks.detect import FORMATS, format_of
from joulelab.instruments.formats.traces.detect import open_trace
from joulelab.pipelines.imports.benchmarks import UNKNOWN, file_benchmarks
from joulelab.pipelines.imports.traces import ensure_experiment, file_trace
from joulelab.pipelines.store.kinds import BenchmarkOptions
from joulelab.pipelines.workspace import Workspace
from joulelab.records import Case, TraceOptions
from joulelab.reports.console.imports import found_json, print_found

log = logging.getLogger(__name__)


def main(arguments: Namespace) -> int:
    workspace, path = Workspace(), Path(arguments.trace)
    for name in ("workload", "operation", "implementation", "target"):
        if (text := getattr(arguments, name)) is not None and not text.strip():
            raise InputError(f"--{name} is empty.")
    if file_format := format_of(path):
        folder = _benchmarks(workspace, path, file_format, arguments)
    else:
        folder = _trace(workspace, path, arguments)
    log.info("Imported as %s", folder)
    log.info("%s", ensure_experiment(workspace, arguments.into))
    return 0


def _benchmarks(workspace: Workspace, path: Path, file_format: str, arguments: Namespace) -> Path:
    title = FORMATS[file_format].title
    for name in (*TraceOptions.model_fields, "plot", "replace"):
        if getattr(arguments, name) not in (None, []):
            option = f"--{name.replace('_', '-')}"
            raise InputError(f"{option} is for traces, and {path} is {title}.")
    options = BenchmarkOptions.model_validate(vars(arguments))
    folder, results = file_benchmarks(workspace, path, file_format, arguments.into, options)
    if arguments.json:
        print(found_json(file_format, results))
    else:
        print_found(title, results)
    return folder


def _trace(workspace: Workspace, path: Path, arguments: Namespace) -> Path:
    if arguments.workload is None or arguments.operation is None:
        if not path.is_file():
            open_trace(path)  # says what is wrong with it
        others = ", ".join(each.title for each in FORMATS.values())
        raise InputError(
            f"--workload and --operation are required for a trace. {path} is taken for one, as it "
            f"is none of these: {others}."
        )
    if arguments.clock is not None:
        raise InputError(f"--clock is for cycle counts, and {path} is taken for a trace.")
    if verdict(analyze(arguments).checks) == "fail":
        raise JoulelabError("The trace gives no result with these options, so it was not imported.")
    case = Case(
        bench=arguments.into,
        source="imported",
        target=arguments.target or UNKNOWN,
        workload=arguments.workload,
        implementation=arguments.implementation or UNKNOWN,
        operation=arguments.operation,
        settings={},
    )
    return file_trace(
        workspace, path, case, TraceOptions.model_validate(vars(arguments)), arguments.replace
    )
