"""PQClean's vector code for Linux machines, built as an experiment builds it and run over SSH."""

import platform
import shutil
from pathlib import Path

import pytest

from joulelab.instruments.benches import open_bench
from joulelab.records import Firmware
from support import NOT_HERE
from support.linux import PATIENT, TIMEOUT_S
from support.sshd import sshd  # noqa: F401

# ML-KEM-768's, as published with PQClean.
KNOWN_ANSWER = "5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3"


@pytest.mark.parametrize(
    ("implementation", "board", "runner"),
    [("avx2", "linux", None), ("aarch64", "linux-aarch64", "qemu-aarch64")],
)
def test_vector_code_gives_the_published_answer(lab, request, implementation, board, runner):
    if runner and not (shutil.which(runner) and shutil.which("aarch64-linux-gnu-gcc")):
        pytest.skip("needs qemu-user and gcc-aarch64-linux-gnu")
    if not runner and " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"{NOT_HERE} AVX2")
    linux = {**request.getfixturevalue("sshd").linux, "runner": runner}
    lab.write("benches", "bench", {"board": board, "timeout": "30 s", "linux": linux})
    lab.experiment(workloads=[{"name": "ml-kem-768", "implementations": implementation}])
    plan = lab.build()
    (name,) = plan.images
    firmware = Firmware.model_validate_json(plan.workspace.image_record(name).read_text())
    assert firmware.scheme_source.endswith(f"/{implementation}")
    (bench,) = plan.benches
    with open_bench(bench.setup) as devices:
        device = devices.target.load(plan.workspace.image(name), firmware)
        assert device.machine.kernel.endswith("aarch64" if runner else platform.machine())
        assert devices.target.self_test(TIMEOUT_S) == KNOWN_ANSWER
        assert devices.target.run("decaps", 20, 1, 1, **PATIENT).output_right
