"""joulelab list"""

from argparse import Namespace
from pathlib import Path

from joulelab.configs.library import KINDS, SHIPPED, Library
from joulelab.configs.parsing.document import Document
from joulelab.errors import InputError
from joulelab.firmware.folders import board_folders


def main(arguments: Namespace) -> int:
    library = Library(Path())
    sections: dict[str, dict[str, Path]] = {kind: library.names(kind) for kind in KINDS}
    sections["calibrations"] = {path.stem: path for path in library.calibration_paths()}
    sections["boards"] = {name: path / "board.yaml" for name, path in board_folders(Path()).items()}
    width = max(len(name) for names in sections.values() for name in names)
    for kind, names in sections.items():
        print(f"{kind}:")
        for name, path in sorted(names.items()):
            shipped = path.is_absolute() or path.resolve().is_relative_to(SHIPPED.resolve())
            print(f"  {name:{width}}  {_title(path)}{'' if shipped else f'  ({path})'}".rstrip())
    return 0


def _title(path: Path) -> str:
    try:
        return Document(path).title
    except InputError as error:
        return f"unreadable: {error}"
