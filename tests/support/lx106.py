"""Building for the ESP8266's core, and running the result in QEMU."""

import dataclasses
import os
import select
import subprocess
import time
from contextlib import contextmanager

from elftools.elf.elffile import ELFFile

from joulelab.firmware.folders import ROOT, board_folders, load_board
from joulelab.pipelines.plan.cases import fetched_name
from joulelab.pipelines.workspace import Workspace
from support import ROOT as CHECKOUT
from support.lab import build_image

FIXTURES = CHECKOUT / "tests/firmware/lx106"
QEMU = "qemu-system-xtensa -M sim -cpu lx106 -nodefaults -display none -semihosting".split()  # noqa: SIM905
QEMU += ["-icount", "shift=0,sleep=off"]


def build_kem(lab, name, clock_hz, flag):
    """ML-KEM-512 with the whole harness. Gives the ELF file and its record."""
    image = next(iter(lab.build().images.values()))
    assert image.recipe.workload.title == "ML-KEM-512"
    changes = {"board_name": name, "board": load_board(name), "clock_hz": clock_hz}
    changes["hal_folder"] = board_folders()[name]
    recipe = dataclasses.replace(image.recipe, flags=(flag,), **changes)
    elf = lab.root / f"{name}-{clock_hz}{flag}.elf"
    return elf, build_image(
        recipe, Workspace(lab.cache).source(fetched_name(image.recipe.source)), elf
    )


class Parts:
    """A board and its core, compiled once, to link with a program in place of the harness."""

    def __init__(self, name, folder):
        self.board, self.name, self.folder = load_board(name), name, folder
        arch = ROOT / "arch/lx106"
        self.compiler = [self.board.compiler, *self.board.flags, "-O2", "-ffunction-sections"]
        self.compiler += [f"-I{ROOT / 'harness'}", f"-I{arch}", f"-L{arch}"]
        sources = [*arch.glob("*.c"), *board_folders()[name].glob("*.c"), ROOT / "harness/reply.c"]
        defines = ["-DJL_CLOCK_HZ=80000000u", "-DJL_BAUD=115200u"]
        subprocess.run([*self.compiler, *defines, "-c", *sources], cwd=folder, check=True)

    def link(self, source):
        sizes = {"FLASH": self.board.flash, "RAM": self.board.ram, "HEAP": self.board.heap}
        elf = self.folder / f"{source.stem}.elf"
        command = [*self.compiler, source, *sorted(self.folder.glob("*.o")), "-o", elf]
        command += [f"-Wl,--defsym=JL_{name}_BYTES={size}" for name, size in sizes.items()]
        command += ["-nostartfiles", "-Wl,--gc-sections"]
        command += [f"-T{board_folders()[self.name] / 'link.ld'}"]
        return elf, subprocess.run(command, capture_output=True, text=True)

    def probe(self):
        elf, done = self.link(FIXTURES / "probe.c")
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return elf


def symbols(elf):
    """Each symbol's addresses."""
    with elf.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab").iter_symbols()
        return {s.name: range(s["st_value"], s["st_value"] + s["st_size"]) for s in table}


def overflow_message(elf):
    at = symbols(elf)
    size = at["jl_stack_top"].start - at["jl_stack_bottom"].start
    return size, f"fault stack overflow: the workload needs more than the stack's {size} bytes"


def loader(elf):
    return ["-device", f"loader,file={elf},cpu-num=0"]


class Core:
    def __init__(self, process):
        self.process, self._unread = process, b""

    def line(self):
        """The next line, without its checksum."""
        deadline, out = time.monotonic() + 20, self.process.stdout
        while b"\n" not in self._unread:
            assert select.select([out], [], [], max(0, deadline - time.monotonic()))[0], "silence"
            data = os.read(out.fileno(), 4096)
            assert data, "QEMU stopped"
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode().rpartition(" *")[0].strip()

    def ask(self, command):
        self.process.stdin.write(command.encode() + b"\n")
        return self.line()

    def probe(self, letter, a=0, b=0):
        return self.ask(f"{letter}{a % 2**64:x} {b % 2**64:x}")


@contextmanager
def running(*arguments, stderr=None):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen([*QEMU, *arguments], bufsize=0, **pipes) as process:
        try:
            yield Core(process)
        finally:
            process.kill()
