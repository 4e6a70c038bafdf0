"""Finding a config by name or path: the workspace's own come before the shipped ones."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal, get_args

from joulelab.configs.calibration import Certificate
from joulelab.configs.document import Document, Key
from joulelab.configs.fields import Config
from joulelab.errors import InputError
from joulelab.text import suggestion

Kind = Literal[
    "experiments",
    "benches",
    "meters",
    "workloads",
    "sources",
    "profiles",
    "procedures",
    "calibrations",
    "published",
]
KINDS: tuple[Kind, ...] = get_args(Kind)

SHIPPED = Path(str(files("joulelab.configs")))
# In an exported workspace: where the configs went that records in data/ name by a path.
MOVED = "configs/moved.yaml"
_SUFFIXES = (".yaml", ".yml")


class _Moved(Config):
    paths: dict[str, str]


class Library:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace

    def names(self, kind: Kind) -> dict[str, Path]:
        return {
            path.stem: path
            for folder in (SHIPPED / kind, self.workspace / "configs" / kind)
            for path in sorted(folder.glob("[!.]*"))
            if path.suffix.lower() in _SUFFIXES
        }

    def calibration_paths(self) -> list[Path]:
        """Return the workspace's records, also those in subfolders that are not hidden."""
        folder = self.workspace / "configs" / "calibrations"
        return [
            path
            for path in sorted(folder.rglob("*"))
            if path.suffix.lower() in _SUFFIXES
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]

    def calibrations(self) -> tuple[Certificate, ...]:
        return tuple(Document(path).read(Certificate) for path in self.calibration_paths())

    def open(self, kind: Kind, reference: str, by: tuple[Document, Key] | None = None) -> Document:
        """`by` is the place in another config that makes the reference. A path starts there."""
        if "/" in reference or reference.lower().endswith(_SUFFIXES):
            path = by[0].path.parent / reference if by else self._moved(reference)
            if path.exists():
                return self._document(path)
            problem = f"there is no file {path}"
        else:
            known = self.names(kind)
            if reference in known:
                return self._document(known[reference])
            problem = (
                f"{reference!r} is neither in configs/{kind}/ nor shipped; "
                f"{suggestion(reference, known)}"
            )
        raise by[0].error(by[1], problem) if by else InputError(problem)

    def _document(self, path: Path) -> Document:
        return Document(path)

    def _moved(self, reference: str) -> Path:
        listing = self.workspace / MOVED
        paths = Document(listing).read(_Moved).paths if listing.exists() else {}
        return self.workspace / paths.get(reference, reference)


class Snapshot(Library):
    """Lists each folder and parses each file once, and so does not see later changes."""

    def __init__(self, workspace: Path) -> None:
        super().__init__(workspace)
        self._listed = cache(super().names)
        self._parsed = cache(Document)

    def names(self, kind: Kind) -> dict[str, Path]:
        return self._listed(kind)

    def _document(self, path: Path) -> Document:
        return self._parsed(path)
