"""Configs and calibration tables as editors and spreadsheets save them."""

import pytest

from joulelab.configs.calibration import Certificate
from joulelab.configs.parsing.document import Document
from joulelab.errors import InputError
from joulelab.pipelines.calibrate.certificates import read_pairs
from joulelab.units import parse_quantity

RECORD = """\
serial: 0123
date: 2026-03-02
due: 2027-03-02
laboratory: Müller
source: measured
ranges:
  current_range: 20 mA
  points:
    - [2 mA, 2.004 mA, 1 µA]
    - [10 mA, 10.009 mA, 2 µA]
"""
PAIRS = "reference (mA),reading (mA),uncertainty (µA)\n2.0,2.004,1\n10.0,10.009,2\n"


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "saved"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        *(RECORD.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        RECORD.replace("\n", "\r\n"),
        RECORD.replace("\n", "\r"),
        RECORD.replace(" ", "\xa0"),
        RECORD.replace(": ", ":\t").replace("\n", "\t# note\n\t\n"),
        RECORD.replace("0123", "\u201c0123\u201d"),
        RECORD.replace("ranges", "Ranges").replace("points", "POINTS").replace("meas", "Meas"),
        RECORD.replace("20 mA", "0,02 A"),
        f"```yaml\n{RECORD}```\n",
    ],
    ids=lambda _: "",
)
def test_a_saved_config_is_the_clean_one(save, content):
    record = Document(save(content)).read(Certificate)
    assert (record.serial, record.ranges[0].points[1].reading.value) == ("0123", 0.010009)
    assert record == Document(save(RECORD)).read(Certificate)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (RECORD.replace("  current", "\tcurrent"), "line 7.*not tabs"),
        (RECORD + "Serial: 4\n", "line 11: Serial"),
        (RECORD.replace("source", "Sorce"), "line 5.*did you mean 'source'"),
        (RECORD.replace("measured", "Guessed"), "line 5.*not 'Guessed'"),
        (RECORD.replace("2026-03-02", "02/03/2026"), "line 2.*2026-03-31"),
    ],
    ids=lambda _: "",
)
def test_a_bad_config_gives_its_line(save, content, cause):
    with pytest.raises(InputError, match=cause):
        Document(save(content)).read(Certificate)


@pytest.mark.parametrize(("text", "unit"), [("20 MA", "A"), ("100 MS", "s"), ("1 mhz", "Hz")])
def test_milli_and_mega_are_not_guessed(text, unit):
    with pytest.raises(ValueError, match="milli or mega"):
        parse_quantity(text, unit)


@pytest.mark.parametrize(
    "content",
    [
        PAIRS,
        PAIRS.replace(",", ";").replace(".", ",").encode("cp1252"),
        PAIRS.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "Calibration,,\n,,\nREF,DUT,U (k=2)\nmA,mA,uA\n" + PAIRS.partition("\n")[2] + ",,\n",
        "Nominal (mA),Applied (mA),Meter range (mA),Meter (A),U (uA)\n"
        "2.1,2,20,0.002004,1\n10.1,10,20,0.010009,2",
    ],
    ids=lambda _: "",
)
def test_a_saved_table_gives_its_points(save, content):
    assert read_pairs(save(content), None) == [
        {"reference": "2 mA", "reading": "2.004 mA", "uncertainty": "1 µA"},
        {"reference": "10 mA", "reading": "10.009 mA", "uncertainty": "2 µA"},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PAIRS.replace("2.0,", ","), "gap in point 1"),
        (PAIRS.replace("2.0,", "#REF!,"), "gap in point 1"),
        (PAIRS + "20.0,20", "cut off"),
        (PAIRS.replace("uncertainty", "standard uncertainty"), "k = 2"),
        (PAIRS.replace("reference", "standard deviation"), "reference"),
        (PAIRS.replace("reading (mA)", "reading"), r"reading \(mA\)"),
    ],
    ids=lambda _: "",
)
def test_a_doubtful_table_is_refused(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(save(content), None)
