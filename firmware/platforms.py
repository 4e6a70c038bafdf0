"""Whether an implementation is written for a board's processor."""

import platform
import re

from joulelab.configs.board import Board
from joulelab.processes import run_tool

# As PQClean, pqm4 and pqm3 name their folders.
_BY_NAME = {
    "avx2?|sse|aesni": "x86_64",
    "aarch64|neon": "aarch64",
    "m4.*": "cortex-m4",
    "m3.*": "cortex-m",
}


def needed_by(implementation: str) -> str | None:
    return next((p for name, p in _BY_NAME.items() if re.fullmatch(name, implementation)), None)


def processor_of(compiler: str) -> str:
    said = run_tool([compiler, "-dumpmachine"], purpose="name its target", timeout_s=30)
    return said.strip().partition("-")[0]


def is_native(board: Board) -> bool:
    """Whether its compiler builds for this computer's kind of processor."""
    return platforms_of(board) == ["linux", platform.machine()]


def platforms_of(board: Board) -> list[str]:
    """Return the platforms that a board belongs to, from the general to the particular."""
    if board.is_linux:
        return ["linux", processor_of(board.compiler)]
    cpus = [flag.removeprefix("-mcpu=") for flag in board.flags if flag.startswith("-mcpu=")]
    with_dsp = ["cortex-m4"] if {"cortex-m7", "cortex-m33"} & set(cpus) else []
    return [board.arch, *with_dsp, *cpus]
