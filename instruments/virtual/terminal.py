"""A serial adapter: a pseudo-terminal under a name that lasts, as in /dev/serial/by-id."""

import os
import select
import tempfile
import threading
import time
import tty
from pathlib import Path


class Terminal:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="joulelab-")
        self._link = Path(self._folder.name, "virtual-board")
        self._lock = threading.Lock()
        self._ends: tuple[int, int] | None = None  # ours, and the far one, which keeps ours open
        self._return = threading.Timer(0, self._plug_in)
        self.path = str(self._link)
        self._plug_in()

    def read(self, timeout_s: float) -> bytes:
        if (ends := self._ends) is None:
            time.sleep(timeout_s)
        elif select.select([ends[0]], [], [], timeout_s)[0]:
            return os.read(ends[0], 4096)
        return b""

    def write(self, data: bytes) -> None:
        if (ends := self._ends) is not None:
            os.write(ends[0], data)

    def unplug(self, for_s: float) -> None:
        """Pull the cable out. It comes back as another device, so an open port stays dead."""
        self._pull_out()
        self._return = threading.Timer(for_s, self._plug_in)
        self._return.daemon = True
        self._return.start()

    def close(self) -> None:
        self._return.cancel()
        if self._return.is_alive():
            self._return.join(10)
        self._pull_out()
        self._folder.cleanup()

    def _plug_in(self) -> None:
        with self._lock:
            self._ends = os.openpty()
            tty.setraw(self._ends[1])
            self._link.symlink_to(os.ttyname(self._ends[1]))

    def _pull_out(self) -> None:
        with self._lock:
            ends, self._ends = self._ends, None
            self._link.unlink(missing_ok=True)
            for end in ends or ():
                os.close(end)
