"""joulelab export, and reporting from what it packs."""

import csv
import hashlib
import os
import re
import shutil
import subprocess
import sys
import zipfile
from base64 import urlsafe_b64encode
from contextlib import chdir
from importlib import metadata
from pathlib import Path

import pytest

from joulelab.cli.commands import export, import_
from joulelab.errors import InputError
from joulelab.pipelines.export import artifact
from joulelab.pipelines.export.paths import lay_out
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.store.verify import verify
from joulelab.pipelines.workspace import Workspace
from support.frozen import captures, command, contents, copy_frozen, flip_a_bit

SAMPLE = """\
benches: [virtual]
workloads: {name: ml-kem-512, operations: keygen}
precision: {target: 10 %, minimum: 3}
window: 600 ms
"""
PAPER = """\
title: A paper
tables: {place: Table 1, columns: [workload, operation, time], rows: [[ml-kem-512, keygen, 9 ms]]}
"""
SECRET = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nnot a real one\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def unpack(archive, folder):
    shutil.unpack_archive(archive, folder)
    [top] = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A workspace that leans on files outside it in every way. Those are gone after the export."""
    base = tmp_path_factory.mktemp("author")
    root, group = copy_frozen(base / "my work"), base / "group"
    meter = group / "meters" / "wt310 é.yaml"
    meter.parent.mkdir(parents=True)
    (root / "configs/meters/wt310.yaml").rename(meter)
    bench = root / "configs/benches/virtual.yaml"
    write(bench, re.sub("meter: .*", f"meter: {meter}  # ours", bench.read_text(), count=1))
    write(group / "paper.yaml", PAPER)
    write(group / "part.yaml", SAMPLE + "published: paper.yaml\n")
    write(group / "clamp.yaml", "accuracy: {reading: 1 %}\n")
    write(root / "configs/experiments/private.yaml", SAMPLE)
    write(root / "configs/id_ed25519", SECRET)
    write(root / "build/sources/scheme/kem.c", "int theirs;")
    write(
        root / "configs/experiments/all.yaml",
        "title: 'µ & <é>'\ninclude: ../../../group/part.yaml\nimports: clamped\n"
        f"published: {group}/paper.yaml\nnotes: [../id_ed25519]\n",
    )
    trace = write(base / "t.csv", "time_s,power_w\n" + "".join(f"{t},0.05\n" for t in range(9)))
    with chdir(root):
        names = "--workload", "w", "--operation", "o", "--into", "clamped"
        command(import_, trace, *names, "--meter", "../group/clamp.yaml")
        before = analyse(load_plan(Workspace(), "../group/part.yaml"))
        assert command(export, "all", "../group/part.yaml", "-o", base / "a.zip") == 0
    shutil.rmtree(group)
    return base / "a.zip", root, before


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Exports here skip the drawing, which is slow and is tested above."""
    monkeypatch.setattr(artifact, "files_of", lambda report: {"report.html": b""})
    monkeypatch.setattr(artifact, "write_report", lambda *_: None)
    monkeypatch.chdir(copy_frozen(tmp_path / "work"))
    write(Path("configs/experiments/one.yaml"), SAMPLE)
    return Path()


