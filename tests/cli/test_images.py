"""An experiment's `images`, from its file to its report."""

import shutil

import pytest

from joulelab.errors import InputError
from support.lab import assert_clean_error, stand_in
from support.prebuilt import build


def test_images_are_run_once_and_reported_without_their_files(lab, tmp_path):
    folder = lab.root / "configs/experiments/built here"
    files = {each: f"built here/{each}.elf" for each in ("speed", "stack", "hashing")}
    for program in files:
        build(folder / f"{program}.elf", program.upper())
    build(folder / "bad.bin", "SPEED", 'MISHAP=put("ERROR KEYS\\n")')
    bad = {"workload": "ml-kem-512", "speed": "built here/bad.bin"}
    images = [bad, {"workload": "toy", "implementation": "m4", **files}]
    lab.experiment(benches="virtual-m4-large", workloads=None, images=images)

    done = lab.command("run", "small")
    assert (done.returncode, "ERROR KEYS" in done.stdout) == (1, True), done.stderr
    rows = lab.summary()
    assert [row["status"] for row in rows] == ["fail"] * 3 + ["pass"] * 3
    keygen = rows[3]
    assert (keygen["source"], keygen["cycle_kind"]) == ("simulated", "instructions")
    assert (keygen["stack_bytes"], keygen["time_per_op_s"]) == ("1002", "")
    assert float(keygen["cycles_per_op"]) == pytest.approx(400_000, abs=8)
    assert float(keygen["hash_share"]) == pytest.approx(0.25, abs=1e-4)

    before = lab.data()
    build(folder / "speed.elf", "SPEED", "ROUNDS=1000")
    assert_clean_error(lab.command("run", "small"), 2, "speed.elf has changed", "--remeasure")
    shutil.rmtree(folder)
    shutil.rmtree(lab.root / "results")
    lab.command("report", "small", PATH=stand_in(tmp_path / "bin", "qemu-system-arm", "exit 1"))
    assert (lab.summary(), lab.data()) == (rows, before)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ({"workload": "a"}, "at least one of `speed`"),
        ({"workload": "a", "speed": "a.out"}, r"not an \.elf, \.bin or \.hex"),
        ([{"workload": name, "speed": "a.elf"} for name in "aA"], "listed twice"),
    ],
)
def test_mistakes_in_the_experiment(lab, images, cause):
    lab.experiment(images=images)
    with pytest.raises(InputError, match=rf"small\.yaml, line \d+.*{cause}"):
        lab.plan()


def test_a_bench_that_cannot_run_them(lab):
    lab.experiment(benches="host", images={"workload": "a", "speed": "a.elf"})
    with pytest.raises(InputError, match="need a Cortex-M"):
        lab.plan()
