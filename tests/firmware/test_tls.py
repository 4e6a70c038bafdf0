"""The TLS workload and its peer, against OpenSSL's own client and server and a counting relay."""

import re
import shutil
import socket
from pathlib import Path

import pytest

from joulelab.configs.linux import Linux
from joulelab.errors import TargetError
from joulelab.pipelines.measure.capture import capture
from support import tls
from support.linux import PATIENT, TIMEOUT_S, connected, eventually, harnesses
from support.sshd import running_sshd, sshd  # noqa: F401

CHANGE_CIPHER_SPEC, HANDSHAKE, ENCRYPTED = 20, 22, 23
CLOSE_NOTIFY_BYTES = 5 + 2 + 1 + 16  # header, alert, its type and the tag


@pytest.fixture(scope="module")
def hybrid(module_lab):
    return tls.image_of(module_lab, "X25519MLKEM768", "ML-DSA-44")


@pytest.fixture(scope="module")
def classical(module_lab):
    return tls.image_of(module_lab, "X25519", "Ed25519")


def sizes_in(reply):
    return {name: int(size) for name, size in re.findall(r"(\w+):(\d+)", reply)}


def sockets_at(port):
    """The states of the TCP sockets with an end at that port of loopback."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return [row[3] for row in rows if f"0100007F:{port:04X}" in row[1:3]]


def arguments_of(process):
    words = Path(f"/proc/{process}/cmdline").read_text().split("\0")
    return dict(word.split("=") for word in words if "=" in word)


def test_the_noted_bytes_are_those_on_the_wire(hybrid):
    with tls.server_of(hybrid) as port, tls.relay(port) as (relayed, seen):
        sizes = sizes_in(tls.client_says(hybrid, relayed))
    _, first, (up, down) = seen
    assert sizes["written"] == len(up) - CLOSE_NOTIFY_BYTES
    assert sizes["read"] == len(down) - CLOSE_NOTIFY_BYTES
    assert sizes["handshake"] == sizes["read"] + sizes["written"]
    # One hello each way, and after the server's four encrypted messages no ticket.
    start = [HANDSHAKE, CHANGE_CIPHER_SPEC]
    assert [kind for kind, _ in tls.records(up)] == [*start, *[ENCRYPTED] * 2]
    assert [kind for kind, _ in tls.records(down)] == [*start, *[ENCRYPTED] * 5]
    # IANA's number for the group. FIPS 203: a ciphertext has 1088 bytes. FIPS 204: a signature
    # has 2420, which come after 8 of CertificateVerify's own and before the type and the tag.
    assert tls.key_share_of(tls.records(down)[0][1]) == (4588, 1088 + 32)
    assert len(tls.records(down)[4][1]) == 8 + 2420 + 1 + 16
    assert tls.records(first[0])[0][1][-1000:] != tls.records(up)[0][1][-1000:]  # a fresh key


def test_s_client_verifies_the_server_and_counts_the_same(hybrid, tmp_path):
    openssl, root = tls.openssl_of(hybrid), tmp_path / "root.pem"
    with tls.server_of(hybrid) as port:
        sizes = sizes_in(tls.client_says(hybrid, port))
        root.write_bytes(tls.run(openssl, "x509", "-inform", "DER", input=tls.root_of(port)))
        said = tls.run(
            *(openssl, "s_client", "-connect", f"127.0.0.1:{port}", "-tls1_3", "-no_ticket"),
            *("-groups", "X25519MLKEM768", "-ciphersuites", "TLS_AES_256_GCM_SHA384"),
            *("-servername", "server.test", "-verify_hostname", "server.test", "-no_rx_cert_comp"),
            *("-CAfile", root, "-verify_return_error", "-x509_strict", "-auth_level", "2"),
        ).decode()
    assert f"has read {sizes['read']} bytes and written {sizes['written']} bytes" in said
    for line in ("Verification: OK", "signature type: mldsa44", "group: X25519MLKEM768"):
        assert line in said


@pytest.mark.parametrize(
    ("key", "name", "options", "expected"),
    [
        ("ed25519", "server.test", [], "sizes=read:"),
        ("ed448", "server.test", [], "signed with ed448 and a key that is not Ed25519"),
        ("ed25519", "other.test", [], "certificate was rejected: hostname mismatch"),
        ("ed25519", "server.test", ["-groups", "x448"], "failed in the handshake: .*alert"),
        ("ed25519", "server.test", ["-stateless"], "sent a HelloRetryRequest"),
    ],
)
def test_the_client_takes_only_what_was_asked_for(
    classical, tmp_path, key, name, options, expected
):
    with (
        tls.s_server(tls.openssl_of(classical), tmp_path, key, name, *options) as (port, root),
        tls.relay(port, root) as (relayed, _),
    ):
        assert re.search(expected, tls.client_says(classical, relayed))


def test_a_certificate_of_another_root_is_rejected(classical):
    with tls.server_of(classical) as other:
        root = tls.root_of(other)
    with tls.server_of(classical) as port, tls.relay(port, root) as (relayed, _):
        assert "certificate was rejected" in tls.client_says(classical, relayed)


def test_providers_come_from_openssls_config(classical, tmp_path, monkeypatch):
    config = "openssl_conf = all\n[all]\nproviders = own\n[own]\n{0} = one\n[one]\nactivate = 1\n"
    with tls.server_of(classical) as port:
        monkeypatch.setenv("OPENSSL_CONF", str(tmp_path / "openssl.cnf"))
        for provider, expected in (("default", "sizes=read:"), ("base", "its providers")):
            (tmp_path / "openssl.cnf").write_text(config.format(provider))
            assert expected in tls.client_says(classical, port)


def test_what_openssl_lacks_fails_its_own_case_alone(lab):
    tls.need_conda()
    lab.write("benches", "bench", {"board": "linux", "timeout": "30 s"})
    cases = {
        ("frodo976aes", "Ed25519"): r"no TLS 1.3 group frodo976aes, only .*MLKEM768",
        ("X25519", "qTESLA"): "no signature algorithm qTESLA",
        ("X25519", "SLH-DSA-SHA2-128f"): "cannot sign a TLS handshake with SLH-DSA-SHA2-128f",
        ("X25519", "ECDSA-secp256k1"): "no signature on the curve secp256k1",
        ("secp256r1", "ECDSA-P-384 by RSA-2048"): None,
    }
    entries = [tls.entry(*case) for case in cases]
    lab.experiment(workloads=entries, repeats=1, window="20 ms", warm_up="0 s", flags="-O0")
    plan = lab.build()
    capture(plan, plan.benches[0], "ask", wait_s=600)  # another test may hold this computer
    failures = {
        tuple(case.settings["parameters"].values()): manifest.failures.get(key)
        for manifest in lab.manifests()
        for key, case in manifest.cases.items()
    }
    for case, expected in cases.items():
        assert re.search(expected, failures[case]) if expected else failures[case] is None
    assert any(window.round == 0 for each in lab.manifests() for window in each.windows)


def test_an_older_openssl_fails_with_its_cause(lab, hybrid, tmp_path):
    prefix, old = tls.openssl_of(hybrid).parent.parent, tmp_path / "old"
    (old / "include/openssl").mkdir(parents=True)
    (old / "lib").symlink_to(prefix / "lib")
    for header in prefix.glob("include/openssl/*.h"):
        text = re.sub(r"(define OPENSSL_VERSION_MINOR) +\d+", r"\1 4", header.read_text())
        (old / "include/openssl" / header.name).write_text(text)
    lab.write("benches", "bench", {"board": "linux"})
    lab.experiment(workloads=[tls.entry("X25519", "Ed25519", source=str(old))])
    plan = lab.build()
    (name,) = plan.images
    assert "needs OpenSSL 3.5 or later" in plan.workspace.image_record(name).read_text()


def test_handshakes_hold_no_ports_and_nothing_is_left(classical, tmp_path):
    with connected(classical, folder=str(tmp_path)) as target:
        _, heap, _ = target.memory("handshake", TIMEOUT_S)
        assert heap > 2 * 2**14  # a buffer for a whole record each way, in a shared library
        assert target.run("handshake", 1000, 1, 0, **PATIENT).output_right
        client, server = sorted(harnesses(tmp_path), key=lambda each: "serve" in arguments_of(each))
        port = int(arguments_of(client)["port"])
        eventually(lambda: sockets_at(port) == ["0A"])  # the listener, on loopback
        pinned = [
            {re.search(r"allowed_list:\s*(.*)", path.read_text())[1] for path in threads}
            for threads in (
                Path(f"/proc/{each}/task").glob("*/status") for each in (client, server)
            )
        ]
        assert all(str(target.identify().machine.cpu) in each for each in pinned)
    assert harnesses(tmp_path) == sockets_at(port) == list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("peer", [None, {"address": "127.0.0.1"}])
def test_the_client_runs_over_ssh_with_its_own_libraries(hybrid, sshd, tmp_path, peer):  # noqa: F811
    with connected(hybrid, **sshd.linux, folder=str(tmp_path), peer=peer) as target:
        assert target.run("handshake", 50, 1, 0, **PATIENT).output_right
        (client,) = harnesses(tmp_path)
        port = int(arguments_of(client)["port"])
        mapped = Path(f"/proc/{client}/maps").read_text()
        assert not re.search("libssl|libcrypto", mapped)  # but their nameless copies
        assert len(set(re.findall(rf"{tmp_path}/\S+", mapped))) == 3
        assert list(tmp_path.iterdir()) == []
    eventually(lambda: harnesses(tmp_path) == sockets_at(port) == [])


def test_an_experiment_runs_with_its_client_over_ssh(lab, sshd):  # noqa: F811
    tls.need_conda()
    lab.write("benches", "bench", {"board": "linux", "timeout": "30 s", "linux": sshd.linux})
    workloads = [tls.entry("MLKEM512", "Ed25519")]
    lab.experiment(workloads=workloads, repeats=1, window="20 ms", warm_up="0 s", flags="-O0")
    plan = lab.build()
    capture(plan, plan.benches[0], "ask", wait_s=600)
    pilot, visit = sorted(lab.manifests(), key=lambda manifest: manifest.kind)
    assert pilot.sizes["handshake"]["written"] > 800  # ML-KEM-512's key
    assert visit.windows[-1].run.output_right


def test_an_image_for_another_processor_has_a_peer_for_this_one(lab):
    if not (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc")):
        pytest.skip("needs qemu-user and gcc-aarch64-linux-gnu")
    for name in ("here", "there"):
        (lab.root / name).mkdir()
        (lab.root / name / "word.h").write_text(f'#define WORD "{name}"\n')
        lab.write("sources", name, {"path": f"../../{name}"})
    config = {"title": "Talk", "kind": "custom", "code": "talk.c", "operations": "hear"}
    lab.write("workloads", "talk", {**config, "source": "here", "includes": "."})
    (lab.root / "configs/workloads/talk.c").write_text(
        """#include <string.h>
        #include <unistd.h>
        #include "jl_peer.h"
        #include "jl_workload.h"
        #include "word.h"
        void jl_peer_serve(int connection) { write(connection, WORD, sizeof WORD); }
        static int hear(uint32_t i) {
            char heard[8] = "";
            int connection = jl_peer_connect(20);
            read(connection, heard, 7);
            close(connection);
            return strcmp(heard, "here") || strcmp(WORD, "there");
        }
        const struct jl_operation jl_operations[] = {{"hear", NULL, hear, NULL}, {NULL}};
        """
    )
    linux = {"runner": "qemu-aarch64", "sources": {"here": "there"}}
    lab.write("benches", "bench", {"board": "linux-aarch64", "linux": linux})
    lab.experiment(workloads=["talk"])
    plan = lab.build()
    (name,) = plan.images
    with connected(plan.workspace.image(name), runner="qemu-aarch64") as target:
        assert target.run("hear", 3, 1, 0, **PATIENT).output_right


def test_a_server_that_allows_no_tunnel_is_named(classical, tmp_path):
    with (
        running_sshd(tmp_path, "AllowTcpForwarding no") as server,
        pytest.raises(TargetError, match="AllowTcpForwarding yes"),
        connected(classical, **server.linux),
    ):
        pass


def test_a_port_in_use_is_named(classical, sshd):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as taken:
        peer = {"address": "127.0.0.1", "port": taken.getsockname()[1]}
        with (
            pytest.raises(TargetError, match=r"(?s)peer did not start.*already in use"),
            connected(classical, **sshd.linux, peer=peer),
        ):
            pass


def test_a_peer_that_has_gone_is_named(classical):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        said = tls.client_says(classical, deaf.getsockname()[1])
    assert re.search("cannot reach the workload's peer .* refused", said)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "::ffff:0.0.0.0", "localhost", "1.2.3"])
def test_a_peer_listens_at_one_numeric_address(address):
    with pytest.raises(ValueError, match="is not"):
        Linux(host="pi", peer={"address": address})
