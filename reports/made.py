"""Which files of a results folder joulelab has written. All others there are the user's."""

import re
from pathlib import Path

MADE = ".made.txt"


def files_made(folder: Path) -> list[str]:
    if not (folder / MADE).is_file():
        return []
    return list(filter(is_report_file, (folder / MADE).read_text(encoding="utf-8").splitlines()))


def is_report_file(name: str) -> bool:
    """Whether a report could have a file of this name, which then cannot lead out of its folder."""
    return bool(re.fullmatch(r"((figures|tables)/)?[^./][^/]*", name))
