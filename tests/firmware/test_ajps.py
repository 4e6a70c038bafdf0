"""AJPS and its baseline on this computer, with sanitizers, against the model and the paper."""

import hashlib
import random
import struct
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from joulelab.firmware.folders import ROOT
from joulelab.firmware.scheme import c_files, extras, without
from joulelab.firmware.sources import fetch
from joulelab.instruments.targets.link import fields_of, unseal
from joulelab.pipelines.plan.cases import fetched_name
from joulelab.pipelines.workspace import Workspace
from support.ajps_model import BitWise, Random, ReedMuller, Repetition, number, record, search
from support.lab import Lab

HERE = Path(__file__).parent
SANITIZED = ("cc", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

# Prantl et al., Table I: the weights that satisfy inequality 2. Both hold only in the last row.
TABLE_I = {
    2: [], 3: [], 5: [1], 7: [1], 13: [1], 17: [2], 19: [2], 31: [2], 61: [2, 3], 89: [3, 4],
    107: [3, 4, 5], 127: [3, 4, 5], 521: [*range(6, 12)], 607: [*range(7, 13)],
    1279: [*range(9, 18)], 2203: [*range(12, 24)],
}  # fmt: skip
ROWS = [(n, second, [*range(16, 24)] if n == 2203 else []) for n, second in TABLE_I.items()]

# SP 800-38A, F.2.5 and F.2.6.
AES_TEXT = (
    "ct = F58C4C04D6E5F1BA779EABFB5F7BFBD69CFC4E967EDB808D679F777BC6702C7D"
    "39F23369A9D9BACFA530E26304231461B2EB05E2C39BE9FCDA6C19078C6A9D1B\n"
    "pt = 6BC1BEE22E409F96E93D7E117393172AAE2D8A571E03AC9C9EB76FAC45AF8E51"
    "30C81C46A35CE411E5FBC1191A0A52EFF69F2445DF4F9B17AD2B417BE66C3710\n"
)

# The payloads end within a block, and that of the bit-wise scheme goes round its ring.
IMAGES = {
    "search": ("ajps-search", "default", None),
    "mini-gmp": ("ajps-bit", "mini-gmp", 9),
    "tuned": ("ajps-bit", "tuned", 9),
    "rm": ("ajps-string-rm", "default", 32),
    "repetition": ("ajps-string-repetition", "default", 33),
    "aes": ("aes-256-cbc", "default", 60),
    "aes-whole": ("aes-256-cbc", "default", 16),
}
MODELS = {"mini-gmp": BitWise, "tuned": BitWise, "rm": ReedMuller, "repetition": Repetition}


def known_text(name):
    if name in MODELS:
        return record(MODELS[name], 1)
    if name != "search":
        return AES_TEXT
    return "".join(
        f"{label} = {value}\n"
        for n, second, both in ROWS
        for label, values in (("n", [n]), ("second", second), ("both", both))
        for value in values
    )


class Programs:
    """The files that the shipped configs name, linked with the harness or with ajps_driver.c."""

    def __init__(self, lab):
        self.lab = lab
        self.objects, self.program = cache(self._objects), cache(self._program)
        defines = ['-DJL_BOARD="host"', '-DJL_BUILD="0"']
        self.harness = self._compile(
            "harness", [*ROOT.glob("harness/*.c"), HERE / "host_hal.c"], defines
        )

    def image(self, name):
        workload, implementation, _ = IMAGES[name]
        self.lab.experiment(
            benches="host", workloads=[{"name": workload, "implementations": implementation}]
        )
        (image,) = self.lab.plan().images.values()
        return image

    def run(self, name, command, data):
        done = subprocess.run(
            [self.program(name, command == "harness"), command],
            input=data,
            capture_output=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    def blocks(self, name, command, words, bits):
        """What each word decodes or decrypts to, or None where that is refused."""
        out = self.run(name, command, b"".join(raw(word, bits) for word in words))
        return [None if each[0] else number(each[1:]) for each in split(out, len(words))]

    def _compile(self, name, sources, flags):
        folder = self.lab.root / "objects" / name
        folder.mkdir(parents=True, exist_ok=True)
        command = [*SANITIZED, f"-I{ROOT / 'harness'}", *flags, "-c", *sources]
        subprocess.run(command, check=True, cwd=folder)
        return sorted(folder.glob("*.o"))

    def _objects(self, name):
        image = self.image(name)
        recipe, theirs, includes = image.recipe, [], []
        code = recipe.workload.code_of(recipe.implementation)
        if code.sources:
            tree = Workspace(self.lab.cache).source(fetched_name(image.recipe.source))
            with FileLock(self.lab.cache / "lock"):
                if not tree.exists():
                    fetch(recipe.source, tree)
            theirs, includes = extras(tree, code)
            self._compile(name, theirs, ["-O0"])  # which compiles in a third of the time
        flags = [
            *(f"-I{folder}" for folder in (*recipe.code, *includes)),
            f"-DJL_PAYLOAD_BYTES={IMAGES[name][2]}",
            f"-DJL_IMPLEMENTATION_{recipe.implementation.upper().replace('-', '_')}",
        ]
        ours = without(c_files(recipe.code), code.exclude)
        return self._compile(name, ours, [*flags, "-Wall", "-Wextra", "-Werror"]), flags

    def _program(self, name, with_harness):
        objects, flags = self.objects(name)
        rest = self.harness
        if not with_harness:
            rest = [each for each in rest if each.stem in ("random", "ctr_drbg")]
            rest += [HERE / "ajps_driver.c", f"-I{ROOT / 'harness'}", *flags]
        program = self.lab.root / f"{name}-{with_harness}"
        subprocess.run([*SANITIZED, *objects, *rest, "-o", program], check=True)
        return program


@pytest.fixture(scope="module")
def programs(tmp_path_factory, build_cache):
    return Programs(Lab(tmp_path_factory.mktemp("ajps"), build_cache))


def raw(value, bits):
    return value.to_bytes((bits + 7) // 8, "little")


def split(data, count):
    size = len(data) // count
    return [data[i * size : (i + 1) * size] for i in range(count)]


def scattered(count, bits, seed):
    """A number with `count` ones."""
    ones = np.zeros(bits, np.uint8)
    ones[np.random.default_rng(seed).choice(bits, count, replace=False)] = 1
    return number(np.packbits(ones).tobytes())


def test_the_model_finds_table_i():
    assert list(search([*TABLE_I, 2281])) == ROWS


@pytest.mark.parametrize("name", IMAGES)
def test_the_known_answer_is_the_independent_one_and_every_operation_checks_out(programs, name):
    recipe = programs.image(name).recipe
    expected = hashlib.sha256(known_text(name).encode()).hexdigest()
    assert recipe.workload.code_of(recipe.implementation).known_answer == expected
    assert "for benchmarking only" in recipe.workload.title

    operations = recipe.workload.operations
    text = "id\n" + "".join(f"arm {each} 2 9 0\ngo\nresult\n" for each in operations) + "selftest\n"
    replies = programs.run(name, "harness", text.encode()).splitlines()
    _, identity, *windows, answer = (fields_of(unseal(reply)) for reply in replies)
    assert tuple(identity["operations"].split(",")) == operations
    assert [window["output"] for window in windows[2::3]] == ["right"] * len(operations)
    assert answer["sha256"] == expected


@pytest.mark.parametrize("name", MODELS)
def test_other_seeds_give_the_models_keys_and_ciphertexts(programs, name):
    seeds = [0, 2**32 - 1, *range(2, 50)] if MODELS[name] is BitWise else [2]
    out = programs.run(name, "record", struct.pack(f"<{len(seeds)}I", *seeds)).decode()
    expected = "".join(record(MODELS[name], seed) for seed in seeds)
    pairs = zip(out.splitlines(), expected.splitlines(), strict=True)
    assert [line[:40] for line, wanted in pairs if line != wanted] == []


@pytest.mark.parametrize("name", ["mini-gmp", "tuned"])
def test_a_bit_is_refused_exactly_between_the_bounds_of_equation_6(programs, name):
    model = BitWise(Random(1))
    weights = {0: 0, 1: 0, 1058: 0, 1059: None, 1144: None, 1145: 1, 2202: 1}
    ciphertexts = [(2**d - 1) * pow(model.sk, -1, model.p) % model.p for d in weights]
    ciphertexts.append(model.p)  # which is 0
    expected = [*weights.values(), 0]
    assert [model.decrypt(c) for c in ciphertexts] == expected
    assert programs.blocks(name, "decrypt", ciphertexts, model.n) == expected


@pytest.mark.parametrize("name", ["tuned", "repetition"])
def test_multiplication_carries_to_the_end(programs, name):
    model = MODELS[name]
    n, h, p = model.n, model.h, model.p
    low, high, aligned = range(h), range(n - h, n), range(0, 64 * h, 64)
    cases = [(f, x, t) for f, t in ((low, high), (high, low), (aligned, low)) for x in (0, p - 1)]
    cases += [(low, p, low), (high, 1, high), (low, 2 ** (n - 1) - 1, aligned)]
    data = b"".join(
        struct.pack(f"<{h}I", *f) + raw(x, n) + struct.pack(f"<{h}I", *t) for f, x, t in cases
    )
    results = split(programs.run(name, "multiply", data), len(cases))
    for index, ((f, x, t), result) in enumerate(zip(cases, results, strict=True)):
        whole = sum(x << place for place in f) + sum(1 << place for place in t)
        # 2^n is 1. Without this step, Python takes a second to divide.
        right = number(result) == ((whole >> n) + (whole & p)) % p
        assert right, index


def test_inversion_of_unusual_numbers(programs):
    n, p, rng = BitWise.n, BitWise.p, random.Random(1)
    values = [1, 2, 3, 2**64, 2**64 - 1, 2 ** (n - 1), 2 ** (n - 1) - 1, p - 1, p - 2**128]
    values += [rng.getrandbits(rng.randrange(2, n)) | 1 << rng.randrange(n) for _ in range(50)]
    out = programs.run("tuned", "invert", b"".join(raw(x, n) for x in values))
    for x, result in zip(values, split(out, len(values)), strict=True):
        assert number(result[:4]) < n
        assert number(result[4:]) == pow(x, -1, p) * 2 ** number(result[:4]) % p


@pytest.mark.parametrize("name", ["rm", "repetition"])
def test_the_schemes_own_noise_is_heavy_and_is_corrected(programs, name):
    model = MODELS[name](source := Random(3))
    block = source.number(model.block_bits)
    received = model.unmask(model.encrypt(block)) % 2**model.code_bits
    errors = (received ^ model.encode(block)).bit_count()
    assert 0.2 < errors / min(model.n, model.code_bits) < 0.3
    assert programs.blocks(name, "decode", [received], model.code_bits) == [block]


def test_reed_muller_corrects_all_that_its_distance_allows(programs):
    bits, limit, block = 2**22, 2**19 - 1, random.Random(1).getrandbits(254)
    # The first 2^20 bits are a code word of the least weight, so these errors lead straight to it.
    burst = 2**limit - 1
    cases = [
        (0, 0),
        (2**254 - 1, scattered(limit, bits, 1)),
        (block, burst),
        (block, burst << bits - limit),
        (block, scattered(limit, 2**20, 2)),
        (block, scattered(bits // 4, bits, 3)),  # beyond the limit, but with no pattern
    ]
    words = [ReedMuller.encode(sent) ^ errors for sent, errors in cases]
    words.append(ReedMuller.encode(block) ^ (2 * burst + 1))  # midway between two code words
    assert programs.blocks("rm", "decode", words, bits) == [*(sent for sent, _ in cases), None]


def test_repetition_follows_the_majority(programs):
    block, bits = random.Random(1).getrandbits(256), Repetition.code_bits
    words = [
        Repetition.encode(block) ^ sum(scattered(count, 2048, i) << 2048 * i for i in range(256))
        for count in (1023, 1024, 1025)
    ]
    assert programs.blocks("repetition", "decode", words, bits) == [block, None, 2**256 - 1 - block]


@pytest.mark.parametrize(("name", "readable"), [("rm", True), ("repetition", False)])
def test_only_reed_muller_decodes_without_the_key(programs, name, readable):
    model = MODELS[name](source := Random(4))
    block = source.number(model.block_bits)
    c2 = model.encrypt(block)[1] % 2**model.code_bits
    assert (programs.blocks(name, "decode", [c2], model.code_bits) == [block]) == readable
