"""joulelab export"""

from argparse import Namespace
from pathlib import Path

from joulelab.configs.parsing.options import quantity
from joulelab.pipelines.export.artifact import export
from joulelab.pipelines.export.inputs import ReportRequest
from joulelab.pipelines.store.read import sha256_of


def main(arguments: Namespace) -> int:
    path = export(
        [ReportRequest(each, arguments.bench, arguments.full) for each in arguments.experiments],
        None if arguments.output is None else Path(arguments.output),
        overwrite=arguments.overwrite,
        allow_gaps=arguments.allow_gaps,
        wait_s=quantity("--wait", arguments.wait, "s", zero=True),
    )
    print(f"Archive: {path} ({path.stat().st_size / 1e6:.1f} MB)\nSHA-256: {sha256_of(path)}")
    return 0
