import datetime
import os
import re
import sys

import pytest
import yaml

from joulelab.analysis.meter.calibration import Fit
from joulelab.cli.commands import calibrate
from joulelab.configs.library import SHIPPED, Library
from joulelab.configs.meter import Resistor
from support.lab import Lab, check
from support.traces import analyze, joulelab, refusal

TODAY = datetime.datetime.now(datetime.UTC).date()
DRIFT = {"reading": "0.01 %", "range": "0.002 %"}
SOURCE = yaml.safe_load((SHIPPED / "procedures/source.yaml").read_text())
RANGES = {"voltage_range": "15 V", "current_range": "20 mA"}


@pytest.fixture(scope="module")
def biased(module_lab):
    """Captures by a meter with a gain error of 0.5 %."""
    module_lab.simulation(meter_gain_error="0.5 %", seed=2)
    module_lab.measure()
    return module_lab


@pytest.fixture
def lab(biased, tmp_path, monkeypatch):
    own = Lab(tmp_path / "workspace", biased.cache)
    own.simulation(meter_gain_error="0.5 %", seed=2)
    own.meter(drift=DRIFT)
    for name in ("data", "build"):
        (own.root / name).symlink_to(biased.root / name)
    monkeypatch.chdir(own.root)
    return own


def certify(lab, name="typed", days_ago=10, valid_days=365, gain=0.0, table=None, **changes):
    date = TODAY - datetime.timedelta(days_ago)
    points = [[f"{mw} mW", f"{mw * (1 + gain)} mW", "0.02 %"] for mw in (10, 30, 60)]
    content = {
        "serial": "SIM000002E",
        "date": date,
        "due": date + datetime.timedelta(valid_days),
        "laboratory": "Lab",
        "ranges": [{**RANGES, "at_voltage": "3.3 V", "points": points, **(table or {})}],
    }
    return lab.write("calibrations", name, {**content, **changes})


def terms(result):
    return {line.label: line.u for line in result.metrics["energy_per_op_j"].budget}


@pytest.mark.parametrize("way", ["source", "resistors", "apart"])
def test_calibrating_removes_the_bias_from_old_captures(lab, way):
    volts = {**RANGES, "quantity": "voltage", "points": ["15 %", "20 %", "25 %", "30 %"]}
    lab.write(
        "procedures", "apart", {**SOURCE, "ranges": [{**RANGES, "quantity": "current"}, volts]}
    )
    data, before = lab.data(), lab.results()["keygen"]
    truth = lab.true_energy_per_op(before)
    status, out, err = joulelab("calibrate", way, "--bench", "bench")
    assert status == 0, err
    assert "(SIMULATED)" in out
    assert "Residuals: pass" in out
    (record,) = (lab.root / "configs/calibrations").iterdir()
    assert record.name == f"SIM000002E-{TODAY}.yaml"
    sheet = (lab.root / "results/calibrations" / f"{record.stem}.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", sheet)) == 1

    old, new = before.metrics["energy_per_op_j"], lab.results()["keygen"].metrics["energy_per_op_j"]
    assert abs(old.value / truth - 1) > 0.003
    # The references' limits of 0.03 %, and three times the noise of the fit and of 24 readings.
    assert abs(new.value / truth - 1) < 0.0003 + 3 * 0.00015
    assert new.low95 < truth < new.high95
    assert new.u < old.u / 10
    assert lab.data() == data


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5])
def test_a_planted_gain_error_is_recovered_within_its_uncertainty(lab, seed):
    lab.simulation(meter_gain_error="0.5 %", seed=seed)
    assert joulelab("calibrate", "--bench", "bench")[0] == 0
    (certificate,) = Library(lab.root).calibrations()
    fit = Fit(certificate, certificate.ranges[0])
    assert abs(fit.gain - 0.005) < 2 * fit.u_gain < 0.0004


def test_as_found_says_when_the_meter_is_outside_its_data_sheet(lab):
    lab.write("procedures", "current", {**SOURCE, "ranges": {**RANGES, "quantity": "current"}})
    assert "Outside its data sheet" in joulelab("calibrate", "current", "--bench", "bench")[1]


def test_history_is_kept_and_shows_the_drift(lab):
    lab.meter()
    certify(lab, "old", days_ago=400, gain=0.001)
    certify(lab, "other meter", serial="X", days_ago=200, gain=0.02)
    new = certify(lab, "new", days_ago=35, gain=0.0014)
    out = joulelab("calibrate", "--certificate", new, "--bench", "bench")[1]
    assert "gain 0.04 %" in out
    assert "Within its data sheet" in out
    result = lab.results()["keygen"]
    energy = result.metrics["energy_per_op_j"].value
    assert terms(result)["drift of gain"] == pytest.approx(0.0004 * energy / 3**0.5)
    assert "meter offset" not in terms(result)


def test_a_second_record_of_one_day_is_added_and_wins(lab):
    lab.simulation(seed=2, meter_gain_error="2 %")
    joulelab("calibrate", "--bench", "bench")
    lab.simulation(meter_gain_error="0.5 %", seed=2)
    joulelab("calibrate", "--bench", "bench")
    assert len(Library(lab.root).calibrations()) == 2
    result = lab.results()["keygen"]
    assert result.metrics["energy_per_op_j"].value == pytest.approx(
        lab.true_energy_per_op(result), rel=0.001
    )


