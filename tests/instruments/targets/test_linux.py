"""A Linux machine as a target: this one, directly and through a real sshd on loopback."""

import hashlib
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import ValidationError

from joulelab.configs.linux import Linux
from joulelab.errors import InputError, TargetError
from joulelab.instruments.targets import linux as linux_module
from joulelab.instruments.targets.linux import LinuxMachine
from joulelab.instruments.targets.shell import Shell
from support import NOT_HERE
from support.linux import PATIENT, TIMEOUT_S, build, connected, eventually, harnesses
from support.sshd import free_port, make_key, running_sshd, sshd  # noqa: F401


@pytest.fixture
def image(build_cache):
    return build(build_cache)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my images").mkdir()
    return tmp_path / "my images"


@pytest.fixture
def remote(request):
    return request.getfixturevalue("sshd")


@pytest.fixture(params=["local", "ssh"])
def linux(request, folder):
    way = request.getfixturevalue("sshd").linux if request.param == "ssh" else {}
    return {**way, "folder": str(folder)}


def refusal(linux, image=None, timeout_s=TIMEOUT_S):
    with (
        closing(LinuxMachine(Linux(**linux), timeout_s)) as machine,
        pytest.raises(TargetError) as error,
    ):
        machine.flash(image) if image else machine.reach()
    return str(error.value)


def test_an_image_runs_and_leaves_nothing_behind(image, linux, folder):
    files = len(list(Path("/proc/self/fd").iterdir()))
    with connected(image, **linux) as target:
        assert target.identify().machine.model
        assert target.self_test(TIMEOUT_S) == hashlib.sha256(b"abc").hexdigest()
        run = target.run("idle-spin", 1000, 7, 1, **PATIENT)
        assert run.markers_match and run.output_right and len(run.laps) == 256
        assert 0 < run.cycles / 1e9 < run.answered_s - run.sent_s
        assert len(harnesses(folder)) == 1
        assert not list(folder.iterdir())
    assert not harnesses(folder)
    assert len(list(Path("/proc/self/fd").iterdir())) == files


def test_flashing_ends_a_hung_image(image, linux, folder):
    with connected(image, **linux) as target:
        former = harnesses(folder)
        target.link.ask("arm forever 1 0 0", TIMEOUT_S)
        with pytest.raises(TargetError, match="did not answer"):
            target.link.ask("go", 0.1)
        target.machine.flash(image)
        assert len(harnesses(folder)) == 1 and harnesses(folder) != former
        assert target.identify().board == "linux"


def test_a_killed_process_is_reported_at_once_and_again(image, linux):
    with connected(image, **linux) as target:
        with pytest.raises(TargetError, match=r"during `go`: its process on .* has ended"):
            target.run("killed", 1, 0, 0, **PATIENT)
        with pytest.raises(TargetError, match=r"during `ping`: its process on .* has ended"):
            target.link.ask("ping", TIMEOUT_S)
        target.machine.flash(image)
        assert target.run("nothing", 1, 0, 0, **PATIENT).output_right


def test_the_image_does_not_outlive_a_killed_joulelab(image, linux, folder):
    script = (
        "import time; from pathlib import Path; from support.linux import connected\n"
        f"with connected(Path({str(image)!r}), **{linux!r}) as target:\n"
        "    target.link.ask('arm forever 1 0 0', 30); target.link.send('go'); time.sleep(0.2)\n"
        "    print(flush=True); time.sleep(60)"
    )
    tests = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", script], cwd=tests, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        assert harnesses(folder)
        run.send_signal(signal.SIGKILL)
    eventually(lambda: not harnesses(folder))
    assert not list(folder.iterdir())


