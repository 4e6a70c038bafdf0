"""A real OpenSSH server on loopback, with keys and configs of its own, for root or any user."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from joulelab.processes import dies_with_parent


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Sshd:
    """`linux` is the block of a bench that reaches it. Nothing in ~/.ssh is read or written."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.host_key, self.key = make_key(folder / "host_key"), make_key(folder / "key")
        self.linux = {
            "host": f"{getpass.getuser()}@127.0.0.1",
            "port": self.port,
            "identity": str(self.key),
            "ssh_config": self.client_config("trusting", self.host_key),
        }

    def client_config(self, name, known_key):
        """The path of a config under which the server is known by that key, or not at all."""
        known, config = self.folder / f"{name}.known_hosts", self.folder / f"{name}.config"
        public = known_key and Path(f"{known_key}.pub").read_text()
        known.write_text(f"[127.0.0.1]:{self.port} {public}" if public else "")
        config.write_text(
            f"UserKnownHostsFile {known}\nGlobalKnownHostsFile /dev/null\nIdentityAgent none\n"
            "KexAlgorithms curve25519-sha256\n"  # the default takes 0.2 s a login
        )
        return str(config)


@contextmanager
def running_sshd(folder, *settings):
    """`settings` are further lines of sshd_config."""
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None or shutil.which("ssh") is None:
        pytest.skip("needs openssh-server and openssh-client")
    if os.geteuid() == 0:  # its service would make this, and root's sshd does not start without
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    folder.mkdir(exist_ok=True)
    server = Sshd(folder)
    lines = [
        *settings,
        f"ListenAddress 127.0.0.1:{server.port}",
        f"HostKey {server.host_key}",
        f"AuthorizedKeysFile {server.key}.pub",
        "AuthenticationMethods publickey",
        "StrictModes no",  # the keys lie under /tmp
        "PermitUserRC no",
        f"SetEnv HOME={folder}",
        "PidFile none",
    ]
    config, log = folder / "sshd_config", folder / "sshd.log"
    config.write_text("\n".join([*lines, ""]))
    log.touch()
    with subprocess.Popen(dies_with_parent([program, "-D", "-f", config, "-E", log])) as process:
        try:
            deadline = time.monotonic() + 30
            while "Server listening" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server
