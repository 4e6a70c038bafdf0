"""AJPS and its baseline on the emulated ESP8266, whose words have 32 bits."""

import pytest

from joulelab.instruments.targets.link import fields_of
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.workspace import Workspace
from support.lx106 import loader, running


@pytest.fixture(scope="module")
def counts(module_lab):
    """The emulator's ticks, which go by instructions, for each operation on 60 bytes."""
    payload = {"sweep": {"payload": "60 B"}}
    workloads = [
        "ajps-search",
        {"name": "ajps-bit", "implementations": ["mini-gmp", "tuned"], **payload},
        {"name": "aes-256-cbc", **payload},
    ]
    module_lab.experiment(benches="virtual-esp8266", workloads=workloads)
    plan, found = module_lab.build(), {}
    for image in plan.images.values():
        with running("-serial", "stdio", *loader(plan.workspace.image(image.name))) as core:
            assert core.line() == "boot joulelab"
            assert core.ask("selftest") == f"ok sha256={image.recipe.workload.known_answer}"
            for case in image.cases:
                runs = 10 if case.operation == "keygen" else 1
                assert core.ask(f"arm {case.operation} {runs} 1 0") == core.ask("go") == "ok"
                result = fields_of(core.ask("result"))
                found[case.workload, case.implementation, case.operation] = result
    return found


def test_every_operation_gives_the_right_output(counts):
    assert [result["output"] for result in counts.values()] == ["right"] * 9


@pytest.mark.parametrize("operation", ["encrypt", "decrypt"])
def test_the_tuned_code_takes_under_a_fifth_of_mini_gmps_instructions(counts, operation):
    tuned, plain = (
        int(counts["ajps-bit", name, operation]["cycles"]) for name in ("tuned", "mini-gmp")
    )
    assert 0 < 5 * tuned <= plain


def test_the_study_spans_the_papers_payloads(lab):
    payloads = {}
    for image in load_plan(Workspace(lab.root), "mersenne-iot").images.values():
        for case in image.cases:
            if (case.workload, case.operation) == ("ajps-bit", "encrypt"):
                key = (case.bench, case.implementation)
                payloads.setdefault(key, []).append(image.recipe.payload_bytes)
    for name in ("mini-gmp", "tuned"):
        assert max(payloads["virtual-esp8266", name]) == 60
        assert {100_000 // 8, 1_000_000 // 8} <= set(payloads["host", name])
