"""Sweeps over implementation, flags, clock, payload and a workload's own parameters."""

import pytest

from joulelab.errors import InputError
from support.toys import QUICK, function, measured

LOOP = "for (volatile uint32_t k = 0; k < {}; k++) {{}}"


def numbers(rows, column):
    return [float(row[column]) for row in rows]


def test_each_combination_is_a_row_with_its_own_columns(lab):
    sweep = {"flags": ["-O0", "-O2 -fno-inline"], "clock": ["24 MHz", "48 MHz"]}
    name = function(lab, "loop", LOOP.format(1000))
    lab.experiment(workloads=name, sweep=sweep, survey="1 s", **QUICK)
    done = lab.command("run", "small")
    assert done.returncode == 0, done.stderr
    rows = lab.summary()
    assert [(row["flags"], row["clock_hz"]) for row in rows] == [
        (flags, hz) for flags in ("'-O0", "'-O2 -fno-inline") for hz in ("24000000", "48000000")
    ]
    cycles, times = numbers(rows, "cycles_per_op"), numbers(rows, "time_per_op_s")
    assert cycles[1] == pytest.approx(cycles[0], rel=1e-3) and cycles[2] < cycles[0]
    assert times[0] / times[1] == pytest.approx(2, rel=1e-3)
    assert "-O2 -fno-inline  48 MHz" in done.stdout

    done = lab.command("compare", "loop[-O0,24 MHz]", "loop[-O0,48 MHz]", "--experiment", "small")
    assert done.returncode == 0 and "cheaper" in done.stdout, done.stderr
    done = lab.command("compare", "loop", "loop[-O0]", "--experiment", "small")
    assert done.returncode == 2 and "write loop[-O0,24 MHz]" in done.stderr


def test_payloads_counted_in_bits_and_parameters_of_ones_own(lab):
    function(lab, "loop", LOOP.format("JL_PAYLOAD_BYTES * JL_PARAMETER_ROUNDS"))
    own = {"payload": "8 B", "per_bit": "run", "parameters": {"rounds": 1}}
    code = {"kind": "custom", "code": "../experiments/loop.c", "operations": "run"}
    lab.write("workloads", "loop", {"title": "Loop", **code, **own})
    sweep = {"payload": ["1 KiB", "16 kbit"], "parameters": {"rounds": [10, 20]}}
    lab.experiment(workloads="loop", sweep=sweep, **QUICK)
    assert "J/bit" in lab.command("run", "small").stdout
    rows = lab.summary()
    assert [(row["payload_bytes"], row["rounds"], row["work_unit"]) for row in rows] == [
        (size, rounds, "bit") for size in ("1024", "2000") for rounds in ("10", "20")
    ]
    for column in ("energy_per_op_j", "cycles_per_op"):
        a, b, c, _ = numbers(rows, column)
        assert (b / a, c / a) == pytest.approx((2, 1), rel=0.01)
    last = lab.results()["run"]
    per_bit = last.metrics["energy_per_op_j"]
    assert per_bit.low95 < lab.true_energy_per_op(last) / 16_000 < per_bit.high95
    assert last.metrics["efficiency_per_j"].value == pytest.approx(1 / per_bit.value)


def test_a_sweep_passes_over_a_workload_that_it_cannot_change(lab):
    lab.experiment(workloads=["ml-kem-512", "ml-dsa-44"])
    before = {case.key for image in lab.plan().images.values() for case in image.cases}
    lab.experiment(workloads=["ml-kem-512", "ml-dsa-44"], sweep={"payload": ["59 B", "1 kB"]})
    after = {case.key for image in lab.plan().images.values() for case in image.cases}
    assert before < after and len(after) == 9


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"clock": "25 MHz"}, "runs at 24 MHz, .* not at 25 MHz"),
        ({"payload": "1 KB"}, "1000s or in 1024s"),
        ({"payload": 64}, "with a unit"),
        ({"payload": "64 B"}, "no workload takes one"),
        ({"flags": ["-O2", "-O2"]}, "listed twice"),
        ({"flags": "-B/tmp"}, "not a code-generation flag"),
        ({"parameters": {"rounds": 1}}, "no workload has 'rounds'"),
    ],
)
def test_a_wrong_sweep_is_explained(lab, sweep, message):
    lab.experiment(sweep=sweep)
    with pytest.raises(InputError, match=f"small.yaml, line .*{message}"):
        lab.plan()


def test_an_entry_may_have_a_window_of_its_own(lab):
    name = function(lab, "loop", LOOP.format(1000))
    (result,) = measured(lab, {"name": name, "window": "2 s"})
    assert result.repeats.duration_s == pytest.approx(2, rel=0.01)
    lab.experiment(workloads={"name": name, "window": "0.1 s"})
    with pytest.raises(InputError, match=r"workloads.window: 100 ms is too short"):
        lab.plan()
