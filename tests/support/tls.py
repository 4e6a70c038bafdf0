"""TLS images, OpenSSL's own programs, and a relay that sees what is on the wire."""

import os
import select
import socket
import subprocess
import threading
from contextlib import closing, contextmanager, suppress

import pytest

from joulelab.configs.linux import Linux
from joulelab.firmware import conda
from joulelab.instruments.targets.elf import read_program
from joulelab.instruments.targets.launch import launch
from joulelab.instruments.targets.peer import running_peer
from joulelab.instruments.targets.shell import Shell
from joulelab.processes import dies_with_parent
from support.linux import TIMEOUT_S


def entry(group, signature, **more):
    parameters = {"group": group, "signature": signature}
    return {"name": "tls-handshake", "sweep": {"parameters": parameters}, **more}


def need_conda():
    if conda.installer() is None:
        pytest.skip("needs micromamba, for OpenSSL 3.5")


def image_of(lab, group, signature):
    need_conda()
    lab.write("benches", "bench", {"board": "linux"})
    lab.experiment(workloads=[entry(group, signature)], flags="-O0")
    plan = lab.build()
    (name,) = plan.images
    return plan.workspace.image(name)


def openssl_of(image):
    return read_program(image).libraries[0].parent.parent / "bin/openssl"


@contextmanager
def server_of(image):
    """Gives its port."""
    with running_peer(read_program(image), Linux(), TIMEOUT_S) as (_, port):
        yield port


def root_of(port):
    with socket.create_connection(("127.0.0.1", port), TIMEOUT_S) as connection:
        connection.sendall(b"?")
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"+"), answer
    return answer[1:]


def client_says(image, port):
    """The client's reply to `stack`, less its first word, after two handshakes with the port."""
    with closing(Shell(Linux(), TIMEOUT_S)) as shell:
        launch(shell, image, ["peer=127.0.0.1", f"port={port}", "stack=1048576"], TIMEOUT_S)
        shell.send(b"stack handshake\n", TIMEOUT_S)
        return shell.expect(b" ", TIMEOUT_S)


@contextmanager
def relay(port, root=None):
    """Gives its own port, and for each connection the bytes that went up and down. With a `root`,
    it answers the client's request for one in the server's place."""
    seen, (stopping, stop) = [], os.pipe()

    def pass_on(client):
        if root and client.recv(1, socket.MSG_PEEK) == b"?":
            client.recv(1)
            client.sendall(b"+" + root)
            return
        with socket.create_connection(("127.0.0.1", port), TIMEOUT_S) as server:
            streams = {client: bytearray(), server: bytearray()}
            seen.append((streams[client], streams[server]))
            while ready := select.select([client, server], [], [], TIMEOUT_S)[0]:
                if not (data := ready[0].recv(65536)):
                    return
                streams[ready[0]] += data
                (server if ready[0] is client else client).sendall(data)

    def serve():
        while stopping not in select.select([listener, stopping], [], [])[0]:
            with listener.accept()[0] as client, suppress(ConnectionError):
                pass_on(client)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()[1], seen
        finally:
            os.close(stop)
            thread.join()
            os.close(stopping)


def records(stream):
    """Each record's type and content (RFC 8446, 5.1)."""
    found = []
    while stream:
        end = 5 + int.from_bytes(stream[3:5])
        found.append((stream[0], bytes(stream[5:end])))
        stream = stream[end:]
    return found


def key_share_of(server_hello):
    """The group's number and the share's length (RFC 8446, 4.1.3 and 4.2.8)."""
    rest = server_hello[4 + 2 + 32 :]
    rest = rest[1 + rest[0] + 2 + 1 + 2 :]
    while int.from_bytes(rest[:2]) != 51:
        rest = rest[4 + int.from_bytes(rest[2:4]) :]
    return int.from_bytes(rest[4:6]), int.from_bytes(rest[6:8])


def run(*argv, **options):
    options = {"input": b"", "timeout": TIMEOUT_S, **options}
    return subprocess.run(argv, capture_output=True, check=True, **options).stdout


@contextmanager
def s_server(openssl, folder, key, name, *options):
    """OpenSSL's server under a new Ed25519 root. Gives its port, and the root in DER."""

    def certify(stem, *more):
        files = ("-keyout", f"{stem}.key", "-out", f"{stem}.pem")
        run(openssl, "req", "-x509", "-noenc", *files, *more, cwd=folder)

    certify("root", "-newkey", "ed25519", "-subj", "/CN=root")
    certify("own", "-newkey", key, "-subj", f"/CN={name}", "-CA", "root.pem", "-CAkey", "root.key")
    root = run(openssl, "x509", "-in", "root.pem", "-outform", "DER", cwd=folder)
    argv = [openssl, "s_server", "-accept", "127.0.0.1:0", "-cert", "own.pem", "-key", "own.key"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(dies_with_parent([*argv, *options]), cwd=folder, **pipes) as process:
        try:
            line = next(line for line in process.stdout if line.startswith(b"ACCEPT"))
            yield int(line.rpartition(b":")[2]), root
        finally:
            process.kill()
