"""Reading data/. Nothing there is ever changed or deleted; see docs/data.md."""

import errno
import hashlib
import json
import re
from io import BufferedReader
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from joulelab.errors import InputError
from joulelab.records import FORMAT_VERSION, Imported, Manifest, Stored

MANIFEST = "manifest.json"
MANIFEST_SUM = "manifest.sha256"
SAMPLES = "samples.parquet"
TRANSCRIPT = "serial.log"
CODE = "code"  # a folder with copies of the user's own files
RECORD_NAME = re.compile(r"\d{8}T\d{6}\.\d{6}Z-")
# How a folder's name starts until it is sealed. The next run seals the first two kinds.
PARTIAL, RUNNING = ".partial-", ".running-"
IMPORTING, UNBUILT = ".importing", ".unbuilt"
MAX_MANIFEST_BYTES = 64 << 20

S = TypeVar("S", bound=Stored)

_REMEDY = "Restore it from a copy, or move that capture's folder out of data/."


def sha256_of(path: Path) -> str:
    with _opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_captures(folder: Path) -> dict[Path, Manifest]:
    """A bench's whole captures, by their folders."""
    return read_records(folder, Manifest)


def read_imports(folder: Path) -> dict[Path, Imported]:
    return read_records(folder, Imported)


def read_records(folder: Path, model: type[S]) -> dict[Path, S]:
    """Those whose `kind` is one of the model's. One that was copied twice counts once."""
    kinds = get_args(model.model_fields["kind"].annotation)
    found: dict[str, tuple[Path, S]] = {}
    for capture in sorted(folder.glob("[!.]*/")):
        if not (RECORD_NAME.match(capture.name) or (capture / MANIFEST_SUM).exists()):
            continue  # someone's notes or plots
        content = _read_manifest(capture)
        if content.get("kind") in kinds:
            record = _record(capture, content, model)
            if flaw := record.flaw():
                raise _no_manifest(capture, flaw)
            found.setdefault(record.id, (capture, record))
    return dict(found.values())


def read_draft(folder: Path, model: type[S]) -> S:
    """The manifest of a folder that is still to be sealed. That writes into the folder, which may
    have come with another lab's data."""
    for path in (folder, *folder.rglob("*")):
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise InputError(f"Cannot seal {folder}: {path} is no plain file. {_REMEDY}")
    record = _record(folder, _parsed(folder, _manifest_bytes(folder)), model)
    if flaw := Stored.flaw(record):
        raise _no_manifest(folder, flaw)
    return record


def checked(path: Path, sha256: str) -> Path:
    try:
        if sha256_of(path) == sha256:
            return path
        problem = "it has changed since it was captured"
    except OSError as error:
        problem = str(error.strerror)
    raise InputError(f"Cannot use {path}: {problem}. {_REMEDY}")


def _opened(path: Path) -> BufferedReader:
    if path.exists() and not path.is_file():  # a pipe or a device would never end
        raise OSError(errno.EINVAL, "it is not a plain file", str(path))
    return path.open("rb")


def _no_manifest(capture: Path, problem: str) -> InputError:
    return InputError(f"{capture / MANIFEST} is no manifest: {problem}. {_REMEDY}")


def _record(capture: Path, content: dict[str, Any], model: type[S]) -> S:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise _no_manifest(capture, error.errors()[0]["msg"]) from None


def _read_manifest(capture: Path) -> dict[str, Any]:
    path = capture / MANIFEST
    try:
        with _opened(capture / MANIFEST_SUM) as file:
            expected = file.read(64).decode(errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. {_REMEDY}") from None
    data = _manifest_bytes(capture)
    if hashlib.sha256(data).hexdigest() != expected:
        raise InputError(f"Cannot use {path}: it has changed since it was captured. {_REMEDY}")
    return _parsed(capture, data)


def _manifest_bytes(capture: Path) -> bytes:
    path = capture / MANIFEST
    try:
        with _opened(path) as file:
            if path.stat().st_size > MAX_MANIFEST_BYTES:
                raise _no_manifest(capture, f"it has over {MAX_MANIFEST_BYTES >> 20} MiB")
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot use {path}: {error.strerror}. {_REMEDY}") from None


def _parsed(capture: Path, data: bytes) -> dict[str, Any]:
    path = capture / MANIFEST
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        raise _no_manifest(capture, "it is not JSON, or is nested too deep") from None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise _no_manifest(capture, "it states no format")
    if content["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {content['format']}, and this joulelab reads up to "
            f"{FORMAT_VERSION}. Upgrade joulelab."
        )
    return content
