"""Tables in Markdown."""

import re
from collections.abc import Iterable

from joulelab.reports.overview import Overview
from joulelab.reports.report import SavedTable


def markdown_of(overview: Overview) -> str:
    numeric = [index in overview.numeric for index in range(len(overview.header))]
    return markdown_table(
        SavedTable("", overview.caption, overview.header, overview.rows, numeric, overview.notes)
    )


def markdown_table(table: SavedTable) -> str:
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    header, *rows = ([_plain(cell) for cell in row] for row in (table.header, *table.rows))
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join([_paragraph(table.caption), grid, *map(_paragraph, table.notes)]) + "\n"


def markdown_text(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(map(_paragraph, paragraphs)) + "\n"


def _paragraph(text: str) -> str:
    """Its first characters must not start a list or a rule."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+]))", r"\1\\", _plain(text))


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#$~])", r"\\\1", " ".join(text.split()))
