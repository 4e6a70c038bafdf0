"""An experiment's results folder."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from joulelab.analysis.results import Result
from joulelab.analysis.selection import chosen
from joulelab.reports.figures.write import write_figures
from joulelab.reports.made import MADE, files_made
from joulelab.reports.overview import overview_of
from joulelab.reports.page import report_page
from joulelab.reports.report import Report
from joulelab.reports.summary import summary_table, write_csv
from joulelab.reports.tables.write import write_tables

log = logging.getLogger(__name__)


def write_results(folder: Path, title: str, profile: str, results: Sequence[Result]) -> None:
    write_report(folder, Report(title, profile, results))


def write_report(folder: Path, report: Report) -> None:
    """The old report stays until the new one is whole. Then none of its figures or tables do, as
    a paper would go on using one that the experiment no longer makes. The user's own files stay."""
    figures_of = [spec.select for spec in report.figures or ()]
    tables_of = [spec.select for spec in report.tables or ()]
    for key, selects in (("figures", figures_of), ("tables", tables_of)):
        for index, select in enumerate(selects):
            if not chosen(report.results, select):  # as under --bench, or after a slip
                log.info("%s", report.error((key, index, "select"), "no case matches; left out"))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
        draft = Path(scratch)
        for name in ("figures", "tables"):
            (draft / name).mkdir()
        write_csv(summary_table(report.results), draft / "summary.csv")
        overview = overview_of(draft / "summary.csv")
        tables = write_tables(draft / "tables", report, overview, report.name)
        figures = write_figures(draft / "figures", report)
        page = report_page(report, figures, tables)
        (draft / "report.html").write_text(page, encoding="utf-8")
        made = sorted(str(path.relative_to(draft)) for path in draft.rglob("*") if path.is_file())
        for name in set(files_made(folder)) - set(made):
            (folder / name).unlink(missing_ok=True)
        (folder / MADE).write_text("".join(f"{name}\n" for name in made), encoding="utf-8")
        for name in made:
            (folder / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(folder / name)
