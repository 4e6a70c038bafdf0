"""Meters' replies and streams, under any chunking and any damage.

None of them has a checksum, so a digit that turns into another cannot be seen. All else must be.
"""

import math
import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from joulelab.clock import WallClock
from joulelab.configs.library import SHIPPED
from joulelab.configs.meter import MeterConfig
from joulelab.configs.parsing.document import Document
from joulelab.errors import MeterError
from joulelab.instruments.meters.lpm01a.stream import Decoder
from joulelab.instruments.meters.meter import Demand
from joulelab.instruments.meters.sigrok.output import Parser
from joulelab.instruments.meters.visa import connect
from joulelab.instruments.meters.wt310.driver import Wt310
from support.devices import serial_device
from support.properties import chunked, cuts, damaged, edits, examples

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CONFIG = Document(SHIPPED / "meters" / "wt310.yaml").read(MeterConfig)
READING = "3.3000E+00,16.000E-03,52.800E-03;1"


class Wt310Line:
    """A meter that keeps what it is told. `spoil` may change each of its replies."""

    name = "here"

    def __init__(self):
        self.settings, self.spoil = {}, lambda reply: reply
        self.fixed = {"*IDN?": "YOKOGAWA,WT310E,C3,F1.04", ":STAT:ERR?": '0,"No error"'}
        self.fixed |= {":INTEG:STAT?": "RES", "*CAL?": "0", ":STAT:EESR?": "0", ":STAT:COND?": "0"}

    def clear(self):
        pass

    def write(self, message):
        header, _, value = message.partition(" ")
        self.settings[f"{header}?"] = value

    def read(self, timeout_s, message):
        raise MeterError("no reply")

    def query(self, message, timeout_s):
        if message.startswith(":COMM:WAIT"):
            return self.spoil(READING)
        return self.spoil(";".join((self.settings | self.fixed)[m] for m in message.split(";")))


def wt310_reading(reply):
    """Volts, amperes and watts on 15 V and 20 mA; or None, if the window would be void."""
    line = Wt310Line()
    meter = Wt310(line, CONFIG, WallClock(), 1)
    meter.prepare(Demand(3.3, 0.016, 0.016), None)
    line.spoil = lambda sound: reply if sound == READING else sound
    try:
        columns = meter.read().columns
    except MeterError:
        return None
    values = [columns[name].item() for name in ("voltage_v", "current_a", "power_w")]
    return None if columns["overload"].item() else values


@examples(40)
@given(st.integers(0, 15000), st.integers(-20000, 20000), st.integers(-30000, 30000))
def test_a_wt310s_numbers_arrive_exactly(millivolts, microamperes, power):
    reply = f"{millivolts / 1000:.3f}E+00,{microamperes / 1000:.3f}E-03,{power / 100:.2f}E-03;1"
    wanted = [millivolts / 1e3, microamperes / 1e6, power / 1e5]
    assert wt310_reading(reply) == pytest.approx(wanted, rel=1e-12)


def test_a_wt310s_reading_that_loses_a_byte_is_void_unless_that_is_a_digit_of_a_mantissa():
    digits = {at for m in re.finditer(r"[\d.]+E", READING) for at in range(m.start(), m.end() - 1)}
    for at in range(len(READING)):
        assert wt310_reading(READING[:at]) is None
        if at not in digits or READING[at] == ".":
            assert wt310_reading(READING[:at] + READING[at + 1 :]) is None, at


@pytest.mark.parametrize(
    "change",
    ["52.800E-03>5_2.8E-03", "52.800E-03>9.91E+37", "52.800E-03>52.800E+03", "52.800E-03>INF",
     "3.3000E+00>3.3000E+02", ";1>;-1", ";1>;65537", ";1>;1.0E+30", ";1>,1", ";1>;0"],
)  # fmt: skip
def test_a_wt310s_absurd_reading_is_void(change):
    assert wt310_reading(READING.replace(*change.split(">"))) is None


def test_a_wt310s_blank_reading_stays_blank():
    assert all(map(math.isnan, wt310_reading("NAN,NAN,NAN;1")))


@examples(200)
@given(st.integers(0, 60), edits)
def test_damage_to_any_reply_of_a_wt310_is_a_meter_error_at_worst(victim, change):
    line, count = Wt310Line(), iter(range(10_000))
    line.spoil = lambda reply: (
        damaged(reply.encode(), change).decode("ascii", "replace").strip()
        if next(count) == victim
        else reply
    )
    try:
        meter = Wt310(line, CONFIG, WallClock(), 1)
        setup = meter.prepare(Demand(3.3, 0.016, 0.016), None)
        meter.start()
        columns = meter.read().columns
        meter.stop()
    except MeterError:
        return
    assert (setup.voltage_range_v, setup.current_range_a) == (15, 0.02)
    assert columns["overload"].item() or not abs(columns["power_w"].item()) > 0.6


