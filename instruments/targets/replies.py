"""The fields of a reply, as values. A right checksum shows only that the line did no damage: a
workload that writes astray can have the firmware seal anything."""

import re
from typing import Literal

from joulelab.errors import TargetError


class Fields:
    def __init__(self, fields: dict[str, str], device: str, command: str) -> None:
        self.all = fields
        self._device, self._command = device, command

    def text(self, key: str, pattern: str = r".+") -> str:
        if key not in self.all:
            raise TargetError(
                f"The device on {self._device} is out of step at `{self._command}`: its reply has "
                f"no `{key}`."
            )
        if not re.fullmatch(pattern, self.all[key]):
            raise self.absurd(key)
        return self.all[key]

    def number(self, key: str, sign: Literal["", "-?"] = "") -> int:
        return self._whole(key, self.text(key), sign)

    def numbers(self, key: str) -> tuple[int, ...]:
        return tuple(self._whole(key, part) for part in self.text(key).split(","))

    def scaled(self, key: str, per_unit: float, sign: Literal["", "-?"] = "") -> float | None:
        """Return the scaled value of a field that only some boards give."""
        return self.number(key, sign) / per_unit if key in self.all else None

    def sizes(self) -> dict[str, int]:
        pairs = [size.rpartition(":") for size in self.all.get("sizes", "").split(",") if size]
        if not all(name for name, _, _ in pairs):
            raise TargetError(
                f"The workload on {self._device} names a size with a blank or a comma in it."
            )
        return {name: self._whole("sizes", number) for name, _, number in pairs}

    def absurd(self, *keys: str) -> TargetError:
        said = " ".join(f"{key}={self.all.get(key, '')[:60]}" for key in keys)
        return TargetError(
            f"The device on {self._device} answered `{self._command}` with {said!r}, which cannot "
            "be true."
        )

    def _whole(self, key: str, text: str, sign: str = "") -> int:
        if not re.fullmatch(sign + "[0-9]{1,20}", text) or int(text) >= 2**64:
            raise self.absurd(key)
        return int(text)
