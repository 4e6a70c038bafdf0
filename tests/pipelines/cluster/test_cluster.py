"""What the Slurm profile asks for, without Slurm. benchmarks/slurm_run.py tries a real one."""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import yaml

from joulelab.errors import InputError
from joulelab.pipelines.cluster.placement import JobPlacement, _limits
from joulelab.pipelines.workspace import TEMPLATE
from support.lab import stand_in

PROFILE = TEMPLATE / "profiles" / "slurm"
NODES = r"printf 'lab1|30:00\nlab1|2-12:00:00\nlab2|infinite\nlab3|4:00:00\n'"
# Enough of the executor for a dry run. The real one would slow every start of Snakemake.
EXECUTOR = """\
from dataclasses import dataclass, field
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor as Executor
from snakemake_interface_executor_plugins.settings import CommonSettings, ExecutorSettingsBase
common_settings = CommonSettings(
    non_local_exec=True, implies_no_shared_fs=False, job_deploy_sources=False
)
@dataclass
class ExecutorSettings(ExecutorSettingsBase):
"""


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", stand_in(tmp_path / "bin", "sinfo", NODES))
    _limits.cache_clear()
    yield
    _limits.cache_clear()


def placement(lab):
    kind = type("ExecutorSettings", (), {"__module__": "snakemake_executor_plugin_slurm"})
    kind.logdir = "build/slurm"
    job = SimpleNamespace(name="capture", wildcards=SimpleNamespace(bench="bench"))
    dag = SimpleNamespace(needrun_jobs=lambda: [job])
    snakemake = SimpleNamespace(executor_settings=kind(), dryrun=False, dag=dag)
    return JobPlacement(lab.plan(), "ask", snakemake)


def dry_run(lab, tmp_path):
    """The resources of each job, by its rule and the first word of its wildcard."""
    package = tmp_path / "plugins" / "snakemake_executor_plugin_slurm"
    package.mkdir(parents=True)
    profile = yaml.safe_load((PROFILE / "config.yaml").read_text())
    keys = [key[6:].replace("-", "_") for key in profile if key.startswith("slurm-")]
    fields = [f"    {key}: str = field(default='', metadata={{'help': '-'}})\n" for key in keys]
    (package / "__init__.py").write_text(EXECUTOR + "".join(fields))
    done = lab.command(
        *("--dry-run", "--snakefile", TEMPLATE / "Snakefile", "--profile", PROFILE),
        program="snakemake",
        PYTHONPATH=os.pathsep.join([str(package.parent), *sys.path]),
        JOULELAB_REQUEST='{"experiment": "small"}',
    )
    assert done.returncode == 0, done.stderr
    jobs = []
    for rule, text in re.findall(r"^rule (\w+):\n((?:    .*\n)+)", done.stdout, re.MULTILINE):
        wildcard = re.search(r"wildcards: \w+=(.*)", text)
        pairs = re.search(r"resources: (.*)", text)[1].split(", ")
        jobs.append((rule, wildcard and wildcard[1], dict(pair.split("=", 1) for pair in pairs)))
    return jobs


def test_the_profile_sends_captures_to_their_nodes_and_the_rest_anywhere(lab, slurm, tmp_path):
    lab.bench("left", node="lab1")
    lab.bench("free")
    lab.bench("timer", like="host", meter=None, node="lab2")
    lab.experiment(benches=["left", "free", "timer"], include="other")
    lab.experiment("other", benches="left")
    jobs = dry_run(lab, tmp_path)
    captures = {bench: asked for rule, bench, asked in jobs if rule == "capture"}
    common = "--time-min=1440 --signal=TERM@60"
    assert {
        bench: (asked["slurm_extra"], asked["runtime"], asked["cpus_per_task"], asked["bench_0"])
        for bench, asked in captures.items()
    } == {
        "left": (f"{common} --nodelist=lab1", "3600", "1", "1"),
        "other+left": (f"{common} --nodelist=lab1", "3600", "1", "1"),
        "free": (common, "525600", "1", "0"),
        "timer": (f"{common} --nodelist=lab2 --exclusive", "525600", "-1", "0"),
    }
    native = lab.plan().bench("timer").images[0].name
    rest = [(rule, name, asked) for rule, name, asked in jobs if rule not in ("capture", "all")]
    assert {rule for rule, _, _ in rest} == {
        "fetch_source",
        "build_image",
        "analyse",
        "write_report",
    }
    for _, name, asked in rest:
        assert asked.get("slurm_extra") == ("--nodelist=lab2" if name == native else None)
        assert asked["runtime"] == "120"


