import json
import math

import pytest

from support.lab import check
from support.traces import joulelab, recorded, refusal

NAMES = ["--workload", "old <scheme>", "--operation", "sign"]


@pytest.fixture
def trace(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(lab.root)
    path = tmp_path / "old trace.csv"
    path.write_text("t_s;I_mA\n" + "".join(f"{n};10,{n % 2}\n" for n in range(100)))
    return path


def test_an_import_is_reported_without_its_original(lab, trace):
    options = ["--voltage", "3V", "--ops", "50", "--accuracy", "1%"]
    for _ in range(2):
        assert joulelab("import", trace, *NAMES, *options)[0] == 0
    assert len(list((lab.root / "data/imported").glob("2*"))) == 1
    (copy,) = lab.root.glob("data/imported/*/original/*")
    assert copy.read_bytes() == trace.read_bytes()
    trace.unlink()
    done = lab.command("run", "imported")
    assert (done.returncode, "IMPORTED" in done.stdout) == (0, True), done.stderr
    (row,) = lab.summary("imported")
    assert (row["source"], row["workload"], row["cycles_per_op"]) == (
        "imported",
        "old <scheme>",
        "",
    )
    assert float(row["energy_per_op_j"]) == pytest.approx(3 * 0.01005 * 100 / 50)
    assert "old trace.csv" in (lab.root / "results/imported/report.html").read_text()


def test_it_stands_beside_captures_and_a_file_read_anew_replaces_itself(lab, trace):
    for volts in ("3V", "6V"):
        joulelab("import", trace, *NAMES, "--voltage", volts, "--into", "2019")
    lab.experiment(imports="2019")
    lab.measure()
    status, out, err = joulelab("report", "small")
    assert status == 0, err
    assert "SIMULATED on bench bench; IMPORTED on bench 2019" in out
    last = lab.summary()[-1]
    assert (float(last["power_w"]), last["power_w_u"]) == (pytest.approx(0.0603), "")
    assert len(list((lab.root / "data/2019").glob("2*"))) == 2


def test_imports_can_be_compared(lab, trace):
    for name, ops in (("a", 10), ("b", 5)):
        joulelab(
            "import",
            trace,
            "--workload",
            name,
            "--operation",
            "op",
            "--voltage",
            "3V",
            "--ops",
            ops,
            "--accuracy",
            "1%",
        )
    (pair,) = json.loads(joulelab("compare", "imported:a/op", "imported:b/op", "--json")[1])
    assert (pair["ratio"]["value"], pair["verdict"]) == (pytest.approx(2), "dearer")


def test_files_that_belong_together_are_imported_together(lab, trace):
    folder = recorded("energyrunner/l4r5zi_kws")
    assert joulelab("import", folder, *NAMES, "--ops", "300")[0] == 0
    assert joulelab("report", "imported")[0] == 0
    (row,) = lab.summary("imported")
    assert (row["windows"], float(row["energy_per_op_j"])) == (
        "5",
        pytest.approx(1820.454e-6, rel=1e-3),
    )


def test_nothing_is_filed_that_cannot_be_read_and_damage_is_named(lab, trace):
    assert "--voltage" in refusal("import", trace, *NAMES)
    assert not lab.data()
    joulelab("import", trace, *NAMES, "--voltage", "3V")
    (copy,) = lab.root.glob("data/imported/*/original/*")
    copy.chmod(0o644)
    copy.write_text("t_s;I_mA\n0;1\n1;1\n")
    assert "has changed since" in refusal("report", "imported")


def steady(lab, name, milliwatts, unit="P_mW"):
    path = lab.root / name
    path.write_text(f"t_s,{unit}\n" + "".join(f"{n},{milliwatts}\n" for n in range(100)))
    return path


def imported(lab):
    (result,) = lab.results("imported").values()
    return result


def test_a_second_trace_is_a_repeat_unless_it_replaces_one(lab, trace):
    for name, milliwatts in (("a.csv", 10), ("b.csv", 10), ("c.csv", 12)):
        path = steady(lab, name, milliwatts if name != "b.csv" else "10.0")
        assert joulelab("import", path, *NAMES, "--accuracy", "2%")[0] == 0
    power = imported(lab).metrics["power_w"]
    assert (len(imported(lab).repeats.windows), power.value) == (3, pytest.approx(0.032 / 3))
    gain = math.hypot(*(line.u for line in power.budget if line.label == "meter gain"))
    assert gain == pytest.approx(0.02 * power.value / 3**0.5)  # it does not average down

    wrong = imported(lab).origin.traces[-1][0].id
    joulelab("import", steady(lab, "d.csv", 13), *NAMES, "--replace", wrong)
    assert imported(lab).metrics["power_w"].value == pytest.approx(0.011)
    joulelab("import", steady(lab, "e.csv", 20), *NAMES, "--replace")
    assert imported(lab).metrics["power_w"].value == pytest.approx(0.02)
    assert "a.csv" in check(imported(lab), "imports").detail


def test_an_import_keeps_its_shunt_and_needs_no_reader(lab, trace, monkeypatch):
    probe = {"accuracy": "1 %", "shunt": {"resistance": "1 ohm", "tolerance": "0.1 %"}}
    lab.write("meters", "probe", probe)
    options = [steady(lab, "a.csv", 10, "V_mV"), *NAMES, "--meter", "probe", "--voltage", "3V"]
    assert joulelab("import", *options)[0] == 0
    lab.write("meters", "probe", {**probe, "shunt": {"resistance": "10 ohm", "tolerance": "0.1 %"}})
    with monkeypatch.context() as patch:
        patch.delattr("joulelab.pipelines.imports.traces.open_trace")
        assert imported(lab).metrics["power_w"].value == pytest.approx(0.03)
        assert "`shunt`" in check(imported(lab), "meter config").detail
    assert joulelab("import", *options)[0] == 0
    assert imported(lab).metrics["power_w"].value == pytest.approx(0.003)
