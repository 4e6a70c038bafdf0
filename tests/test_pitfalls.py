"""Mistakes that other labs have reported, where no test of one part would meet them."""

import html
import struct
import zipfile

import pytest

from joulelab.clock import WallClock
from joulelab.configs.bench import Bench
from joulelab.configs.library import SHIPPED
from joulelab.configs.meter import MeterConfig
from joulelab.configs.parsing.document import Document
from joulelab.errors import MeterError, TargetError
from joulelab.instruments.meters.lpm01a.driver import open_lpm01a
from joulelab.instruments.meters.lpm01a.stream import Decoder
from joulelab.instruments.meters.meter import Attachment
from joulelab.instruments.targets.link import open_link
from joulelab.processes import run_tool
from support.devices import serial_device
from support.frozen import captures, copy_frozen, manifest_of
from support.lab import stand_in
from support.traces import analyze, joulelab


def test_what_came_before_a_silence_stays_in_the_transcript():
    with (
        serial_device(lambda line: b"=====") as port,
        open_link(port, 115200, WallClock(), 5) as link,
    ):
        with pytest.raises(TargetError, match="did not answer"):
            link.ask("go", 1)
        said = [line.split(" ", 1)[1] for line in link.take_transcript()]
    assert said == ["> go", "< ===== [no end of line]"]


def test_the_report_says_what_made_its_numbers(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_frozen(tmp_path))
    experiment = tmp_path / "configs/experiments/sample.yaml"
    experiment.write_text(experiment.read_text() + "figures: []\n")
    assert joulelab("report", "sample")[0] == 0
    page = html.unescape((tmp_path / "results/sample/report.html").read_text("utf-8"))
    visit = manifest_of(captures(tmp_path)[1])
    facts = [visit["firmware"][key] for key in ("board", "compiler", "sha256", "scheme_source")]
    facts += [" ".join(visit["firmware"]["flags"]), f"firmware {visit['meter']['firmware']}"]
    assert [fact for fact in facts if fact not in page] == []


def test_a_meters_port_is_opened_exclusively():
    config = Document(SHIPPED / "meters" / "lpm01a.yaml").read(MeterConfig)
    with serial_device(lambda line: b"") as port:
        at = Attachment(port, WallClock(), Bench.model_validate({"board": "b"}))
        with (
            open_lpm01a(config, at),
            pytest.raises(MeterError, match="exclusively lock"),
            open_lpm01a(config, at),
        ):
            pass


@pytest.mark.parametrize("wraps", [False, True])
def test_a_stream_of_half_an_hour_keeps_its_values_and_its_count(wraps):
    """Whether a stamp's seconds take a fourth digit after 999, no document says."""
    decoder, count = Decoder(100, binary=False), 0
    for second in range(0, 1800, 10):
        stamp = b"TimeStamp: %03ds 000ms, buff 00%%\r\n" % (second % 1000 if wraps else second)
        amperes, _ = decoder.feed(stamp + b"1500-06\r\n" * 1000)
        assert (amperes.min(), amperes.max()) == pytest.approx((1.5e-3, 1.5e-3))
        count += len(amperes)
    assert count == 180_000


def session(path, rate, samples):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("version", "2")
        archive.writestr("metadata", f"[device 1]\nsamplerate={rate}\nanalog1=P")
        archive.writestr("analog-1-1-1", samples)
    return path


def test_time_does_not_drift_at_a_rate_whose_period_is_no_round_number(tmp_path):
    """After 1.5 million periods of 333.3... ns, a millisecond at 2 W is still in its place."""
    samples = struct.pack("<f", 1) * 1_500_000 + struct.pack("<f", 2) * 3000
    result = analyze(session(tmp_path / "a", "3 MHz", samples), "--power P:W --window 0.5:0.501")
    assert result["windows"][0]["energy_j"] == pytest.approx(0.002, rel=1e-9)


def test_a_trace_of_zeros_gives_no_energy(tmp_path):
    result = analyze(session(tmp_path / "a", "1 kHz", bytes(4000)), "--power P:W", status=1)
    assert result["check"]["signal"]["status"] == "fail"
    assert result["energy_per_op_j"]["value"] is None


def test_tools_do_not_inherit_a_decimal_comma(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    monkeypatch.setenv("PATH", stand_in(tmp_path, "tool", 'echo "$LC_ALL"'))
    assert run_tool(["tool"], purpose="answer", timeout_s=30) == "C\n"
