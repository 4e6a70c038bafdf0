"""What the frozen workspaces give must not change unnoticed.

After a change of method that is meant, `pytest tests/pipelines/test_golden.py --update-golden`
writes the files in golden/ anew. Read their diff. New columns and keys need no update.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

import joulelab
from joulelab.cli.main import main

HERE = Path(__file__).parent
REPORTS = [(1, "sample"), (1, "derived"), (2, "sample"), (2, "elsewhere"), (3, "sample")]
COMMANDS = {
    "compare": "compare sample@virtual sample@virtual-lpm01a",
    "compare-net": "compare sample@virtual sample@virtual-lpm01a --metric net-energy",
    "project-case": "project sample@virtual:ml-kem-512/keygen --period 1s --battery 2kJ",
    "project-cycles": "project --cycles 1000000 --clock 24MHz --power 50mW+-2% --period 1min",
    "analyze": "analyze trace.csv --window 0:1 --window 1:2 --ops 2 --accuracy 1%+1mW",
    "import": "import speed.txt --workload toy --clock 24MHz",
}


@pytest.fixture
def enter(tmp_path, monkeypatch):
    def copy_of(version):
        shutil.copytree(HERE / f"format-{version}", tmp_path / "w", copy_function=shutil.copyfile)
        shutil.copy(HERE / "golden/derived.yaml", tmp_path / "w/configs/experiments")
        for original in HERE.glob("format-*/data/*/*/original/*"):
            shutil.copyfile(original, tmp_path / "w" / original.name)
        monkeypatch.chdir(tmp_path / "w")

    return copy_of


@pytest.fixture
def golden(request):
    def text_of(name, found):
        if request.config.getoption("--update-golden"):
            (HERE / "golden" / name).write_text(found, encoding="utf-8")
        return (HERE / "golden" / name).read_text(encoding="utf-8")

    return text_of


def assert_holds(found, expected, where=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where} {key}")
    elif isinstance(expected, list):
        for number, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where} {number}")
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-6, abs=0), where
    else:
        assert found == expected, where


def rows_of(text):
    def cell(text):
        try:
            return float(text)
        except ValueError:
            return text

    return [{k: cell(v) for k, v in row.items()} for row in csv.DictReader(text.splitlines())]


@pytest.mark.parametrize(("version", "experiment"), REPORTS)
def test_summary_and_case_keys(enter, golden, version, experiment):
    enter(version)
    results = joulelab.load(experiment)
    summary = results.table().to_csv(index=False, float_format="%.9g")
    assert_holds(rows_of(summary), rows_of(golden(f"{version}-{experiment}.csv", summary)))
    keys = "".join(f"{result.case.key}\n" for result in results._report.results)
    assert keys == golden(f"{version}-{experiment}.keys", keys)


@pytest.mark.parametrize("name", COMMANDS)
def test_json(enter, golden, capsys, name):
    enter(1)
    assert main([*COMMANDS[name].split(), "--json"]) == 0
    printed = capsys.readouterr().out
    assert_holds(json.loads(printed), json.loads(golden(f"{name}.json", printed)))
