import ast
import re
from collections import Counter

from joulelab.analysis.results.parameters import PARAMETERS
from joulelab.configs.workload import _RESERVED
from joulelab.reports.summary import summary_table
from support import ROOT
from support.tables import made

TOPS = ("analysis", "configs", "firmware", "instruments", "pipelines", "reports", "src/joulelab")
MODULES = [p for top in TOPS for p in (ROOT / top).rglob("*.py") if p.name != "__init__.py"]


def test_no_package_has_over_twenty_modules():
    assert max(Counter(path.parent for path in MODULES).values()) <= 20


def test_no_two_public_classes_share_a_name():
    nodes = (node for path in MODULES for node in ast.parse(path.read_text()).body)
    names = Counter(n.name for n in nodes if isinstance(n, ast.ClassDef) and n.name[0] != "_")
    assert [name for name, count in names.items() if count > 1] == []


def test_no_parameter_of_a_workload_can_take_a_columns_name():
    assert [c for c in (*summary_table([made()]), *PARAMETERS) if not _RESERVED.fullmatch(c)] == []


def test_the_developers_page_names_only_files_that_exist():
    named = re.findall(
        r"`([a-z_]+/[\w/]+(?:\.py|\.smk|/))`", (ROOT / "docs/development.md").read_text()
    )
    assert [name for name in named if not (ROOT / name).exists() and "build/" not in name] == []
