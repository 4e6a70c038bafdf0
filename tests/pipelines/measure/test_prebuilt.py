"""Images that were built elsewhere: in the real QEMU, and on a real bench's path with a
pseudo-terminal for the port and a script for OpenOCD."""

import os
import shutil
import subprocess
import tty

import pytest

from joulelab.configs.library import Library
from joulelab.configs.prebuilt import PrebuiltImage
from joulelab.errors import InputError, TargetError, ToolError
from joulelab.pipelines.measure import prebuilt
from joulelab.pipelines.plan.plan import BenchPlan
from joulelab.pipelines.plan.setups import load_setup
from joulelab.pipelines.results.prebuilt import image_results
from joulelab.pipelines.store.image_runs import has_silent_images, images_digest
from joulelab.pipelines.workspace import Workspace
from support.lab import stand_in
from support.prebuilt import HASHING, SPEED, STACK, build, iteration, transcript

ROUNDS = 100_000  # as in image.c


class Rig:
    def __init__(self, lab, bench):
        self.workspace, self.library = Workspace(lab.root), Library(lab.root)
        self.setup = load_setup(self.library, bench)

    def run(self, *images, mode="ask"):
        self.images = [
            PrebuiltImage.model_validate(
                {"workload": "toy", **{k: str(v) for k, v in each.items()}}
            )
            for each in images
        ]
        prebuilt.run_images(self.workspace, self.setup, self.images, mode)
        return self.results()

    def results(self):
        return list(image_results(self, BenchPlan(self.setup, (), tuple(self.images))))

    def transcripts(self):
        return [p.read_text() for p in sorted(self.workspace.root.glob("data/*/[!.]*/serial.log"))]


@pytest.mark.parametrize(
    ("bench", "suffix", "defines"),
    [
        ("virtual-m4-large", ".elf", ()),
        ("virtual-m4-large", ".bin", ("SIGN",)),
        ("virtual-m3", ".hex", ()),
        ("virtual", ".bin", ("STM32",)),
    ],
)
def test_qemu_counts_the_instructions_of_a_known_loop(lab, tmp_path, bench, suffix, defines):
    files = {
        program: build(tmp_path / "a, b" / f"{program}{suffix}", program.upper(), *defines)
        for program in ("speed", "stack", "hashing")
    }
    results = Rig(lab, bench).run({**files, "clock": "24 MHz"})
    second = "sign" if "SIGN" in defines else "encaps"
    assert [result.case.operation for result in results[:2]] == ["keygen", second]
    for n, result in enumerate(results, 1):
        said = result
        assert (result.status, result.case.source, result.metrics) == ("pass", "simulated", {})
        assert (said.cycle_kind, said.runs, said.footprint["stack"]) == (
            "instructions",
            3,
            1000 * n + 2,
        )
        counts = [said.cycles[name] for name in ("min", "per_op", "max")]
        assert counts == pytest.approx([2 * ROUNDS * (n + i) for i in range(3)], abs=8)
        assert said.hash_share == pytest.approx(0.25, abs=1e-4)


def test_a_failing_image_fails_only_its_own_cases(lab, tmp_path):
    mishaps = {
        'put("ERROR KEYS\\n")': "'ERROR KEYS'",
        "__builtin_trap()": "HardFault_Handler",
        "for (;;)": "closing `#` within 2 s",
        "AIRCR = 0x05FA0004": "crashed or reset",
        "SYST_CSR = 0": "counter did not work",
    }
    images = [
        {
            "implementation": f"bad{index}",
            "speed": build(tmp_path / f"{index}.elf", "SPEED", f"MISHAP={mishap}"),
            "timeout": "2 s" if "for" in mishap else "60 s",
        }
        for index, mishap in enumerate(mishaps)
    ]
    good = build(tmp_path / "good.elf", "SPEED")
    images += [{"workload": "ml-dsa-44", "stack": good}, {"speed": good}]
    rig = Rig(lab, "virtual-m4-large")
    results = rig.run(*images)
    for result, cause in zip(results, [*mishaps.values(), "given as `stack`"], strict=False):
        assert (result.status, result.cycles) == ("fail", {})
        assert cause in result.reason
    assert [result.case.operation for result in results[5:8]] == ["keygen", "sign", "verify"]
    assert [result.status for result in results[8:]] == ["pass"] * 3
    assert all("keypair cycles:" in text for text in rig.transcripts())
    before = lab.data()
    rig.run(*images)
    assert lab.data() == before


@pytest.fixture
def real(lab, tmp_path, monkeypatch):
    """The board prints the content of its image when it is reset. While it is being flashed, the
    image before prints a whole run."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    wire = tmp_path / "wire"
    os.mkfifo(wire)
    (tmp_path / "stale").write_text(transcript(iteration((9, 9, 9))))
    held = os.open(wire, os.O_RDWR)
    script = f"""echo "$@" >> {tmp_path}/calls