@pytest.mark.slow
def test_another_machine_gets_the_same_bytes(exported, tmp_path):
    """With the joulelab from the archive, in another folder, time zone and locale, and no tools."""
    archive, _, before = exported
    top = unpack(archive, tmp_path / "reviewer's földer")
    packed = contents(top / "results")
    shutil.rmtree(top / "results")
    [wheel] = top.glob("software/*.whl")
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    taste = "font.family: serif\nlines.linewidth: 5\naxes.grid: True\nsavefig.bbox: tight\n"
    write(tmp_path / ".config/matplotlib/matplotlibrc", taste)
    environment = {
        "PATH": str(tmp_path / "empty"),
        "PYTHONPATH": str(tmp_path / "site"),
        "PYTHONHASHSEED": "7",
        "TZ": "<+1345>-13:45",
        "LC_ALL": "C",
        "COLUMNS": "40",
        "HOME": str(tmp_path),
        "JOULELAB_LOCKS": os.environ["JOULELAB_LOCKS"],
    }
    steps = re.findall(r"^\.venv/bin/joulelab (report .*)", (top / "README.md").read_text(), re.M)
    assert steps == ["report all", "report ./elsewhere/group/part.yaml"]
    script = (
        "import sys, joulelab.cli.main as m; assert m.__file__.startswith(sys.argv[1]);"
        "sys.exit(max(m.main(step.split()) for step in sys.argv[2:]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "site", *steps, "verify"],
        cwd=top,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    rebuilt = contents(top / "results")
    assert rebuilt.keys() == packed.keys(), done.stderr
    assert [name for name in packed if packed[name] != rebuilt[name]] == []
    assert done.returncode == 0, done.stdout + done.stderr
    assert {".html", ".pdf", ".svg", ".png", ".csv", ".md"} <= {Path(n).suffix for n in packed}
    row = next(csv.DictReader(rebuilt["part/summary.csv"].decode().splitlines()))
    energy = before[0].metrics["energy_per_op_j"]
    assert float(row["energy_per_op_j_u"]) == pytest.approx(energy.u, rel=1e-8)


def test_it_holds_what_is_needed_and_no_more(exported, tmp_path):
    archive, root, _ = exported
    files = contents(unpack(archive, tmp_path))
    assert {name.split("/")[1] for name in files if name[:5] == "data/"} == {"virtual", "clamped"}
    for name, data in contents(root / "data/virtual").items():
        assert files[f"data/virtual/{name}"] == data
    for shipped in ("workloads/ml-kem-512", "profiles/spec", "boards/stm32f4discovery/board"):
        assert f"configs/{shipped}.yaml" in files
    assert not [name for name in files if re.search("private|id_ed|^build|lpm01a", name)]
    assert not [name for name, data in files.items() if bytes(root.parent) in data]
    bench = files["configs/benches/virtual.yaml"].decode()
    assert 'meter: "../../elsewhere/group/meters/wt310 é.yaml"  # ours' in bench
    pins = dict(line.split("==") for line in files["software/requirements.txt"].decode().split())
    assert {"numpy", "matplotlib", "fonttools", "pydantic-core"} <= pins.keys()
    assert not {"pytest", "joulelab"} & pins.keys()
    assert pins == {name: metadata.version(name) for name in pins}


def test_coreutils_and_the_wheel_agree_with_the_checksums(exported, tmp_path):
    top = unpack(exported[0], tmp_path)
    subprocess.run(["sha256sum", "--quiet", "-c", "inventory.sha256"], cwd=top, check=True)
    [path] = top.glob("software/*.whl")
    with zipfile.ZipFile(path) as wheel:
        *rows, own = csv.reader(wheel.read(wheel.namelist()[-1]).decode().splitlines())
        assert [row[0] for row in (*rows, own)] == wheel.namelist()
        for name, sha256, _ in rows:
            digest = urlsafe_b64encode(hashlib.sha256(wheel.read(name)).digest()).decode()
            assert sha256 == f"sha256={digest.rstrip('=')}"


def test_verify_reads_the_archive_and_its_inventory(exported, tmp_path):
    assert verify(exported[0]).findings == []
    top = unpack(exported[0], tmp_path / "unpacked")
    (record,) = top.glob("data/clamped/2*")
    shutil.rmtree(top / "data/clamped")
    flip_a_bit(top / "configs/profiles/spec.yaml")
    write(top / "configs/calibrations/new.yaml", "")
    write(top / ".venv/bin/python", "")
    states = {Path(each.path).name: each.state for each in verify(top).findings}
    assert states == {
        **dict.fromkeys(
            ("manifest.json", "manifest.sha256", "t.csv", "samples.parquet", record.name), "missing"
        ),
        "spec.yaml": "damaged",
        "new.yaml": "unexpected",
    }
    copy = Path(shutil.copyfile(exported[0], tmp_path / "a.zip"))
    with zipfile.ZipFile(copy) as archive:
        member = next(each for each in archive.infolist() if "parquet" in each.filename)
    flip_a_bit(copy, member.header_offset + 400)
    assert [(f.state, f.path) for f in verify(copy).faults] == [
        ("damaged", str(copy / member.filename))
    ]
    os.truncate(copy, 5000)
    assert [each.state for each in verify(copy).faults] == ["damaged"]


def test_the_same_workspace_gives_the_same_bytes(root, tmp_path):
    command(export, "one")
    first = Path("one-artifact.zip").read_bytes()
    with pytest.raises(InputError, match=r"one-artifact\.zip exists"):
        command(export, "one")
    shutil.copytree(root, tmp_path / "other", copy_function=shutil.copyfile)
    with chdir(tmp_path / "other"):
        Path("one-artifact.zip").write_text("old")
        command(export, "one", "--overwrite")
        assert Path("one-artifact.zip").read_bytes() == first


@pytest.mark.parametrize("output", ["a.tar.gz", "absent/a.zip", "configs", "data/a.zip"])
def test_an_unfit_output(root, output):
    with pytest.raises(InputError, match=output.split("/")[0]):
        command(export, "one", "-o", output)


def test_damage_is_refused(root):
    flip_a_bit(captures(root, "virtual-lpm01a")[1] / "samples.parquet")  # not this experiment's
    flip_a_bit(captures(root)[1] / "serial.log")
    shutil.rmtree(captures(root)[0])
    with pytest.raises(InputError, match=r"(?s)serial\.log \(damaged\).*lacks its pilot"):
        command(export, "one")
    assert sorted(path.name for path in root.iterdir()) == ["build", "configs", "data"]
    command(export, "one", "--allow-gaps", "-o", "a.zip")
    with zipfile.ZipFile("a.zip") as archive:
        assert "lacks its pilot" in archive.read("one-artifact/README.md").decode()
    assert len(verify(Path("a.zip")).faults) == 2
    flip_a_bit(captures(root)[1] / "samples.parquet")
    with pytest.raises(InputError, match=r"samples\.parquet"):
        command(export, "one", "--allow-gaps")


def test_a_copy_that_would_report_otherwise_is_refused(root, monkeypatch):
    meter = Path("configs/meters/wt310.yaml")
    write(meter, re.sub(r"reading: [\d.]+", "reading: 3", meter.read_text(), count=1))

    def without_the_meter(needs):
        layout = lay_out(needs)
        layout.copies = {n: p for n, p in layout.copies.items() if n.name != "wt310.yaml"}
        return layout

    monkeypatch.setattr(artifact, "lay_out", without_the_meter)
    with pytest.raises(artifact.JoulelabError, match=r"Nothing was exported.*other results"):
        command(export, "one")
    assert not Path("one-artifact.zip").exists()


def test_own_code_goes_along_and_a_scheme_does_not(root, tmp_path):
    table = '#include "own.h"\nconst jl_operation jl_operations[] = {{"work", 0, work}};\n'
    write(tmp_path / "code/lone.c", table)
    for name in ("code/own.h", "code/unused.c", "glue/a.c", "glue/vendor/b.c", "scheme/kem.c"):
        write(tmp_path / name, "")
    write(tmp_path / "glue/key", SECRET)
    write(
        Path("configs/workloads/mine.yaml"),
        f"title: Mine\nkind: custom\noperations: work\nsource: {tmp_path}/scheme\n"
        f"code: [{tmp_path}/glue, {tmp_path}/scheme/kem.c]\n",
    )
    own = f"workloads: [{tmp_path}/code/lone.c, mine, {{name: ml-kem-512, operations: keygen}}]"
    write(Path("configs/experiments/one.yaml"), re.sub("workloads.*", own, SAMPLE))
    command(export, "one")
    top = unpack("one-artifact.zip", tmp_path / "unpacked")
    assert sorted(contents(top / "elsewhere")) == ["code/lone.c", "code/own.h", "glue/a.c"]
    images = load_plan(Workspace(top), "one").images.values()
    assert [path for image in images for path in image.recipe.code][:2] == [
        top / "elsewhere/code/lone.c",
        top / "elsewhere/glue",
    ]
