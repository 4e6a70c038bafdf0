"""joulelab verify"""

import hashlib
import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from joulelab.cli.commands import verify as cli
from joulelab.errors import InputError
from joulelab.pipelines.store.kinds import (
    MODELS,
    BenchmarkOptions,
    ImageRun,
    ImportedBenchmarks,
    Slot,
)
from joulelab.pipelines.store.verify import verify
from joulelab.pipelines.store.write import capture_id, publish
from joulelab.records import BuildFailure, Numbered, Stored, Unbuilt
from support.frozen import captures, command, contents, copy_frozen, flip_a_bit, manifest_of


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_frozen(tmp_path))
    return Path()


def found(path=Path()):
    return sorted((each.state, Path(each.path)) for each in verify(path).findings)


def add_record(model, name, sequence, **fields):
    draft, now = Path("data/other/.importing"), datetime.now(UTC)
    (draft / name).parent.mkdir(parents=True)
    (draft / name).write_bytes(b"x" * 40)
    common = {"joulelab": "0", "id": capture_id(now, "w"), "started": now, "sequence": sequence}
    checksums = {name: hashlib.sha256(b"x" * 40).hexdigest()}
    publish(draft, model(**common, checksums=checksums, **fields))


def other_kinds(sequence):
    names = dict.fromkeys(("bench", "target", "workload", "implementation"), "a")
    slot = Slot(**names, source="simulated", program="speed")
    run = {"slot": slot, "attempt": "a", "planned": (), "sha256": "0", "baud": 1, "timeout_s": 1}
    table = {"bench": "other", "file_format": "pqm4", "options": BenchmarkOptions()}
    failure = BuildFailure(check="fit", detail="Too large.")
    add_record(ImageRun, "serial.log", sequence, file="a.elf", **run)
    add_record(ImportedBenchmarks, "original/a.csv", sequence, file="original/a.csv", **table)
    add_record(Unbuilt, "note", sequence, cases={}, failure=failure)


def test_sound_data_passes_from_any_level_and_stays_as_it_is(root, capsys):
    before = contents(root)
    assert command(cli) == 0
    assert "Records: 11. Files: 32. Result: nothing is damaged" in capsys.readouterr().out
    for path, records in (("data", 11), ("data/virtual", 5), (captures(root)[1], 1)):
        verdict = verify(Path(path))
        assert (verdict.records, verdict.findings) == (records, [])
    assert contents(root) == before
    assert sorted(path.name for path in root.iterdir()) == ["configs", "data"]


def test_a_flipped_bit_in_any_file_of_any_kind_is_found(root):
    other_kinds(1)
    assert found() == []
    for path in filter(Path.is_file, list(Path("data").rglob("*"))):
        whole = path.read_bytes()
        if whole:
            flip_a_bit(path)
            blamed = {path, path.with_name("manifest.json")} if ".sha256" in path.name else {path}
            assert blamed & {name for state, name in found() if state == "damaged"}, path
            path.write_bytes(whole)


def test_it_knows_every_kind_of_record():
    assert set(MODELS.values()) == {*Stored.__subclasses__(), *Numbered.__subclasses__()} - {
        Numbered
    }


def test_it_goes_on_and_names_each_fault(root, capsys):
    pilot, first, second, third, _ = captures(root)
    flip_a_bit(first / "samples.parquet")
    (first / "serial.log").unlink()
    (second / "manifest.sha256").unlink()
    flip_a_bit(second / "serial.log")
    (third / "samples.parquet").unlink()
    os.mkfifo(third / "samples.parquet")
    (pilot / "notes.txt").write_text("mine")
    Path("data/virtual/.partial-1").mkdir()
    Path("data/stray.csv").write_text("")
    assert found() == sorted(
        [
            ("damaged", first / "samples.parquet"),
            ("missing", first / "serial.log"),
            ("missing", second / "manifest.sha256"),
            ("damaged", second / "serial.log"),
            ("damaged", third / "samples.parquet"),
            ("unexpected", pilot / "notes.txt"),
            ("unsealed", Path("data/virtual/.partial-1")),
            ("unexpected", Path("data/stray.csv")),
        ]
    )
    assert command(cli) == 1
    assert "3 damaged, 2 missing, 2 unexpected, 1 unsealed" in capsys.readouterr().out


def test_strays_and_drafts_alone_do_not_fail(root):
    shutil.copytree(captures(root)[1], "data/virtual/copy")
    Path("data/virtual/.partial-1").mkdir()
    assert [state for state, _ in found()] == ["unexpected", "unsealed"]
    assert command(cli) == 0


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', "\0\xff", "[" * 100_000])
def test_a_manifest_that_is_none(root, text):
    folder = captures(root, "imported")[0]
    (folder / "manifest.json").write_text(text)
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    (folder / "manifest.sha256").write_text(f"{sha256}  manifest.json\n")
    assert found() == [("damaged", folder / "manifest.json")]


def test_a_later_format_still_has_its_checksums_checked(root):
    folder = captures(root, "imported")[0]
    text = json.dumps(manifest_of(folder) | {"format": 99, "kind": "new"})
    (folder / "manifest.json").write_text(text)
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    (folder / "manifest.sha256").write_text(f"{sha256}  manifest.json\n")
    flip_a_bit(folder / "original/trace.csv")
    assert [state for state, _ in found()] == ["damaged", "unchecked"]


@pytest.mark.parametrize(
    ("gone", "state", "words"),
    [
        ([0], "missing", "lacks its pilot"),
        ([1, 2], "missing", "lacks round 1-2"),
        ([2], "missing", "lacks round 2"),
        ([3], "missing", "lacks round 3"),  # the decision came after it
        ([3, 4], "incomplete", "ends after 2 of 3 rounds"),
    ],
)
def test_whole_captures_that_are_gone(root, gone, state, words):
    folders = captures(root)
    for index in gone:
        shutil.rmtree(folders[index])
    [finding] = verify(root).findings
    assert (finding.state, finding.path) == (state, "data/virtual")
    assert words in finding.detail


def test_numbered_records_that_are_gone(root):
    other_kinds(1), other_kinds(3)
    findings = verify(root).findings
    assert [each.state for each in findings] == ["missing"] * 3
    assert all("lack number 2" in each.detail for each in findings)


def test_what_is_no_data(root):
    for path, words in (
        ("absent", "There is no"),
        ("configs", "nothing to verify"),
        ("configs/meters/wt310.yaml", "neither a folder nor an archive"),
    ):
        with pytest.raises(InputError, match=words):
            verify(Path(path))
