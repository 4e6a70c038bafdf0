"""Progress and errors on stderr.

Under Snakemake each line has a prefix, by which `joulelab run` tells it from Snakemake's own.
"""

import errno
import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from joulelab.errors import InputError, JoulelabError
from joulelab.processes import STATUS

PREFIX = "joulelab: "
DEBUG_VARIABLE = "JOULELAB_DEBUG"
INTERRUPTED = 130
# How an error starts, by exit status.
OPENINGS = {1: "Error: ", 2: "Input error: "}
_LOGFILE = logging.Logger("logfile")  # a job's own, which also gets the traceback of an error
_LOGFILE.addHandler(logging.NullHandler())


def show_progress(*, prefixed: bool, logfile: str | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter(f"{PREFIX if prefixed else ''}%(message)s"))
    log = logging.getLogger("joulelab")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    if logfile is not None:
        _LOGFILE.handlers = [logging.FileHandler(logfile, "w", encoding="utf-8")]
        _LOGFILE.handlers[0].addFilter(lambda record: not record.getMessage().startswith(STATUS))
        log.handlers += _LOGFILE.handlers
        logging.raiseExceptions = False  # on a full disk, the error must still show


@contextmanager
def exit_on_error(*, prefixed: bool) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except Exception as error:
        status = InputError.exit_status if isinstance(error, InputError) else 1
        _LOGFILE.error("%s", traceback.format_exc())
        details = traceback.format_exc() if os.environ.get(DEBUG_VARIABLE) else ""
        first, *more = f"{OPENINGS[status]}{_describe(error)}".splitlines()
        for line in (*details.splitlines(), first, *(f"  {each.strip()}" for each in more)):
            print(f"{PREFIX if prefixed else ''}{line}", file=sys.stderr)
        raise SystemExit(status) from None


def _describe(error: Exception) -> str:
    if isinstance(error, JoulelabError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return (
            "The disk is full. Make room, and the same command goes on from the last whole window."
        )
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error}. This is a bug in joulelab; --debug shows where."
