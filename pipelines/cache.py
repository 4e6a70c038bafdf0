"""What has been worked out before, kept in build/ under a hash of all that it rests on."""

import functools
import hashlib
import io
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from importlib.metadata import version
from typing import Any, TypeVar

from pydantic import BaseModel

from joulelab.pipelines.workspace import PACKAGE, Workspace
from joulelab.text import digest

T = TypeVar("T")
_OTHER_NAMES = {
    "dtype",
    "ndarray",
    "scalar",
    "_reconstruct",
    "_frombuffer",
    "date",
    "datetime",
    "TzInfo",
}


def cached(workspace: Workspace, name: str, inputs: object, compute: Callable[[], T]) -> T:
    """Return `compute()`, or what it gave before. The repr of `inputs` must tell all that it
    depends on. Each `name` has one file, so what is out of date does not pile up."""
    if not workspace.keeps_analysis:
        return compute()
    key = hashlib.sha256(f"{software_digest()} {inputs!r}".encode()).digest()
    path = workspace.cache / hashlib.sha256(name.encode()).hexdigest()[:24]
    # Whatever is wrong with the file, the value can be worked out again.
    with suppress(Exception):
        kept = path.read_bytes() if path.is_file() else b""
        if kept[:32] == hashlib.sha256(key + kept[32:]).digest():
            value: T = _DataOnly(io.BytesIO(kept[32:])).load()
            return value
    value = compute()
    data, draft = pickle.dumps(value), path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):  # a workspace may be read-only, and a disk full
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(hashlib.sha256(key + data).digest() + data)
        draft.replace(path)
    return value


@functools.cache
def software_digest() -> str:
    return digest([code_digest(), *map(version, ("matplotlib", "numpy", "pandas", "scipy"))])


@functools.cache
def code_digest(folder: str = "") -> str:
    """Return a hash of the package's files, so that an upgrade makes everything anew."""
    total = hashlib.sha256()
    for parent, inner, names in os.walk(PACKAGE / folder, followlinks=True):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(names):
            total.update((PACKAGE / parent / name).read_bytes())
    return total.hexdigest()[:16]


class _DataOnly(pickle.Unpickler):
    """A reader of records and arrays alone, as build/ may come with another lab's workspace."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if package in ("numpy", "datetime", "pydantic_core") and name in _OTHER_NAMES:
            return super().find_class(module, name)
        if package == "joulelab" and "__" not in module + name and "." not in name:
            found = super().find_class(module, name)
            if isinstance(found, type) and (is_dataclass(found) or issubclass(found, BaseModel)):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no record")
