"""The harness on this computer, with the address and undefined-behaviour sanitizers."""

import random
import subprocess
from pathlib import Path

import pytest

from joulelab.firmware.folders import ROOT
from joulelab.firmware.scheme import find_scheme
from joulelab.instruments.targets.link import fields_of, unseal
from joulelab.pipelines.plan.cases import fetched_name
from joulelab.pipelines.workspace import Workspace

# As published with PQClean.
KNOWN_ANSWERS = {
    "crypto_kem/ml-kem-768": "5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3",
    "crypto_sign/ml-dsa-44": "9a196e7fb32fbc93757dc2d8dc1924460eab66303c0c08aeb8b798fb8d8f8cf3",
}


@pytest.fixture(scope="module", params=KNOWN_ANSWERS)
def harness(request, module_lab):
    image = next(iter(module_lab.build().images.values()))
    scheme = find_scheme(
        Workspace(module_lab.cache).source(fetched_name(image.recipe.source)),
        request.param,
        "clean",
    )
    kind = request.param.split("/")[0].removeprefix("crypto_")
    program = module_lab.root / kind
    subprocess.run(
        [
            *("cc", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
            *(f"-I{folder}" for folder in (ROOT / "harness", *scheme.includes)),
            *('-DJL_BOARD="host"', '-DJL_BUILD="0"', f"-DJL_PREFIX={scheme.prefix}"),
            *ROOT.glob("harness/*.c"),
            *ROOT.glob(f"workloads/{kind}/*.c"),
            *(*scheme.sources, Path(__file__).with_name("host_hal.c"), "-o", program),
        ],
        check=True,
    )

    def talk(text):
        done = subprocess.run([program], input=text, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr.decode()
        boot, *replies = map(unseal, done.stdout.splitlines())
        assert boot == "boot joulelab"
        return replies

    talk.known_answer = KNOWN_ANSWERS[request.param]
    return talk


def test_the_self_test_gives_the_published_hash_every_time(harness):
    replies = harness(b"selftest\narm keygen 2 7 1\ngo\nselftest\n")
    assert replies[0] == replies[3] == f"ok sha256={harness.known_answer}"


def test_every_operation_runs_and_checks_its_output(harness):
    operations = fields_of(harness(b"id\n")[0])["operations"].split(",")
    assert len(operations) == 3
    for operation in (*operations, "idle-sleep", "idle-spin"):
        result = fields_of(harness(f"arm {operation} 5 9 2\r\ngo\rresult\n".encode())[2])
        assert (result["output"], result["count"], result["pulses"]) == ("right", "5", "1")
        assert result["laps"].split(",") == [str(2**32)] * 5
        assert result["cycles"] == str(6 * 2**32)


def test_laps_are_bounded(harness):
    result = fields_of(harness(b"arm idle-sleep 100000 1 0\ngo\nresult\n")[2])
    assert len(result["laps"].split(",")) == 256


def test_each_bad_command_gets_one_error(harness):
    bad = [
        b"go", b"result", b"help", b"   ", b"arm keygen", b"arm nothing 1 1 1", b"arm keygen 0 1 1",
        b"arm keygen 4294967296 1 1", b"arm keygen -1 1 1", b"a b c d e f g", b"x" * 5000,
        b"\xff\x00id", b"stack idle-sleep",
    ]  # fmt: skip
    replies = harness(b"\n".join([*bad, b"ping\n"]))
    assert [reply.split()[0] for reply in replies] == ["error"] * len(bad) + ["ok"]


def test_noise_leaves_it_answering(harness):
    assert harness(random.Random(1).randbytes(200_000) + b"\nping\n")[-1] == "ok"
