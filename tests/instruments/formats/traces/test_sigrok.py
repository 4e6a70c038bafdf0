import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from joulelab.instruments.formats.traces.detect import open_trace
from support.traces import recorded, refusal


def columns(trace, *names):
    channels = [next(c for c in trace.channels if c.name == name) for name in names]
    return [np.concatenate(parts) for parts in zip(*trace.read(channels), strict=True)]


def session(path, device, members, version="2"):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("version", version)
        archive.writestr("metadata", f"[global]\n[device 1]\n{device}\n")
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def floats(*values):
    return np.array(values, "<f4").tobytes()


@pytest.mark.parametrize(
    ("name", "rate_hz", "length", "means"),
    [
        ("100khz_clock_2logic_1analog", 12e6, 100_000, {"A0": 0.104803}),
        ("ad5258_read_rdac", 4e6, 113_516, {"Voltage": 1.620005}),
        ("channel-access-write-fail", 5e5, 6269, {"CH1": 0.075173, "CH2": 0.063435}),
        ("sainsmart_dds120_powerup_scl_analog", 8e6, 6_014_250, {"SCL analog": 1.701788}),
    ],
)
def test_real_sessions(name, rate_hz, length, means):
    trace = open_trace(recorded(f"sigrok/{name}.sr"))
    assert trace.rate_hz == rate_hz
    assert [c.name for c in trace.channels if c.in_base_units and c.unit is None] == list(means)
    for values, mean in zip(columns(trace, *means), means.values(), strict=True):
        assert (len(values), values.mean()) == (length, pytest.approx(mean, abs=5e-7))
    assert trace.flaws == []


def test_a_real_clock_is_the_same_on_a_logic_and_an_analog_channel():
    trace = open_trace(recorded("sigrok/100khz_clock_2logic_1analog.sr"))
    analog, *logic = columns(trace, "A0", *(c.name for c in trace.channels if c.logic))
    assert max(np.mean(bits == (analog > analog.mean())) for bits in logic) > 0.95


@pytest.mark.skipif(not shutil.which("sigrok-cli"), reason="needs sigrok-cli")
def test_the_demo_driver_against_sigrok_s_own_reading(tmp_path):
    path = tmp_path / "demo.sr"
    record = "sigrok-cli -d demo -C D1,D3,A2 --config samplerate=200k --samples 30000 -o"
    subprocess.run([*record.split(), path], check=True, timeout=60)
    played = subprocess.run(
        ["sigrok-cli", "-i", path, "-C", "D3", "-O", "bits:width=0"],
        capture_output=True, text=True, check=True, timeout=60,
    )  # fmt: skip
    rows = [line[3:] for line in played.stdout.splitlines() if line.startswith("D3:")]
    trace = open_trace(path)
    assert [c.name for c in trace.channels] == ["D1", "D3", "A2"]
    bits, analog = columns(trace, "D3", "A2")
    assert_array_equal(bits, [int(bit) for bit in "".join(rows).replace(" ", "")])
    assert (trace.rate_hz, len(analog), analog.min(), analog.max()) == (2e5, 30000, -10, 10)


def test_chunks_are_in_numeric_order_and_may_differ_between_channels(tmp_path):
    members = {f"analog-1-17-{n}": floats(n) for n in range(12, 0, -1)}
    members["logic-1-1"] = b"\x00\x02\xff\xfd" * 6
    device = "samplerate=1.5 kHz\nprobe10=mark\nunitsize=2\nanalog17=I 100%"
    trace = open_trace(session(tmp_path / "x", device, members))
    for _ in range(2):
        current, mark, again = columns(trace, "I 100%", "mark", "I 100%")
        assert current.tolist() == again.tolist() == list(range(1, 13))
        assert mark.tolist() == [1, 0] * 6
    assert trace.rate_hz == 1500


def test_version_1_and_no_rate(tmp_path):
    device = "capturefile = logic-1\nunitsize = 1\nsamplerate = 0 Hz\nprobe2 = RX"
    trace = open_trace(session(tmp_path / "x", device, {"logic-1": b"\1\2\3"}, "1"))
    assert (trace.rate_hz, columns(trace, "RX")[0].tolist()) == (None, [0, 1, 1])


def test_a_channel_that_ends_early(tmp_path):
    members = {"analog-1-1-1": floats(1, 2, 3, 4), "analog-1-2-1": floats(5, 6, 7)}
    trace = open_trace(session(tmp_path / "x", "analog1=I\nanalog2=V", members))
    assert [len(values) for values in columns(trace, "I", "V")] == [3, 3]
    assert "'V' ends 1 samples before 'I'" in trace.flaws[0]
    assert (len(columns(trace, "I")[0]), trace.flaws) == (4, [])


@pytest.mark.parametrize(
    ("device", "members", "cause"),
    [
        ("analog1=I", {}, "without samples"),
        ("analog1=I", {"analog-1-1-1": floats(1), "analog-1-1-3": floats(1)}, "chunk 2"),
        ("analog1=I\nsamplerate=fast", {"analog-1-1-1": floats(1)}, "samplerate"),
        ("probe1=D0\nunitsize=0", {"logic-1-1": b"1"}, "unitsize"),
        ("no key", {}, "metadata is damaged"),
        pytest.param("#" * 2_000_000, {}, "unpacks to over", id="bomb"),
    ],
)
def test_bad_sessions(tmp_path, device, members, cause):
    assert cause in refusal("analyze", session(tmp_path / "x", device, members))


def test_cut_off_and_corrupt_archives(tmp_path):
    noise = np.random.default_rng(1).random(5000).astype("<f4").tobytes()
    path = session(tmp_path / "x", "analog1=I\nsamplerate=1 kHz", {"analog-1-1-1": noise})
    whole = path.read_bytes()
    for data in (whole[:9000], whole[:9000] + bytes(9) + whole[9009:]):
        path.write_bytes(data)
        assert "cut off or damaged" in refusal("analyze", path, "--power", "I:W")
