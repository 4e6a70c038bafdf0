import dataclasses

import pytest

from joulelab.analysis.results.origins import ToolReport
from joulelab.configs.library import SHIPPED
from joulelab.records import Machine
from joulelab.reports.methods import methods_of
from joulelab.reports.report import Excluded, Report
from support.tables import failed, made, published


@pytest.fixture(scope="module")
def result(module_lab):
    return module_lab.measure()["encaps"]


def said(*results, **report):
    return "\n".join(methods_of(Report("Title", "rules", results, **report)))


def as_if(result, source, device, window=(), **manifest):
    """The same windows, as another bench would have recorded them."""
    captured = []
    for each in result.origin.windows:
        changed = {"device": each.manifest.device.model_copy(update=device), **manifest}
        outcome = dataclasses.replace(each.outcome, **dict(window))
        own = each.manifest.model_copy(update=changed)
        captured.append(dataclasses.replace(each, manifest=own, outcome=outcome))
    case = result.case.model_copy(update={"source": source})
    return dataclasses.replace(
        result, case=case, origin=dataclasses.replace(result.origin, windows=tuple(captured))
    )


def test_a_simulated_bench(result):
    text = said(result, failed(bench="bench", source="simulated", target="stm32f4discovery"))
    for phrase in (
        "are simulated, not measured",
        "stm32f4discovery at 24 MHz",
        "arm-none-eabi-gcc",
        "using -O3 with -mcpu=cortex-m4",
        "a simulated WT310E, with a reading every 100 ms, on a supply of 3.3 V",
        "range was 15 V and 20 mA",
        "0.1 % of the reading plus 600 µW",  # 0.2 % of 15 V times 20 mA
        "No calibration was applied",
        "the host's time stamps",
        "rests on 3 windows",
        "Of 2 cases, 1 failed",
        "95 % coverage intervals",
        "these are no SPEC results",
        "Not met: meter accuracy (1 of 1), window length (1 of 1).",
    ):
        assert phrase in text
    assert "complian" not in text
    assert "were measured" not in text


def test_a_real_bench_names_its_meter(result):
    text = said(dataclasses.replace(as_if(result, "measured", {}), cycle_kind="counted"))
    assert f"WT310E (serial {result.origin.manifests[0].meter.serial})" in text
    assert "the device's cycle counter" in text
    assert "simulated" not in text


def test_a_calibration_is_named(result, module_lab):
    example = (SHIPPED / "calibrations/certificate.yaml.example").read_text()
    serial = result.origin.manifests[0].meter.serial
    module_lab.write("calibrations", "own", example.replace("C3AA00001E", serial))
    text = said(module_lab.results()["encaps"])
    assert "corrected by the calibration of 2026-03-02 (Name of the laboratory)" in text
    assert "The data sheet's limits stay in the budget" in text  # as no drift is known


def test_instruction_counts_are_not_called_cycles(result):
    assert "instructions, not cycles" in said(
        dataclasses.replace(result, cycle_kind="instructions")
    )


@pytest.mark.parametrize(
    ("readings", "phrase"),
    [(0, "no energy is reported"), (1, "(RAPL, package-0), which includes all else")],
)
def test_linux_without_a_meter(result, readings, phrase):
    machine = Machine(model="EPYC", governor="performance", cpu=0, rapl="package-0")
    device = {"counter": "nanoseconds", "machine": machine}
    window = {"readings": readings, "accuracy": None}
    text = said(as_if(result, "measured", device, window, meter=None))
    assert phrase in text
    assert "processor EPYC; frequency governor performance; pinned to CPU 0" in text
    assert ("energy has no error bar" in text) == bool(readings)
    assert not any(word in text for word in ("WT310", "follows the SPEC", "MHz"))


def test_numbers_from_elsewhere_claim_no_method_of_ours():
    origin = ToolReport(("speed.txt, liboqs",))
    text = said(
        dataclasses.replace(made(source="imported"), origin=origin),
        published(doubt="No."),
        made(source="projected", bench="later", basis="cycles at 8 MHz"),
        excluded=[Excluded("1", "kem", "The fan was on."), Excluded("2", "kem", "The fan was on.")],
    )
    assert "(speed.txt, liboqs) are as another tool reported them" in text
    assert "quoted from: Paper 2021, Table 2. There is a caveat on 1 of its 1 case." in text
    assert "calculated, not measured. Their basis is: cycles at 8 MHz." in text
    assert "2 captures (kem) were excluded: The fan was on." in text
    assert not any(word in text for word in ("SPEC", "95 %"))
