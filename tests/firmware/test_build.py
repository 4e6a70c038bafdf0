import dataclasses
import hashlib
import shutil
import subprocess

import pytest

from joulelab.errors import InputError, ToolError
from joulelab.firmware.folders import ROOT, board_folders, load_board
from joulelab.firmware.scheme import find_scheme
from joulelab.firmware.sources import fetch
from joulelab.pipelines.plan.cases import fetched_name
from joulelab.pipelines.workspace import Workspace
from joulelab.records import Firmware
from support import ROOT as CHECKOUT
from support.lab import build_image

WARNINGS = "-Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes -Wundef -Werror".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def image(module_lab):
    return next(iter(module_lab.build().images.values()))


@pytest.fixture(scope="module")
def tree(module_lab, image):
    return Workspace(module_lab.cache).source(fetched_name(image.recipe.source))


@pytest.fixture
def own_tree(tree, tmp_path):
    for folder in ("common", "crypto_kem/ml-kem-512"):
        shutil.copytree(tree / folder, tmp_path / "a tree" / folder)
    return tmp_path / "a tree"


@pytest.mark.parametrize("name", board_folders())
def test_our_c_has_no_warnings_at_any_clock(name, tree, tmp_path):
    board = load_board(name)
    arch = ROOT / "arch" / board.arch
    common = [board.compiler, *board.flags, "-O2", *WARNINGS, f"-I{ROOT / 'harness'}", f"-I{arch}"]
    common += ['-DJL_BOARD="b"', '-DJL_BUILD="b"', "-DJL_BAUD=115200u", "-c"]
    clocks = [f"-DJL_CLOCK_HZ={clock:.0f}u" for clock in board.clocks]
    jobs = [[clocks[0], *ROOT.glob("harness/*.c"), *arch.glob("*.c")]]
    if own := list(board_folders()[name].glob("*.c")):
        jobs += [[clock, *own] for clock in clocks]
    for kind, folder in (("kem", "crypto_kem/ml-kem-512"), ("sign", "crypto_sign/ml-dsa-44")):
        scheme = find_scheme(tree, folder, "clean")
        source = ROOT / "workloads" / kind / f"{kind}.c"
        jobs.append([f"-DJL_PREFIX={scheme.prefix}", f"-I{scheme.includes[0]}", source])
    for job in jobs:
        done = subprocess.run([*common, *job], cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("api", [1, 2, 3])
def test_the_plugin_has_no_warnings(api, tmp_path):
    sources = (CHECKOUT / "instruments/virtual/plugin").glob("*.c")
    command = ["cc", "-O2", *WARNINGS, f"-DJL_QEMU_API={api}", "-c", *sources]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_hash_is_of_the_flashed_bytes_and_ignores_paths_and_comments(
    module_lab, image, own_tree, tmp_path
):
    source = own_tree / "crypto_kem/ml-kem-512/clean/kem.c"
    source.write_text("/* a remark */\n" + source.read_text())
    built = build_image(image.recipe, own_tree, tmp_path / "image.elf")
    record = Workspace(module_lab.root).image_record(image.name)
    assert built == Firmware.model_validate_json(record.read_text())
    subprocess.run(
        ["arm-none-eabi-objcopy", "-O", "binary", "image.elf", "image.bin"],
        cwd=tmp_path,
        check=True,
    )
    flat = (tmp_path / "image.bin").read_bytes()
    assert hashlib.sha256(flat).hexdigest() == built.sha256
    assert f"build={built.build}".encode() in flat


def test_a_workload_too_big_for_the_chip_does_not_link(image, own_tree, tmp_path):
    api = own_tree / "crypto_kem/ml-kem-512/clean/api.h"
    api.write_text(api.read_text().replace(" 800", " 130000"))
    with pytest.raises(ToolError, match=r"(?s)could not link ML-KEM-512.*region `RAM' overflowed"):
        build_image(dataclasses.replace(image.recipe, flags=("-O1",)), own_tree, tmp_path / "x.elf")


def test_an_unknown_implementation_names_the_known(tree):
    with pytest.raises(
        InputError, match="no implementation 'm4f'; choose from aarch64, avx2, clean"
    ):
        find_scheme(tree, "crypto_kem/ml-kem-512", "m4f")


def test_a_crate_with_another_checksum_is_refused(image, tmp_path):
    with pytest.raises(InputError, match=r"SHA-256 eb14d207.* pins 0000"):
        fetch(image.recipe.source.model_copy(update={"sha256": "0" * 64}), tmp_path / "tree")
    assert not (tmp_path / "tree").exists()
