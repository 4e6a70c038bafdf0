"""Running `joulelab analyze` in this process, and finding recorded data."""

import contextlib
import io
import json
import shlex

import pytest

from joulelab.cli.main import main
from support import NOT_HERE, ROOT

DATA = ROOT.parent / "shared" / "data"


def recorded(name):
    if not (DATA / name).exists():
        pytest.skip(f"{NOT_HERE} the recorded data {name}, which is not beside the checkout")
    return DATA / name


def joulelab(*arguments):
    """The exit status, standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def analyze(path, options="", status=0):
    seen, out, err = joulelab("analyze", path, *shlex.split(options), "--json")
    assert seen == status, err or out
    result = json.loads(out)
    result["check"] = {check["name"]: check for check in result["checks"]}
    return result


def refusal(*arguments):
    status, out, err = joulelab(*arguments)
    assert (status, out) == (2, ""), err
    assert err.startswith("Input error: ")
    assert err.count("\n") == 1
    return err
