"""Emulated boards, as the host sees them."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import numpy as np
import pytest

from joulelab.configs.bench import Simulation
from joulelab.errors import TargetError, ToolError
from joulelab.firmware.folders import load_board
from joulelab.instruments.targets.link import open_link
from joulelab.instruments.targets.target import Target
from joulelab.instruments.virtual.board import VirtualBoard
from joulelab.instruments.virtual.clock import VirtualClock
from joulelab.instruments.virtual.emulator import build_plugin
from support.lab import stand_in

KEYGEN = [{"name": "ml-kem-512", "operations": ["keygen"]}]
QEMU = shutil.which("qemu-system-arm")
REFUSAL = "qemu-system-arm: -plugin: invalid option"


def qemu_that(lab, monkeypatch, case):
    """The real QEMU, but for the arguments that `case` matches."""
    script = f'case "$*" in {case};; esac\nexec {QEMU} "$@"'
    monkeypatch.setenv("PATH", stand_in(lab.root / "bin", "qemu-system-arm", script))


def warnings(caplog):
    return [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]


def assert_true_energy(lab, result):
    assert result.status in ("pass", "warn"), result.reason
    energy = result.metrics["energy_per_op_j"]
    assert energy.low95 < lab.true_energy_per_op(result) < energy.high95


def image_for(lab, board, clock):
    lab.bench(board=board, clock=clock)
    lab.experiment(workloads=KEYGEN)
    plan = lab.build()
    (image,) = plan.images.values()
    return plan.workspace.image(image.name)


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return build_plugin(load_board("mps2-an386").emulator, tmp_path_factory.mktemp("plugin"))


@contextmanager
def attached(name, plugin):
    clock = VirtualClock()
    exact = Simulation.model_validate({"clock_error": "0 %", "load_scatter": "0 %"})
    board = VirtualBoard(load_board(name), 24_000_000, 3.3, exact, clock, plugin)
    with closing(board), open_link(board.port, 115200, clock, 60) as link:
        yield board, Target(link, board.flash, "modelled", 60), clock


def run(target, operation, count):
    return target.run(operation, count, 1, 0, work_s=120, aside_s=120)


def mean_current(board, start_s, end_s):
    durations_s, currents_a = board.load.current(start_s, end_s)
    return durations_s @ currents_a / durations_s.sum()


@pytest.mark.parametrize(
    ("bench", "counter"),
    [("virtual-m4-large", "cycles"), ("virtual-m3", "cycles"), ("virtual-esp8266", "instructions")],
)
def test_each_core_is_measured(lab, bench, counter, caplog):
    lab.bench(like=bench)
    lab.experiment(workloads=KEYGEN)
    result = lab.measure()["keygen"]
    assert_true_energy(lab, result)
    assert result.origin.manifests[0].device.counter == counter
    assert not warnings(caplog)


def test_each_image_brings_its_clock_and_resting_current(lab, plugin):
    images = {mhz: image_for(lab, "mps2-an386", f"{mhz} MHz") for mhz in (96, 24)}
    rests, cycles = {}, set()
    with attached("mps2-an386", plugin) as (board, target, clock):
        for mhz, image in images.items():
            board.flash(image)
            assert target.identify().clock_hz == mhz * 1e6
            for operation, count in (("idle-sleep", 20), ("keygen", 5)):
                window = run(target, operation, count)
                (rise, _), (fall, _) = board.load.marker_edges(window.sent_s, window.answered_s)
                assert fall - rise == pytest.approx(window.cycles / mhz / 1e6, rel=1e-4)
                if operation == "idle-sleep":
                    assert fall - rise == pytest.approx(0.2, rel=1e-3)
            cycles.add(window.cycles)
            rests[mhz] = (clock.now(), clock.now() + 1)
            clock.sleep_until(clock.now() + 1)
        for mhz, span in rests.items():  # board.yaml: 1.5 mA, and 120 pC a cycle
            assert mean_current(board, *span) == pytest.approx(1.5e-3 + 120e-6 * mhz)
    assert len(cycles) == 1


def test_a_file_that_is_no_image_is_named(tmp_path, plugin):
    (tmp_path / "empty.elf").touch()
    with attached("mps2-an386", plugin) as (board, _, _), pytest.raises(ToolError, match="no ELF"):
        board.flash(tmp_path / "empty.elf")


def test_a_command_of_ten_minutes_keeps_only_its_end(lab, plugin):
    image = image_for(lab, "mps2-an386", "24 MHz")
    slow = lab.root / "slow.elf"  # the board reads nothing else from the symbol
    change = ["--strip-symbol=JL_CLOCK", "--add-symbol", "JL_CLOCK=100000", image, slow]
    subprocess.run(["arm-none-eabi-objcopy", *change], check=True)
    with attached("mps2-an386", plugin) as (board, target, clock):
        board.flash(slow)
        target.link.ask("arm idle-spin 1 1 2000", 120)  # 2000 x 10000 turns of 3 cycles
        assert clock.now() == pytest.approx(600, rel=0.01)
        remembered_s = board.load.current(0, clock.now())[0][1:].sum()
        assert 60 < remembered_s < 250


def test_after_a_fault_the_board_restarts_and_stays_in_step(lab, plugin):
    image = image_for(lab, "mps2-an386", "24 MHz")
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-dF", image], text=True)
    label = next(line for line in listing.splitlines() if "<spin_once> (File" in line)
    offset, broken = int(label.split()[-1].rstrip("):"), 16), bytearray(image.read_bytes())
    broken[offset : offset + 2] = b"\x00\xde"  # UDF
    (lab.root / "broken.elf").write_bytes(broken)
    with attached("mps2-an386", plugin) as (board, target, clock):
        board.flash(lab.root / "broken.elf")
        with pytest.raises(TargetError, match="crashed during `go`"):
            run(target, "idle-spin", 1)
        assert [level for _, level in board.load.marker_edges(0, clock.now())] == [True, False]
        target.identify()
        assert run(target, "keygen", 1).output_right


def test_the_lx106_counts_instructions_and_its_own_counter_agrees(lab, plugin):
    image, laps = image_for(lab, "qemu-lx106", "80 MHz"), []
    for chosen in (plugin, None):
        with attached("qemu-lx106", chosen) as (board, target, _):
            board.flash(image)
            device = target.identify()
            assert (device.counter, device.clock_hz) == ("instructions", 80e6)
            assert run(target, "idle-sleep", 10).cycles == pytest.approx(8e6, rel=1e-4)
            laps.append(np.array(run(target, "keygen", 3).laps))
    # The firmware's counter also counts the instructions that read it.
    assert np.all((laps[1] - laps[0] > 0) & (laps[1] - laps[0] < 40))


@pytest.mark.parametrize("name", ["stm32f4discovery", "mps2-an386"])
def test_without_the_plugin_a_window_has_the_same_frame(lab, plugin, name):
    image, seen = image_for(lab, name, "24 MHz"), []
    for chosen in (plugin, None):
        with attached(name, chosen) as (board, target, _):
            board.flash(image)
            target.frame(dip=True, chip_ticks=2)
            window = run(target, "idle-sleep", 300)
            edges = board.load.marker_edges(window.sent_s, window.answered_s)
            assert [level for _, level in edges] == [True, False, True, False]
            times_s = np.array([time_s for time_s, _ in edges])
            assert np.all(np.diff(times_s) > 1e-6)
            starts_s = np.arange(15) * 0.02 + 0.005
            chips_s = [*(times_s[0] - 0.3 + starts_s), *(times_s[-1] + starts_s)]
            chips_a = [mean_current(board, chip_s, chip_s + 0.01) for chip_s in chips_s]
            seen.append([*chips_a, times_s[3] - times_s[2], window.cycles, *window.laps])
            spin = run(target, "idle-spin", 300)
    assert seen[1] == pytest.approx(seen[0], rel=1e-3)
    assert spin.laps == pytest.approx([20_000] * 256, abs=60)  # 10000 turns of two instructions
    assert spin.cycles == pytest.approx(300 * 20_000, rel=0.003)


@pytest.mark.parametrize("sync", ["marker", "pattern"])
def test_a_qemu_without_plugins_still_measures_and_says_what_is_lost(
    lab, monkeypatch, caplog, sync
):
    qemu_that(lab, monkeypatch, f"*-plugin*) echo '{REFUSAL}' >&2; exit 1")
    lab.bench(like="virtual-lpm01a", sync=sync)
    lab.meter(like="lpm01a", rate="5 kHz")
    lab.experiment(workloads=KEYGEN)
    result = lab.measure()["keygen"]
    assert_true_energy(lab, result)
    assert {manifest.device.counter for manifest in result.origin.manifests} == {"instructions"}
    (warning,) = warnings(caplog)
    assert "instructions in place of cycles" in warning
    assert REFUSAL in warning


def test_a_missing_or_broken_compiler_is_named(lab, monkeypatch, caplog):
    monkeypatch.setenv("PATH", stand_in(lab.root / "bin", "cc", "echo no stdlib.h; exit 1"))
    assert build_plugin(load_board("mps2-an386").emulator, lab.root) is None
    (warning,) = warnings(caplog)
    assert "cc could not compile the plugin (exit status 1). It said: no stdlib.h" in warning


def test_an_interface_is_found_by_trying_when_the_version_says_nothing(lab, monkeypatch, caplog):
    qemu_that(lab, monkeypatch, "--version) echo a private build; exit")
    assert build_plugin(load_board("mps2-an386").emulator, lab.root).exists()
    assert not warnings(caplog)


def test_a_plugin_that_loads_and_then_fails_is_dropped(lab, monkeypatch, caplog, plugin):
    image = image_for(lab, "mps2-an386", "24 MHz")
    qemu_that(lab, monkeypatch, "*hook=*) echo it crashed; exit 139")
    with attached("mps2-an386", plugin) as (board, target, _):
        for _ in range(2):
            board.flash(image)
            assert target.identify().counter == "instructions"
    (warning,) = warnings(caplog)
    assert "it crashed" in warning


def test_the_plugin_is_not_blamed_if_qemu_fails_without_it_too(lab, monkeypatch, caplog, plugin):
    image = image_for(lab, "mps2-an386", "24 MHz")
    qemu_that(lab, monkeypatch, "*) echo unsupported machine type; exit 1")
    with attached("mps2-an386", plugin) as (board, _, _), pytest.raises(ToolError, match="machine"):
        board.flash(image)
    assert not warnings(caplog)
