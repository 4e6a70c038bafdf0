"""A private Slurm with two nodes on this machine, for the length of a `with` block.

All of it lives in a network namespace that has only loopback, as srun listens on every address
whatever slurm.conf says. There every port is free, and no other user can reach it.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from joulelab.processes import dies_with_parent

NODES = ("lab1", "lab2")
CPUS = min(os.cpu_count() or 1, 2)
_INSIDE = "JOULELAB_SLURM_NAMESPACE"
# Each node has a temporary folder and device locks of its own, and its own copy of the compiler.
# The executor hides SLURM_CONF from srun, so a node sees our slurm.conf in the usual place.
_NODE = """
mount -t tmpfs tmpfs "$1/tmp" && mount --bind "$1" /etc/slurm && mount --bind "$2" "$3" &&
shift 3 && exec "$@"
"""


def enter_namespace() -> None:
    """Starts this program again, in a network of its own."""
    tools = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "ip", "cc", "cmake")
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        sys.exit(f"Missing: {', '.join(missing)}. On Debian, install slurm-wlm iproute2 gcc cmake.")
    if os.geteuid() != 0:
        sys.exit("slurmd and the namespaces need root.")
    if os.environ.get(_INSIDE) != str(os.getpid()):
        os.environ[_INSIDE] = str(os.getpid())
        os.execvp("unshare", ["unshare", "--net", sys.executable, *sys.argv])
    said("ip", "link", "set", "lo", "up")
    # Slurm looks addresses up with AI_ADDRCONFIG, for which 127.0.0.1 does not count.
    said("ip", "address", "add", "127.0.0.2/8", "dev", "lo")


def said(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def wait_for(what: str, condition: Callable[[], object], timeout_s: float = 120) -> None:
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"Waited {timeout_s:g} s in vain for {what}.")
        time.sleep(0.5)


def jobs() -> dict[int, dict[str, str]]:
    """The controller's record of each job so far."""
    lines = said("scontrol", "--oneliner", "show", "job").splitlines()
    records = [dict(w.split("=", 1) for w in line.split() if "=" in w) for line in lines]
    return {int(record["JobId"]): record for record in records if record}


def queue() -> list[str]:
    return said("squeue", "--noheader", "--format=%i").split()


@contextmanager
def cluster(folder: Path) -> Iterator[None]:
    for name in ("state", "tmp", *NODES):
        (folder / name).mkdir(parents=True)
    (folder / "slurm.conf").write_text(_config(folder))
    (key := folder / "munge.key").touch(0o600)
    key.write_bytes(os.urandom(128))
    os.environ |= {
        "SLURM_CONF": str(folder / "slurm.conf"),
        "TMPDIR": str(folder / "tmp"),
        "JOULELAB_LOCKS": str(folder / "tmp" / "locks"),
    }
    compiler = Path(shutil.which("cc") or "").resolve()
    with ExitStack() as stack:
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket", *files]
        stack.enter_context(_daemon(folder / "munged.log", munged))
        wait_for("munged", (folder / "munge.socket").exists, 30)
        stack.enter_context(_daemon(folder / "slurmctld.log", ["slurmctld", "-D"]))
        for node in NODES:
            copy = shutil.copy(compiler, folder / f"{node}-cc")
            apart = ["unshare", "--mount", "sh", "-c", _NODE, "sh", folder, copy, compiler]
            slurmd = ["slurmd", "-D", "-N", node]
            stack.enter_context(_daemon(folder / f"{node}.log", [*apart, *slurmd]))
        idle = ("sinfo", "--Node", "--noheader", "--states=idle", "--format=%N")
        wait_for("the nodes", lambda: tuple(said(*idle).split()) == NODES)
        stack.callback(_drain)
        yield


def _drain() -> None:
    if left := queue():
        said("scancel", *left)
        wait_for("the jobs to end", lambda: not queue())


@contextmanager
def _daemon(log: Path, command: list[str | Path] | list[str]) -> Iterator[None]:
    with log.open("wb") as file:
        process = subprocess.Popen(
            dies_with_parent(command, "TERM"),
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,  # after Ctrl-C it is still needed, to end the jobs
        )
    try:
        yield
    finally:
        if process.poll() is not None:
            print(f"{log.stem} ended early:\n{log.read_text()[-2000:]}", file=sys.stderr)
        process.terminate()
        try:
            process.wait(30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait(30)


def _config(folder: Path) -> str:
    nodes = "\n".join(
        f"NodeName={node} NodeHostname={node} NodeAddr=127.0.0.1 Port={6818 + index} "
        f"CPUs={CPUS} RealMemory=8000"
        for index, node in enumerate(NODES)
    )
    return f"""\
ClusterName=joulelab
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=6817
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
MailProg=/bin/true
MinJobAge=7200
{nodes}
PartitionName=lab Nodes=ALL Default=YES DefaultTime=1 MaxTime=2-0
"""
