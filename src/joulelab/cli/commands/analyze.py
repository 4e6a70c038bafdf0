"""joulelab analyze"""

from argparse import Namespace
from pathlib import Path

from joulelab.analysis.results.origins import TraceResult
from joulelab.analysis.signals.envelope import Envelope
from joulelab.analysis.verdicts import verdict
from joulelab.configs.library import Library
from joulelab.configs.profile import Profile
from joulelab.errors import InputError
from joulelab.instruments.formats.traces.detect import open_trace
from joulelab.pipelines.imports.readings import FileReadings
from joulelab.pipelines.imports.reduce import analyse_trace
from joulelab.pipelines.imports.request import request_of
from joulelab.records import TraceOptions
from joulelab.reports.console.trace import print_trace, trace_json

_PICTURES = (".png", ".pdf", ".svg")


def main(arguments: Namespace) -> int:
    return 1 if verdict(analyze(arguments).checks) == "fail" else 0


def analyze(arguments: Namespace) -> TraceResult:
    """Analyse a trace, print the result, and draw it if asked to."""
    library, picture = Library(Path()), arguments.plot and Path(arguments.plot)
    if picture and (picture.suffix.lower() not in _PICTURES or not picture.parent.is_dir()):
        raise InputError(
            f"--plot: {picture} is not a {', '.join(_PICTURES)} file in a folder that exists."
        )
    profile = library.open("profiles", arguments.profile).read(Profile)
    typed = TraceOptions.model_validate(vars(arguments))
    request, envelope = request_of(typed, library, profile), Envelope() if picture else None
    trace = open_trace(Path(arguments.trace), typed.sheet, typed.decimal)
    result = analyse_trace(FileReadings(trace, request), request, envelope)
    if envelope is not None:
        from joulelab.reports.sheets.trace import draw_trace  # matplotlib is slow to load

        draw_trace(trace.path.name, result, picture)
    if arguments.json:
        print(trace_json(result))
    else:
        print_trace(result)
    return result
