"""A number belongs to its code, its series and its meter."""

import json
import shutil
import zipfile

import pytest

from joulelab.errors import InputError
from joulelab.pipelines.measure import session
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.results.gather import gather
from joulelab.pipelines.store.verify import verify
from support import ROOT
from support.lab import Lab, check
from support.toys import QUICK, toy_tree
from support.traces import joulelab

LOOP = """#include "jl_workload.h"
#include "turns.h"
static int run(uint32_t i) { for (volatile int n = 0; n < TURNS; n++) { (void)i; } return 0; }
const struct jl_operation jl_operations[] = {{"run", NULL, run, NULL}, {NULL}};
"""


def code(folder, turns):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "loop.c").write_text(LOOP)
    (folder / "turns.h").write_text(f"#define TURNS {turns}\n")


def experiment(lab, name="small", path="../../old/loop.c", **keys):
    workloads = [{"name": each, "rare_cost": "0 %"} for each in path.split()]
    lab.experiment(name, workloads=workloads, **{**QUICK, "repeats": 3, **keys})


def cycles(lab, name="small"):
    return lab.results(name)["run"].cycles["per_op"]


@pytest.fixture
def lab(lab, monkeypatch):
    monkeypatch.chdir(lab.root)
    code(lab.root / "old", 1000)
    experiment(lab)
    lab.measure()
    return lab


def remeasured(lab, turns):
    before = set(lab.root.glob("data/bench/2*"))
    code(lab.root / "old", turns)
    lab.measure(mode="remeasure")
    return sorted(set(lab.root.glob("data/bench/2*")) - before)


def test_two_places_are_two_cases_wherever_the_workspace_goes(lab, tmp_path, monkeypatch):
    code(tmp_path / "new", 2000)
    experiment(lab, "after", "../../../new/loop.c")
    old = cycles(lab)
    lab.measure("after")
    assert (cycles(lab), cycles(lab, "after")) == (old, pytest.approx(2 * old, rel=0.01))
    assert joulelab("compare", "small", "after", "--fail-on-regression")[0] == 1

    experiment(lab, "both", "../../old/loop.c ../../../new/loop.c")
    assert joulelab("export", "both", "-o", tmp_path / "a.zip")[0] == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "far/away")
    monkeypatch.chdir(tmp_path / "far/away/both-artifact")
    status, out, _ = joulelab("report", "both")
    assert (status, "old/loop.c" in out, "../new/loop.c" in out) == (0, True, True)
    assert "Cases: 2 passed." in out


def test_two_trees_of_one_name_are_two_cases(lab):
    for place in ("a", "b"):
        toy_tree(lab.root / place / "pqm4")
    lab.write(
        "workloads",
        "toy",
        {"title": "Toy", "kind": "kem", "source": "../../a/pqm4/", "folder": "crypto_kem/toy-16"},
    )
    entry = {"name": "toy", "implementations": "m4f", "operations": "keygen"}
    lab.experiment(workloads=[{**entry, "source": f"../../{p}/pqm4/"} for p in "ab"], **QUICK)
    lab.measure()
    with (lab.root / "b/pqm4/crypto_kem/toy-16/m4f/params.h").open("a") as file:
        file.write("#define MORE\n")
    a, b = analyse(lab.plan())
    assert (check(a, "code").status, check(b, "code").status) == ("pass", "warn")


def test_code_that_has_moved_keeps_its_captures(lab):
    old = cycles(lab)
    (lab.root / "old").rename(lab.root / "renamed")
    experiment(lab, path="../../renamed/loop.c")
    data = lab.data()
    assert (lab.measure()["run"].status, cycles(lab), lab.data()) == ("pass", old, data)


def test_one_measurement_on_both_sides_is_said_and_passes_no_gate(lab):
    experiment(lab, "twin")
    assert "the same captures" in joulelab("compare", "small", "twin")[1]
    status, _, err = joulelab("compare", "small", "twin", "--fail-on-regression")
    assert (status, "tested nothing" in err) == (1, True)


def test_an_edit_is_flagged_and_an_export_has_the_measured_code(lab, tmp_path):
    code(lab.root / "old", 2000)
    for result in (lab.results()["run"], lab.measure(mode="keep")["run"]):
        assert (result.status, "turns.h" in result.reason) == ("warn", True)
    assert joulelab("export", "small", "-o", tmp_path / "a.zip")[0] == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert archive.read("small-artifact/old/turns.h") == b"#define TURNS 1000\n"
        assert b",warn," in archive.read("small-artifact/results/small/summary.csv")


def test_a_new_comment_is_flagged_until_a_run_finds_the_same_firmware(lab):
    (lab.root / "old/loop.c").write_text(f"/* Counts. */\n{LOOP}")
    before = lab.results()["run"]
    after = lab.measure()["run"]
    assert (before.status, after.status, after.metrics) == ("warn", "pass", before.metrics)


