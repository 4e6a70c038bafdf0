"""A Linux machine as the device under test."""

import ipaddress
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from joulelab.configs.parsing.fields import Bytes, Config, Name, Share, key_error, matching

# ssh takes a leading - as an option, expands % and $ in paths, and may hand a host to a shell.
Host = Annotated[
    str,
    matching(
        r"([A-Za-z0-9_][A-Za-z0-9._-]*@)?"
        r"([A-Za-z0-9_][A-Za-z0-9._-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)",
        "a host such as raspberrypi.local or pi@192.0.2.7 (a port goes in `port`)",
    ),
]
LocalFile = Annotated[
    str, matching(r"~?/[\w .,@+=/-]+", "a path from / or ~/, made of letters, digits and .,@+=_-")
]
Folder = Annotated[
    str, matching(r"/[\w .,@+=/-]*", "a path from /, made of letters, digits and .,@+=_-")
]


class Gpio(Config):
    """The line that carries the marker."""

    chip: Annotated[str, matching(r"gpiochip[0-9]+", "a name such as gpiochip0")] = "gpiochip0"
    line: Annotated[int, Field(ge=0, le=65535)]


def _one_address(text: str) -> str:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a numeric address such as 192.0.2.1") from None
    plain = getattr(address, "ipv4_mapped", None) or address
    if plain.is_unspecified or plain.is_multicast or "%" in text:
        raise ValueError(f"{text!r} is not one address at which the machine reaches this computer")
    return str(plain)


class Peer(Config):
    """Where on this computer a workload's peer listens, for the machine to connect directly."""

    address: Annotated[str, AfterValidator(_one_address)]
    port: Annotated[int, Field(ge=1, le=65535)] | None = None  # else any that is free


class Linux(Config):
    host: Host | None = None  # for SSH; else this computer
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    identity: LocalFile | None = None  # a private key
    ssh_config: LocalFile | None = None  # in place of ~/.ssh/config
    folder: Folder | None = None  # on the machine, to start images from; else $TMPDIR or /tmp
    cpu: Annotated[int, Field(ge=0, le=1023)] | None = None
    stack: Annotated[Bytes, Field(ge=2**18, le=2**30)] = 32 * 2**20
    gpio: Gpio | None = None
    compiler: Name | None = None  # in place of the board's
    runner: Name | None = None  # an emulator such as qemu-aarch64, which makes results simulated
    rapl_accuracy: Share | None = None
    peer: Peer | None = None  # else it listens on loopback, and is reached through SSH
    sources: dict[Name, Name] = Field(default_factory=dict)  # the machine's own builds of some

    @model_validator(mode="after")
    def _ssh_needs_a_host(self) -> Self:
        for key in ("port", "identity", "ssh_config", "peer"):
            if self.host is None and getattr(self, key) is not None:
                raise key_error(key, "this is for SSH, so `host` is required")
        return self