def test_an_interrupted_copy_leaves_no_file(image, linux, folder, monkeypatch):
    send = Shell.send

    def send_half(shell, data, patience_s):
        if data.startswith(b"\x7fELF"):
            send(shell, data[: len(data) // 2], patience_s)
            assert list(folder.iterdir())
            raise KeyboardInterrupt
        send(shell, data, patience_s)

    monkeypatch.setattr(Shell, "send", send_half)
    with pytest.raises(KeyboardInterrupt), connected(image, **linux):
        pass
    assert not list(folder.iterdir())


def test_reach_says_what_is_there(linux):
    with closing(LinuxMachine(Linux(**linux), TIMEOUT_S)) as machine:
        where = linux.get("host", "this computer")
        assert machine.reach() == f"{where}: Linux {platform.release()} on {platform.machine()}"


def test_an_image_for_another_processor_needs_a_runner(build_cache, linux):
    if platform.machine() != "x86_64":
        pytest.skip(f"{NOT_HERE} x86-64 code")
    if shutil.which("qemu-aarch64") is None:
        pytest.skip("needs qemu-user")
    foreign = build(build_cache, "aarch64", "aarch64-linux-gnu-gcc")
    assert "The image is for AArch64, but the processor of" in refusal(linux, foreign)
    with connected(foreign, **linux, runner="qemu-aarch64") as target:
        assert target.identify().machine.kernel.endswith("aarch64")
    wrong = refusal({**linux, "runner": "qemu-aarch64"}, build(build_cache))
    assert "Choose a `runner` for the board's processor" in wrong


def test_a_missing_runner_is_named(linux):
    assert "runner qemu-none is not on the PATH" in refusal({**linux, "runner": "qemu-none"})


def test_a_missing_folder_is_named(image, linux, folder):
    message = refusal({**linux, "folder": f"{folder}/absent"}, image)
    assert "Set `folder`" in message and "No such file" in message


def test_a_folder_that_runs_nothing_is_named(image, folder, tmp_path, monkeypatch):
    """Without its x bit, a file is refused with the same error as on a noexec mount."""
    (tmp_path / "chmod").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "mounted noexec. Set `folder`" in refusal({"folder": str(folder)}, image)
    assert not list(folder.iterdir())


def test_a_file_that_is_no_image_is_named():
    assert "as an ELF image" in refusal({}, Path(__file__))


def test_banners_and_login_noise_are_skipped(image, tmp_path):
    (tmp_path / "banner").write_text("Authorised use only\n")
    noise = r"printf 'boot joulelab\n\377no end of line'; echo 'stty: not a terminal' >&2"
    settings = (f"Banner {tmp_path}/banner", f'ForceCommand {noise}; eval "$SSH_ORIGINAL_COMMAND"')
    with running_sshd(tmp_path, *settings) as server, connected(image, **server.linux) as target:
        assert target.run("nothing", 1, 0, 0, **PATIENT).markers_match


def test_an_account_without_a_shell_is_named(tmp_path):
    with running_sshd(tmp_path, "ForceCommand echo This account is closed.") as server:
        message = refusal(server.linux)
    assert "has a shell" in message and "This account is closed." in message


def test_an_unknown_host_key_is_not_accepted(remote):
    message = refusal({**remote.linux, "ssh_config": remote.client_config("new", None)})
    assert "Host key verification failed" in message and "Log in once with `ssh -F" in message
    assert (remote.folder / "new.known_hosts").read_text() == ""


def test_a_changed_host_key_is_not_accepted(remote):
    config = remote.client_config("changed", remote.key)
    assert "not the one on record" in refusal({**remote.linux, "ssh_config": config})


def test_a_refused_key_is_named(remote, tmp_path):
    message = refusal({**remote.linux, "identity": str(make_key(tmp_path / "other key"))})
    assert "Permission denied (publickey)" in message and "ssh-copy-id" in message


def test_a_missing_key_is_named(remote, tmp_path):
    config = Linux(**{**remote.linux, "identity": f"{tmp_path}/absent"})
    with closing(LinuxMachine(config, 1)) as machine, pytest.raises(InputError, match="identity"):
        machine.reach()


def test_a_closed_port_is_named(remote):
    message = refusal({**remote.linux, "port": free_port()})
    assert "Connection refused" in message and "SSH server is on" in message


def test_a_silent_server_meets_a_deadline(remote, monkeypatch):
    monkeypatch.setattr(linux_module, "_CONNECT_S", 1.0)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        started = time.monotonic()
        message = refusal({**remote.linux, "port": silent.getsockname()[1]}, timeout_s=1)
    assert "timed out" in message and time.monotonic() - started < TIMEOUT_S


@pytest.mark.parametrize("host", ["pi", "me@pi.local", "a_b@192.0.2.7", "2001:db8::7", "me@::1"])
def test_usual_hosts_are_valid(host):
    assert Linux(host=host).host == host


@pytest.mark.parametrize(
    "bad",
    [
        *({"host": host} for host in ("-V", "me@-V", "a b", "a;b", "$(a)", "a\n", "pi:22", "")),
        *({"identity": path} for path in ("-V", "key", "/%h", "/${A}", '/a"b')),
        *({"folder": path} for path in ("-p", "/a'b", "/`a`")),
        {"runner": "a b"},
        {"port": 0},
        {"stack": "1 KiB"},
        {"gpio": {"chip": "../sda", "line": 1}},
        {"host": None, "port": 22},
    ],
    ids=str,
)
def test_no_value_can_become_an_option_or_shell_text(bad):
    with pytest.raises(ValidationError):
        Linux(**{"host": "pi", **bad})
