"""A workspace's own Snakefile, and what the rules leave for it."""

import csv
import shutil

import pytest

from support import ROOT
from support.lab import assert_clean_error

MINE = """

rule mine:
    input:
        rules.write_report.output.windows,
    output:
        "results/count.txt",
    shell:
        "wc -l < {input} > {output}"
"""


@pytest.fixture(scope="module")
def lab(module_lab):
    module_lab.experiment(workloads={"name": "ml-kem-512", "operations": "keygen"})
    assert module_lab.command("init", ".").returncode == 0
    assert module_lab.command("run", "small").returncode == 0
    return module_lab


@pytest.fixture(autouse=True)
def snakefile(lab):
    return shutil.copyfile(ROOT / "Snakefile", lab.root / "Snakefile")


def test_a_rule_of_ones_own_reads_the_windows(lab, snakefile):
    snakefile.write_text(snakefile.read_text() + MINE)
    assert lab.command("run", "small", "--", "mine").returncode == 0
    assert int((lab.root / "results/count.txt").read_text()) == 1 + 3 + 3  # with the idle ones
    with (lab.root / "results/small/windows.csv").open() as file:
        own = [row for row in csv.DictReader(file) if row["of"] == "keygen"]
    energy_j = sum(float(row["energy_j"]) for row in own) / sum(int(row["ops"]) for row in own)
    assert energy_j == pytest.approx(lab.true_energy_per_op(lab.results()["keygen"]), rel=0.02)


def test_run_makes_the_results_and_what_all_names_even_if_that_is_not_them(lab, snakefile):
    own = 'rule own:\n    output: "own.txt"\n    shell: "touch {output}"\n'
    snakefile.write_text(snakefile.read_text().replace("rules.results.input", '"own.txt"') + own)
    (lab.root / "results/small/summary.csv").unlink()
    assert lab.command("run", "small").returncode == 0
    assert (lab.root / "own.txt").exists()
    assert lab.summary()[0]["status"] == "pass"


@pytest.mark.parametrize("released", ["first", "second"])
def test_a_snakefile_that_init_once_wrote_still_runs(lab, snakefile, released):
    shutil.copyfile(ROOT / f"tests/pipelines/golden/snakefiles/{released}.smk", snakefile)
    (lab.root / "results/small/summary.csv").unlink()
    done = lab.command("run", "small")
    assert (done.returncode, done.stdout.count("SIMULATED on bench")) == (0, 1)


def test_a_snakefile_that_is_broken_or_for_other_work_stops_the_run(lab, snakefile):
    snakefile.write_text(snakefile.read_text() + "this is no rule (((")
    done = lab.command("run", "small")
    assert (done.returncode, "Snakemake failed" in done.stderr) == (1, True)
    snakefile.write_text('rule other:\n    shell: "touch ran"\n')
    assert_clean_error(lab.command("run", "small"), 2, "does not include joulelab's rules")
    assert not (lab.root / "ran").exists()


def test_a_changed_note_runs_the_report_alone(lab):
    path = lab.root / "configs/experiments/small.yaml"
    path.write_text(path.read_text() + "notes: A new <note>.\n")
    before = {log: log.stat().st_mtime_ns for log in lab.root.glob("build/logs/*/*.log")}
    assert lab.command("run", "small").returncode == 0
    again = {log.parent.name for log, time in before.items() if log.stat().st_mtime_ns != time}
    assert again - {"all"} == {"write_report"}
    assert len({log.parent.name for log in before} - {"all"}) == 5
    assert "<p>A new &lt;note&gt;.</p>" in (lab.root / "results/small/report.html").read_text()


def test_the_linter_misses_only_conda_environments(lab):
    said = lab.command("--lint", "--config", "experiment=small", program="snakemake").stderr
    lints = {line.strip() for line in said.splitlines() if line.startswith("    * ")}
    assert lints == {"* Specify a conda environment or container for each rule.:"}