def test_without_a_drift_the_data_sheets_terms_stay(lab):
    lab.meter()
    plain = lab.results()["keygen"].metrics["power_w"].value
    certify(lab, gain=0.01)
    result = lab.results()["keygen"]
    assert result.metrics["power_w"].value == pytest.approx(plain / 1.01)
    assert {"meter gain", "meter offset", "calibration reference"} <= terms(result).keys()


@pytest.mark.parametrize("count", [3, 30])
def test_the_references_uncertainty_does_not_average_down(lab, count):
    points = [[f"{5 + 60 * n / count} mW"] * 2 + ["0.2 %"] for n in range(count)]
    certify(lab, table={"points": points})
    result = lab.results()["keygen"]
    assert terms(result)["calibration reference"] == pytest.approx(
        0.001 * result.metrics["energy_per_op_j"].value
    )


@pytest.mark.parametrize(
    ("changes", "detail"),
    [
        ({"days_ago": 400}, "expired on"),
        ({"serial": "OTHER"}, "no record for meter SIM000002E, only for OTHER"),
        ({"table": {"current_range": "50 mA"}}, "fits 15 V and 20 mA at 3.3 V"),
        ({"table": {"at_voltage": "12 V"}}, "No record of SIM000002E fits"),
        ({"days_ago": -5, "adjusted": "yes"}, "No record of SIM000002E fits"),
        ({"table": {"points": [["1 mW", "1 mW", "1 uW"], ["2 mW", "2 mW", "1 uW"]]}}, "beyond the"),
    ],
)
def test_a_mismatch_or_expiry_is_flagged(lab, changes, detail):
    certify(lab, **changes)
    result = lab.results()["keygen"]
    assert check(result, "calibration").label == "note"
    assert detail in check(result, "calibration").detail
    assert "meter offset" in terms(result)


def test_a_record_that_is_older_than_the_profile_allows_only_fails_to_conform(lab):
    certify(lab, days_ago=400, valid_days=730)
    result = lab.results()["keygen"]
    assert (result.status, check(result, "calibration age").label) == ("pass", "unmet")
    assert "the profile allows 365" in check(result, "calibration age").detail
    assert "meter offset" not in terms(result)


def test_the_record_in_force_at_the_capture_is_used(lab):
    plain = lab.results()["keygen"].metrics["power_w"].value
    for name, days_ago, gain in (("a", 300, 0.01), ("b", 100, 0.02), ("c", -30, 0.03)):
        certify(lab, name, days_ago, gain=gain)
    assert lab.results()["keygen"].metrics["power_w"].value == pytest.approx(plain / 1.02)


def test_an_adjustment_retires_the_records_before_it(lab):
    plain = lab.results()["keygen"].metrics["power_w"].value
    certify(lab, "old", days_ago=300, gain=0.012)
    certify(lab, "adjusted", days_ago=100, adjusted="yes", table={"current_range": "50 mA"})
    result = lab.results()["keygen"]
    assert result.metrics["power_w"].value == plain
    assert "with no adjustment in between" in check(result, "calibration").detail


def test_a_meter_that_reads_only_current_is_calibrated_in_amperes(lab):
    lab.bench(like="virtual-lpm01a", simulation={"meter_gain_error": "1 %"})
    lab.meter(like="lpm01a")
    ranges = {"current_range": "50 mA", "quantity": "current", "points": ["10 %", "40 %", "70 %"]}
    lab.write("procedures", "current", {**SOURCE, "readings": 5, "ranges": ranges})
    assert joulelab("calibrate", "current", "--bench", "bench")[0] == 0
    (certificate,) = Library(lab.root).calibrations()
    assert Fit(certificate, certificate.ranges[0]).gain == pytest.approx(0.01, abs=0.0005)


def test_a_bent_meter_is_flagged(lab):
    points = [[f"{mw} mW", f"{mw + (mw == 30) * 0.2} mW", "5 uW"] for mw in (10, 20, 30, 40, 50)]
    out = joulelab("calibrate", "--certificate", certify(lab, table={"points": points}))[1]
    assert "Residuals: warn. A point is off the line by 160 µW at 30 mW" in out
    assert terms(lab.results()["keygen"]).keys() >= {"nonlinearity"}


def test_the_shipped_example_is_a_valid_certificate(lab):
    status, out, _ = joulelab(
        "calibrate",
        "--certificate",
        SHIPPED / "calibrations/certificate.yaml.example",
        "--meter",
        "wt310",
    )
    assert (status, out.count("Within its data sheet")) == (0, 2)


