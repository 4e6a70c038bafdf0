"""Copying a program through a shell, and starting it there so that no file is left behind."""

import shlex
import signal
from collections.abc import Sequence
from pathlib import Path

from joulelab.errors import TargetError
from joulelab.instruments.targets.shell import Shell

_SLOWEST_BYTES_PER_S = 50_000  # of a copy, much of which may still be in ssh's buffers
_FIRST_FILE, _LAST_FILE = 3, 9  # the descriptors that any POSIX shell can open
# Braces make the shell read a whole script before it runs any, so what follows is left for `head`.
# Each file is unlinked as soon as it is open, so that no way of ending can leave it behind.
_START = """{{
trap 'rm -f "$image"' EXIT
trap 'exit 1' HUP INT PIPE TERM
{copies}{preload}exec {command}
}}
"""
_COPY = """image=$(mktemp {folder}/joulelab.XXXXXX) || exit
echo joulelab-send
head -c {size} >"$image" && [ $(wc -c <"$image") -eq {size} ] && chmod 700 "$image" || exit
exec {number}<"$image"
rm -f "$image"
"""
_OTHER_FOLDER = "Set `folder` under `linux` in the bench's config to one"
_REMEDIES = {
    "fd/3: Permission denied": f"The folder is mounted noexec. {_OTHER_FOLDER} that is not.",
    "No space left": f"{_OTHER_FOLDER} that has room.",
    "mktemp": f"{_OTHER_FOLDER} that this user can write to.",
    "Exec format error": "Choose a `board` or `compiler` for the machine's processor.",
    "Invalid ELF image": "Choose a `runner` for the board's processor.",
    "GLIBC_": "The machine's C library is older than the compiler's or the workload's libraries'.",
    "fd/3: No": "The machine lacks /proc, or the libraries that the image was linked to.",
    "fd/3: not found": "The machine lacks /proc, or the libraries that the image was linked to.",
}


def launch(
    shell: Shell,
    image: Path,
    arguments: Sequence[str],
    patience_s: float,
    *,
    folder: str | None = None,
    runner: str | None = None,
    libraries: Sequence[Path] = (),
    title: str = "image",
) -> str:
    """Start a program, and return the rest of its first line. `libraries` are copied too, and are
    loaded in place of any that the machine has by the same names."""
    if len(libraries) > (most := _LAST_FILE - _FIRST_FILE):
        raise TargetError(
            f"The {title} needs {len(libraries)} shared libraries, and at most {most} can be "
            f"copied to {shell.name}. Give static ones in the workload's `libraries`."
        )
    files = dict(enumerate((path.read_bytes() for path in (image, *libraries)), _FIRST_FILE))
    program, *loaded = (f"/proc/self/fd/{number}" for number in files)
    place = shlex.quote(folder) if folder else '"${TMPDIR:-/tmp}"'
    script = _START.format(
        copies="".join(
            _COPY.format(folder=place, size=len(data), number=number)
            for number, data in files.items()
        ),
        preload=f"export LD_PRELOAD={':'.join(loaded)}\n" if loaded else "",
        command=shlex.join([*filter(None, [runner]), program, *arguments]),
    )
    shell.send(script.encode(), patience_s)
    wait_s = patience_s
    for data in files.values():
        if shell.expect(b"joulelab-send", wait_s) is None:
            raise shell.failure(f"Cannot copy the {title} to {shell.name}.", _REMEDIES)
        wait_s = patience_s + len(data) / _SLOWEST_BYTES_PER_S
        shell.send(data, wait_s)
    if (said := shell.expect(b"boot joulelab", wait_s)) is None:
        how = ending(shell.finish()[0]) if shell.ended else f"silent for {wait_s:.0f} s"
        raise shell.failure(f"The {title} did not start on {shell.name} ({how}).", _REMEDIES)
    return said


def ending(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    hint = ", perhaps for lack of memory" if status == -signal.SIGKILL else ""
    return f"{signal.strsignal(-status)}{hint}"