def test_the_least_time_follows_the_campaign_but_never_passes_the_partitions_limit(lab, slurm):
    def least_minutes(node):
        lab.bench(node=node)
        return int(re.match(r"--time-min=(\d+)", placement(lab).capture_options("bench"))[1])

    lab.experiment(repeats=1000, window="60 s")
    windows_minutes = 1000 * 3  # two operations and idle
    assert 3 * windows_minutes < least_minutes("lab2") < 4 * windows_minutes
    assert least_minutes("lab3") == 240


def test_a_real_bench_without_a_node_is_on_this_computer(lab, slurm, monkeypatch):
    lab.bench(like="host", meter=None)
    monkeypatch.setattr(socket, "gethostname", lambda: "lab3.example.org")
    assert "--nodelist=lab3 --exclusive" in placement(lab).capture_options("bench")
    monkeypatch.setattr(socket, "gethostname", lambda: "login")
    with pytest.raises(InputError, match=r"has no `node`, and this computer \(login\) is none"):
        placement(lab).start(ExitStack(), 0)


def test_a_node_that_slurm_lacks_is_refused(lab, slurm):
    lab.bench(node="lab11")
    with pytest.raises(InputError, match=r"no node 'lab11'.*lab1"):
        placement(lab).start(ExitStack(), 0)


@pytest.mark.parametrize("node", ["lab1 --reboot", "-w", "lab[1-2]", "a,b", "$(id)"])
def test_a_node_is_one_plain_name(lab, node):
    lab.bench(node=node)
    with pytest.raises(InputError, match="node"):
        lab.plan()


def test_without_slurm_another_computers_bench_is_refused(lab):
    lab.bench(like="host", meter=None, node="elsewhere")
    done = lab.command("run", "small")
    assert done.returncode == 2
    assert "The bench bench has `node: elsewhere`, and this computer is" in done.stderr
    assert not lab.data()


def test_moving_a_bench_keeps_its_cases(lab):
    def keys():
        return [case.key for image in lab.plan().images.values() for case in image.cases]

    before = keys()
    lab.bench(node="lab1")
    assert keys() == before


def test_each_node_that_is_timed_has_its_own_image(lab):
    for node in ("lab1", "lab2"):
        lab.bench(node, like="host", meter=None, node=node)
    lab.experiment(benches=["lab1", "lab2"])
    asked = {placement(lab).build_options(name) for name in lab.plan().images}
    assert asked == {"--nodelist=lab1", "--nodelist=lab2"}


def test_the_watch_passes_on_errors_and_cancels_only_this_workspaces_jobs(lab, tmp_path):
    queue, cancelled = tmp_path / "queue", tmp_path / "cancelled"
    queue.write_text(other := "7|RUNNING|None|/elsewhere/build/slurm/rule_capture/a/%j.log\n")
    stand_in(tmp_path / "bin", "squeue", f'cat "{queue}"')
    script = f'echo "$@" >> "{cancelled}"; sed -i "/^$1|/d" "{queue}"'
    path = stand_in(tmp_path / "bin", "scancel", script)
    with subprocess.Popen(
        [sys.executable, "-m", "joulelab.cli.watch_jobs", "0"],
        cwd=lab.root,
        env={**os.environ, "PATH": path},
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        text=True,
    ) as watch:
        assert watch.stdout.readline() == "ready\n"
        log = lab.root / "build/slurm/rule_capture/a/8.log"
        log.parent.mkdir(parents=True)
        log.write_text("Building DAG of jobs...\njoulelab: Error: The meter is silent.\n")
        queue.write_text(f"{other}8|RUNNING|None|{log.with_name('%j.log')}\n")
        _, said = watch.communicate(timeout=60)
    assert said.splitlines() == [
        "joulelab: Error: The meter is silent.",
        "joulelab: Cancelling Slurm's jobs: 8",
    ]
    assert cancelled.read_text() == "8\n"