case "$*" in
*program*) cp image.* {tmp_path}/flash; cat {tmp_path}/stale > {wire}; sleep 0.2;;
*) [ -e {tmp_path}/unplugged ] || cat {tmp_path}/flash > {wire};;
esac"""
    monkeypatch.setenv("PATH", stand_in(tmp_path / "bin", "openocd", script))
    lab.bench(simulation=None, port=os.ttyname(theirs), resource="TCPIP::127.0.0.1::INSTR")
    rig = Rig(lab, "bench")

    def file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    rig.file = file
    with subprocess.Popen(["cat"], stdin=held, stdout=ours) as cable:
        yield rig
        cable.kill()
    for descriptor in (held, ours, theirs):
        os.close(descriptor)


def keygen_cycles(results):
    return results[0].cycles["per_op"]


def test_a_real_bench_flashes_reads_and_joins(real, tmp_path):
    files = {
        "speed": real.file("speed.bin", "\0noise\n" + SPEED[:60] + SPEED + "after the end\n"),
        "stack": real.file("stack.elf", "\x7fELF" + STACK),
        "hashing": real.file("hashing.HEX", ":" + HASHING),
    }
    keygen = real.run({**files, "clock": "24 MHz"})[0]
    said = keygen
    assert (keygen.case.source, said.cycle_kind) == ("measured", "counted")
    assert (said.cycles["per_op"], said.footprint["stack"], said.hash_share) == (130, 5000, 0.5)
    time = keygen.metrics["time_per_op_s"]
    assert (time.value, time.u) == (130 / 24e6, None)
    calls = (tmp_path / "calls").read_text()
    for call in ("bin verify exit 0x08000000\n", "elf verify exit\n", "hex verify exit\n"):
        assert f"program image.{call}" in calls
    for path in files.values():
        path.unlink()
    assert real.run(files)[0].metrics == {}  # no clock is assumed
    assert (tmp_path / "calls").read_text() == calls


def test_a_changed_file_asks(real):
    image = {"speed": real.file("speed.bin", SPEED)}
    real.run(image)
    digest = images_digest(real.setup, real.images)
    real.file("speed.bin", SPEED.replace("100", "400"))
    assert images_digest(real.setup, real.images) != digest
    with pytest.raises(InputError, match=r"speed.bin has changed.*--remeasure.*--keep"):
        real.run(image)
    assert keygen_cycles(real.run(image, mode="keep")) == 130
    assert keygen_cycles(real.run(image, mode="remeasure")) == 230
    assert keygen_cycles(real.run(image)) == 230
    assert len(real.transcripts()) == 2


def test_silence_is_tried_again_and_so_is_a_mended_image(real, tmp_path):
    image = {"speed": real.file("speed.bin", SPEED[:70]), "timeout": "1 s"}
    unplugged = real.file("unplugged", "")
    assert "printed nothing within 1 s" in real.run(image)[0].reason
    assert has_silent_images(real.workspace, real.setup, real.images)
    unplugged.unlink()
    assert "closing `#`" in real.run(image)[0].reason
    assert not has_silent_images(real.workspace, real.setup, real.images)
    real.file("speed.bin", SPEED)
    assert keygen_cycles(real.run(image)) == 130
    assert real.transcripts() == ["", SPEED[:70], SPEED]


@pytest.mark.parametrize("killed", [False, True])
def test_an_interrupted_attempt_is_kept_and_goes_on(real, monkeypatch, killed):
    image = {"speed": real.file("speed.bin", SPEED), "stack": real.file("stack.bin", STACK)}
    real.run(image)
    listen = prebuilt.listen

    def interrupted(receive, file, timeout_s):
        if "stack" not in file.name.rsplit("/", 2)[1]:
            return listen(receive, file, timeout_s)
        file.write(b"====\nkeyp")
        if killed:
            patch.setattr(prebuilt, "_seal", lambda *_: None)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(prebuilt, "listen", interrupted)
        real.run(image, mode="remeasure")
    assert real.results()[0].footprint["stack"] == 5000
    real.run(image, mode="remeasure")
    assert real.transcripts() == [SPEED, STACK, SPEED, "====\nkeyp", STACK]


def test_faults_of_the_bench_or_the_config_are_errors(lab, real, tmp_path, monkeypatch):
    good = real.file("speed.bin", SPEED)
    with pytest.raises(InputError, match=r"gone.elf, the `stack` image of toy, is no file"):
        real.run({"speed": good, "stack": tmp_path / "gone.elf"})
    with pytest.raises(InputError, match="not the kind of file that its name says"):
        real.run({"speed": shutil.copy(good, tmp_path / "speed.elf")})
    monkeypatch.setenv("PATH", stand_in(tmp_path / "bin", "openocd", "echo open failed; exit 1"))
    with pytest.raises(ToolError, match="open failed"):
        real.run({"speed": good})
    lab.bench(simulation=None, port=str(tmp_path / "tty"), resource="TCPIP::127.0.0.1::INSTR")
    with pytest.raises(TargetError, match="Plug in the adapter"):
        Rig(lab, "bench").run({"speed": good})
    assert not lab.data()
    assert real.results()[0].status == "missing"