def test_pairs_from_a_spreadsheet_calibrate_a_trace(lab):
    pairs = "Calibration, bench 2\r\n\r\nReference (mA);Reading [µA];U (uA)\r\n"
    pairs += "2,0;2030;1\r\n10,0;10110;2\r\n20,0;20210;3\r\n"
    (lab.root / "pairs.csv").write_bytes(pairs.encode("cp1252"))
    options = ["--serial", "S1", "--range", "20mA", "--date", "2026-01-05"]
    assert (
        "Gain error 1.0000 ± 0.0075 %" in joulelab("calibrate", "--pairs", "pairs.csv", *options)[1]
    )
    (lab.root / "trace.csv").write_text("t_s,I_mA\n0,10.11\n1,10.11\n")
    lab.meter(serial="S1", **RANGES)
    assert "give --date" in refusal("analyze", "trace.csv", "--voltage", "3V", "--meter", "meter")
    result = analyze("trace.csv", "--voltage 3V --meter meter --date 2026-06-01")
    assert result["power_w"]["value"] == pytest.approx(0.030)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([["10 mW", "10 mW", "1 uW"]], "one point cannot tell gain from offset"),
        (
            [["10 mW", "10 mW", "1 uW"], ["1 W", "1 W", "1 uW"]],
            "point 2, 1 W, is outside the range",
        ),
        ([["10 mW", "10 mW", "-1 uW"]] * 2, "is negative"),
        ([["10 mW", "10 mA", "1 uW"]] * 2, "is in A, but the reference is in W"),
        ([["10 mW", "10 W", "1 uW"], ["20 mW", "20 mW", "1 uW"]], "check its units"),
    ],
)
def test_a_bad_certificate_names_its_cause_and_line(lab, points, cause):
    error = refusal("calibrate", "--certificate", certify(lab, table={"points": points}))
    assert cause in error
    assert "typed.yaml, line" in error


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("10,10.1", "one point cannot"), ("10,10.1\n50,50.1", "50 mA, is outside the range")],
)
def test_bad_pairs_write_no_record(lab, rows, cause):
    (lab.root / "pairs.csv").write_text(f"reference_mA,reading_mA\n{rows}\n")
    options = ["--serial", "S1", "--range", "20mA", "--uncertainty", "0.01%"]
    assert cause in refusal("calibrate", "--pairs", "pairs.csv", *options)
    assert not Library(lab.root).calibrations()


def test_a_command_that_the_source_refuses_stops_the_run(lab):
    source = {**SOURCE["source"], "start": ["NONSENSE"]}
    lab.write("procedures", "wrong", {**SOURCE, "source": source})
    status, _, err = joulelab("calibrate", "wrong", "--bench", "bench")
    assert (status, "refused `NONSENSE`: -113" in err) == (1, True)


def test_the_prompt_for_a_resistor_asks_again_after_a_slip(monkeypatch, capsys):
    reader, writer = os.pipe()
    os.write(writer, b"three\n33.01\n3,3012\n")
    os.close(writer)
    with os.fdopen(reader) as typed:
        monkeypatch.setattr(sys, "stdin", typed)
        resistor = Resistor.model_validate({"resistance": "1 kohm", "tolerance": "0.01 %"})
        assert calibrate._connect(resistor, 3.3) == 3.3012
    assert "Connect 1 kohm" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"table": {"points": [["10 mW", "10 mW", "0.02 %"], ["60 mW", "66 mW", "0.02 %"]]}},
            "66 mW",
        ),
        ({"days_ago": -400, "gain": 0.05}, "future"),
    ],
)
def test_a_doubtful_record_is_not_applied_and_the_bar_reaches_it(lab, changes, cause):
    before = lab.results()["keygen"].metrics["energy_per_op_j"]
    certify(lab, **changes)
    result = lab.results()["keygen"]
    energy = result.metrics["energy_per_op_j"]
    assert (result.status, energy.value) == ("warn", before.value)
    assert cause in result.reason
    assert energy.low95 < before.value / 1.05


def test_a_record_in_a_subfolder_is_used(lab):
    before = lab.results()["keygen"].metrics["energy_per_op_j"]
    certify(lab, "2026/typed", gain=0.005)
    after = lab.results()["keygen"].metrics["energy_per_op_j"]
    assert after.value == pytest.approx(before.value / 1.005)


def test_pairs_of_an_unnamed_meter_are_held_against_no_data_sheet(lab):
    (lab.root / "p.csv").write_text("reference (mA),reading (mA)\n1,1.02\n5,5.1\n10,10.2\n")
    options = ["--pairs", "p.csv", "--serial", "X1", "--range", "20mA", "--uncertainty", "0.1%"]
    status, out, err = joulelab("calibrate", *options)
    assert status == 0, err
    assert "As found: unchecked" in out
    assert "The bars will not shrink yet" in out
    assert "future" in refusal("calibrate", *options, "--date", TODAY + datetime.timedelta(9))


@pytest.mark.parametrize(
    ("drift", "said"), [(DRIFT, "With that it is good to 0.0"), (None, "No drift is known")]
)
def test_doctor_knows_of_a_calibration(lab, drift, said):
    lab.meter(drift=drift)
    assert "calibrate the meter" in joulelab("doctor", "small")[1]
    certify(lab)
    out = joulelab("doctor", "small")[1]
    assert said in out
    assert "calibrate the meter" not in out