def test_an_edited_config_is_flagged(lab):
    workload = {"title": "L", "kind": "custom", "code": "../../old/loop.c", "operations": "run"}
    lab.write("workloads", "own", workload)
    experiment(lab, path="own")
    assert lab.measure()["run"].status == "pass"
    lab.write("workloads", "own", {**workload, "flags": "-O0"})
    assert "its config" in lab.results()["run"].reason


def test_a_cut_off_series_of_new_firmware_hides_the_old_one_unless_that_is_chosen(lab, monkeypatch):
    old, real = lab.results()["run"], session.Visit.window

    def interrupted(self, work, round_, *rest, **options):
        if round_ == 1:
            raise KeyboardInterrupt
        return real(self, work, round_, *rest, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(session.Visit, "window", interrupted)
        remeasured(lab, 2000)
    with pytest.raises(InputError, match="has only 1 whole rounds, and the one before is of other"):
        gather(lab.plan())
    experiment(
        lab, "chosen", choose=[{"capture": old.origin.manifests[0].id, "reason": "Submitted."}]
    )
    assert lab.results("chosen")["run"].metrics == old.metrics
    lab.measure()
    assert cycles(lab) == pytest.approx(2 * old.cycles["per_op"], rel=0.01)


def test_a_whole_series_that_is_gone_is_seen_and_measured_again(lab):
    old, newest = cycles(lab), remeasured(lab, 2000)
    for folder in newest:
        shutil.rmtree(folder)
    assert "gone from data/" in lab.results()["run"].reason
    assert sorted(each.path for each in verify(lab.root).faults) == list(map(str, newest))
    lab.measure()
    assert cycles(lab) == pytest.approx(2 * old, rel=0.01)


def test_a_merge_that_changes_the_firmware_is_shown(lab, tmp_path):
    other = Lab(tmp_path / "other", lab.cache)
    code(other.root / "old", 2000)
    experiment(other)
    other.measure()
    shutil.copytree(other.root / "data", lab.root / "data", dirs_exist_ok=True)
    assert "were merged" in check(lab.results()["run"], "series").detail
    assert verify(lab.root).findings == []


def test_another_meters_config_is_not_applied_and_a_correction_is_shown(lab):
    before = lab.results()["run"].metrics
    fine = {"reading": "0.01 %", "range": "0.01 %"}
    lab.meter(serial="OTHER", accuracy=fine)
    assert lab.results()["run"].metrics == before
    for serial, label in (("SIM000001E", "note"), (None, "warn")):
        lab.meter(serial=serial, accuracy=fine)
        result = lab.results()["run"]
        assert result.metrics["power_w"].u < before["power_w"].u / 5
        assert check(result, "meter config").label == label


def test_strangers_in_data_and_results_do_no_harm_and_come_to_none(lab):
    (lab.root / "data/bench/plots").mkdir()
    assert joulelab("report", "small")[0] == 0
    mine = lab.root / "results/small/figures/mine.pdf"
    mine.write_text("mine")
    experiment(lab, figures=[{"kind": "bars", "name": "only"}])
    assert lab.command("run", "small").returncode == 0
    assert {path.stem for path in mine.parent.iterdir()} == {"mine", "only"}
    assert [each.state for each in verify(lab.root).findings] == ["unexpected"]


def test_captures_that_nearly_match_are_named(lab):
    experiment(lab, window="2 s")
    assert "window was 500 ms, and is 2 s" in joulelab("report", "small")[2]
    lab.bench("renamed")
    experiment(lab, benches="renamed")
    assert "--bench bench" in joulelab("report", "small")[2]
    assert joulelab("report", "small", "--bench", "bench")[0] == 0


def test_compare_and_project_see_included_experiments(lab):
    lab.write("experiments", "outer", {"include": "small"})
    assert joulelab("compare", "outer:loop/run", "small:loop/run")[0] == 0
    out = joulelab("project", "outer:loop/run", "--period", "1 s", "--json")[1]
    assert json.loads(out)["status"] == "pass"


def test_a_dry_run_of_snakemake_changes_nothing(lab):
    assert lab.command("run", "small").returncode == 0
    shutil.copy(ROOT / "Snakefile", lab.root)
    code(lab.root / "old", 2000)
    files = set(lab.root.glob("build/**/*"))
    options = ["-n", "-c1", "--config", "experiment=small", "mode=remeasure"]
    done = lab.command(*options, program="snakemake")
    assert ("rule build_image" in done.stdout, "rule capture" in done.stdout) == (True, True)
    assert set(lab.root.glob("build/**/*")) == files


def test_captures_from_before_places_were_recorded_find_their_code(tmp_path, build_cache):
    frozen = Lab(tmp_path / "frozen", build_cache)
    shutil.copytree(ROOT / "tests/pipelines/format-2", frozen.root, dirs_exist_ok=True)
    assert check(analyse(frozen.plan("sample"))[0], "code").status == "pass"
    with (frozen.root / "configs/experiments/loop.c").open("a") as file:
        file.write("int more;\n")
    assert check(analyse(frozen.plan("sample"))[0], "code").status == "warn"