def test_an_endless_reply_is_not_cut_to_a_number():
    with (
        serial_device(lambda line: b"1" * 4100) as port,
        connect(f"ASRL{port}::INSTR", library="@py", baud=9600, timeout_s=20) as connection,
        pytest.raises(MeterError, match="over 4096 bytes"),
    ):
        connection.query("*IDN?", 20)


def lpm01a_text(samples, start_ms=0):
    def stamp(ms):
        return b"TimeStamp: %03ds %03dms, buff 00%%\r\n" % divmod(ms % 1_000_000, 1000)

    lines = [b"event 01 ris\r\n" * (m % 5 == 0) + b"%04d-%02d\r\n" % (m, e) for m, e in samples]
    return stamp(start_ms) + b"".join(lines) + stamp(start_ms + 10 * len(samples))


def lpm01a_words(samples):
    def stamp(ms):
        return b"\xf0\xf3" + (0xFFF0 + ms).to_bytes(4) + b"\x00\xff\xff"

    words = b"".join((e << 12 | m).to_bytes(2) for m, e in samples)
    return stamp(0) + words + stamp(10 * len(samples))


def lpm01a_samples(data, places, binary):
    """At 100 Hz. None after an error, or if no stamp has vouched for the samples."""
    decoder = Decoder(100, binary=binary)
    try:
        blocks = [decoder.feed(piece) for piece in chunked(data, places)]
    except MeterError:
        return None
    pairs = [pair for block in blocks for pair in zip(*(c.tolist() for c in block), strict=True)]
    return pairs if decoder.timestamps == 2 else None


samples = st.lists(st.tuples(st.integers(0, 4095), st.integers(2, 14)), min_size=1, max_size=12)


@examples(60)
@given(samples, cuts, st.integers(0, 3_000_000))
@example([(1, 2)] * 3, [], 999_990)  # the seconds have three digits, and wrap
def test_an_lpm01as_samples_arrive_exactly_in_any_pieces(sent, places, start_ms):
    assert lpm01a_samples(lpm01a_text(sent, start_ms), places, False) == [
        (np.float32(m / 10**e), m % 5 == 0) for m, e in sent
    ]
    assert lpm01a_samples(lpm01a_words(sent), places, True) == [(m / 16**e, False) for m, e in sent]


@examples(250)
@given(samples, edits, cuts, st.booleans())
@example([(1, 2)], (0.19, 0, b"9" * 5000), [], False)
@example([(9999, 2)], (0.53, 3, b"+99"), [], False)
def test_damage_to_an_lpm01as_stream_never_shifts_its_samples(sent, change, places, binary):
    sound = (lpm01a_words if binary else lpm01a_text)(sent)
    data = damaged(sound, change)
    got = lpm01a_samples(data, places, binary)
    assert got == lpm01a_samples(data, (), binary)
    if got is not None and change[1] < 8:
        pairs = zip(got, lpm01a_samples(sound, (), binary), strict=False)
        assert len(got) >= len(sent)
        assert sum(a[0] != b[0] for a, b in pairs) <= 2


def test_a_sample_whose_first_digit_is_damaged_is_not_passed_over():
    with pytest.raises(MeterError, match="damaged sample"):
        Decoder(5000, binary=False).feed(b"6409-07\r\n\xb6409-07\r\n")


def sigrok_samples(data, places):
    parser = Parser({"P1": "A", "D0": None})
    try:
        blocks = list(filter(None, map(parser.feed, chunked(data, places))))
    except MeterError:
        return None
    return [[repr(x) for block in blocks for x in block[name].tolist()] for name in ("P1", "D0")]


rows = st.lists(st.tuples(st.integers(-9999, 9999), st.booleans()), min_size=1, max_size=12)


def sigrok_text(sent, at):
    lines = [f"P1: {tenths / 10} mA DC\n" for tenths, _ in sent]
    lines.insert(at, "D0:" + " ".join(str(int(bit)) for _, bit in sent) + "\n")
    return ("libsigrok 0.5.2\n" + "".join(lines)).encode()


@examples(50)
@given(rows, st.integers(0, 12), cuts)
def test_sigroks_channels_arrive_in_step_in_any_pieces(sent, at, places):
    amperes, bits = (list(map(float, c)) for c in sigrok_samples(sigrok_text(sent, at), places))
    assert amperes == pytest.approx([tenths / 1e4 for tenths, _ in sent], rel=1e-6)
    assert bits == [bit for _, bit in sent]


@examples(120)
@given(rows, edits, cuts)
@example([(1, True)], (0, 0, b"x" * 5000), [4500])
@example([(1, True)], (0, 0, b"P1: 1e99 A\nD0: 3.3 V\n"), [21])
def test_damage_to_sigroks_output_gives_one_outcome_in_any_pieces(sent, change, places):
    data = damaged(sigrok_text(sent, 0), change)
    assert sigrok_samples(data, places) == sigrok_samples(data, ())
