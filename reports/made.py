"""Which files of a results folder joulelab has written. All others there are the user's."""

import re
from pathlib import Path

MADE = ".made.txt"


def files_made(folder: Path) -> list[str]:
    if not (folder / MADE).is_file():
        return []
    names = (folder / MADE).read_text(encoding="utf-8").splitlines()
    return [name for name in names if re.fullmatch(r"((figures|tables)/)?[^./][^/]*", name)]
