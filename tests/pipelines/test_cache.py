"""What is kept in build/ must give the report that data/ alone gives."""

import hashlib
import os
import pickle
import re
from pathlib import Path

import pytest

from joulelab.errors import InputError
from joulelab.pipelines.cache import cached, software_digest
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results import gather, reducer
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.summary import summary_table
from support.frozen import captures, contents, copy_frozen, flip_a_bit

KEEPING = Workspace(keeps_analysis=True)
EXPERIMENT = Path("configs/experiments/sample.yaml")


def summary(workspace):
    return summary_table(gather.gather(load_plan(workspace, "sample")).results).to_csv()


@pytest.fixture(autouse=True)
def first(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_frozen(tmp_path))
    return summary(KEEPING)


def test_a_changed_note_analyses_and_draws_nothing(monkeypatch):
    EXPERIMENT.write_text(EXPERIMENT.read_text() + "figures: []\nnotes: Old\n")
    gather.report(load_plan(KEEPING, "sample"))
    before = contents(Path("results/sample"))
    EXPERIMENT.write_text(EXPERIMENT.read_text().replace("Old", "New"))
    for name in ("reducer.reduce_window", "reducer.judge", "gather.files_of"):
        monkeypatch.delattr(f"joulelab.pipelines.results.{name}")
    monkeypatch.setattr("joulelab.pipelines.imports.traces.reduce_trace", lambda: None)
    gather.report(load_plan(KEEPING, "sample"))
    before["report.html"] = before["report.html"].replace(b"<p>Old</p>", b"<p>New</p>")
    assert contents(Path("results/sample")) == before


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("meters/wt310", r"reading: [\d.]+", "reading: 3"),
        ("benches/virtual", r"\Z", "\nclock_tolerance: 2 %"),
        ("experiments/sample", r"\Z", "profile: mlperf-tiny"),
        ("experiments/sample", "keygen}", "keygen, rare_cost: 900 %}"),
        ("experiments/sample", r"\Z", "exclude: {capture: CAPTURE, reason: A fan.}"),
    ],
)
def test_a_change_that_matters_is_never_missed(first, name, old, new):
    path = Path(f"configs/{name}.yaml")
    new = new.replace("CAPTURE", captures(Path())[1].name)
    path.write_text(re.sub(old, new, path.read_text(), count=1))
    assert summary(KEEPING) == summary(Workspace()) != first


def test_a_failed_cases_windows_follow_the_config_of_the_meter_that_read_them():
    def windows(workspace):
        gather.report(load_plan(workspace, "sample"))
        return Path("results/sample/windows.csv").read_text()

    today, then = Path("configs/meters/wt310.yaml"), Path("configs/meters/old.yaml")
    then.write_text(today.read_text() + "\nserial: SIM000001E\n")
    today.write_text(today.read_text() + "\nserial: NEW1\n")
    excluded = f"exclude: {{capture: {captures(Path())[1].name}, reason: A fan.}}\nfigures: []\n"
    EXPERIMENT.write_text(EXPERIMENT.read_text() + excluded)
    before = windows(KEEPING)
    then.write_text(re.sub(r"(?m)^latency:.*", "", then.read_text()) + "latency: 20 ms\n")
    assert windows(KEEPING) == windows(Workspace()) != before


def test_damage_to_the_cache_is_harmless_and_damage_to_samples_is_found(first):
    for path in KEEPING.cache.iterdir():
        flip_a_bit(path)
    assert summary(KEEPING) == first
    flip_a_bit(captures(Path())[1] / reducer.SAMPLES)
    with pytest.raises(InputError, match="changed since it was captured"):
        summary(KEEPING)


def test_a_cache_from_elsewhere_runs_no_code():
    class Planted:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    key = hashlib.sha256(f"{software_digest()} 0".encode()).digest()
    path = KEEPING.cache / hashlib.sha256(b"name").hexdigest()[:24]
    for value, found in (("kept", "kept"), (Planted(), "anew")):
        data = pickle.dumps(value)
        path.write_bytes(hashlib.sha256(key + data).digest() + data)
        assert cached(KEEPING, "name", 0, lambda: "anew") == found
    assert not Path("ran").exists()
