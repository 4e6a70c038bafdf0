"""How much memory an image takes, or would have taken."""

import io
import re

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

_OVERFLOW = re.compile(r"region `(\w+)' overflowed by (\d+) byte")
_USAGE = re.compile(r"^\s*(\w+):\s+\d+ \w?B\s+(\d+) (\w?)B\s", re.MULTILINE)
_UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_MAPPED = re.compile(r"^ (\.\S+)\s+0x[0-9a-f]+\s+0x([0-9a-f]+) (\S+)$", re.MULTILINE)


def flashed_bytes(elf: bytes) -> bytes:
    segments = ELFFile(io.BytesIO(elf)).iter_segments("PT_LOAD")
    return b"".join(part.data() for part in sorted(segments, key=lambda part: part["p_paddr"]))


def static_ram_bytes(elf: bytes) -> int:
    in_ram = SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_WRITE
    return sum(
        section["sh_size"]
        for section in ELFFile(io.BytesIO(elf)).iter_sections()
        if section["sh_flags"] & in_ram == in_ram and section.name not in (".stack", ".heap")
    )


def code_bytes(link_map: str, folder: str) -> int | None:
    """Code, constants and initial data that the linker kept of the objects in `folder`. None if
    link-time optimisation has merged them."""
    kept = _MAPPED.findall(link_map.partition("Linker script and memory map")[2])
    sizes = [
        int(size, 16)
        for section, size, origin in kept
        if origin.startswith(f"{folder}/")
        and section.startswith((".text", ".literal", ".rodata", ".data"))
    ]
    return None if ".ltrans" in link_map else sum(sizes) or None


def overflows(linker_output: str) -> dict[str, tuple[int, int]]:
    """Return the bytes needed and the bytes present, for each memory region that is too small."""
    has = {name: int(n) * _UNITS[unit] for name, n, unit in _USAGE.findall(linker_output)}
    over = _OVERFLOW.findall(linker_output)
    return {name: (has[name] + int(by), has[name]) for name, by in over if name in has}
