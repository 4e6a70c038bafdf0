import pytest

from joulelab.errors import InputError
from joulelab.instruments.formats.benchmarks.detect import format_of, read_benchmarks
from support.prebuilt import HASHING, SIGN, SPEED, STACK, START, iteration, transcript
from support.traces import recorded


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "results"
        path.write_bytes(text.encode(encoding))
        return read_benchmarks(path, format_of(path))

    return read


def shared(name):
    path = recorded(f"benchmarks/{name}")
    return read_benchmarks(path, format_of(path))


def means(found):
    return [entry.cycles.get("per_op") for entry in found.entries]


def test_published_figures():
    table = shared("pqm4.csv")
    own = [e for e in table.entries if (e.scheme, e.implementation) == ("ml-kem-768", "m4fspeed")]
    assert [(e.operation, e.cycles["per_op"], e.stack_bytes) for e in own] == [
        ("keygen", 642096, 5396),
        ("encaps", 658754, 6468),
        ("decaps", 707827, 6452),
    ]
    assert (own[0].hash_share, own[0].code_bytes, own[0].runs) == (0.745, 16016, 10)
    assert means(shared("pqm3-speed-serial.txt")) == [1087702, 1281392, 1228259]
    times_s = [entry.time_s for entry in shared("liboqs-kem.log").entries]
    assert times_s == pytest.approx([9.880e-6, 10.197e-6, 9.882e-6])
    signing = shared("liboqs-sig.log").entries[1]
    assert (signing.operation, signing.cycles, signing.sizes) == (
        "sign",
        {"per_op": 242551},
        {"public_key": 1952, "secret_key": 4032, "signature": 3309},
    )
    medians = [entry.cycles for entry in shared("supercop.data").entries]
    assert medians == [{"median": 44612}, {"median": 60244}, {"median": 57184}]


@pytest.mark.parametrize("name", ["csv/lpm01a.csv", "csv/tektronix.csv", "ptdaemon/wt310.txt"])
def test_a_trace_is_none_of_them(name):
    assert format_of(recorded(name)) is None


def test_serial_programs_each_give_their_own_part(read):
    speed, stack, hashing = (read(text).entries[0] for text in (SPEED, STACK, HASHING))
    assert speed.cycles == {
        "per_op": 130,
        "min": 100,
        "q1": 105,
        "median": 110,
        "q3": 145,
        "max": 180,
    }
    assert (speed.runs, stack.stack_bytes, stack.cycles) == (3, 5000, {})
    assert (hashing.hash_share, hashing.cycles) == (0.5, {})


@pytest.mark.parametrize(
    "text",
    [
        SPEED.replace("\n", "\r\n"),
        SPEED.replace("\n", "\r"),
        "\xfe\0" + SPEED.rstrip(),
        SPEED.replace(":\n", ": "),
        "".join(f"[2025-01-02 10:11:12.131] \x1b[0m{line}\n" for line in SPEED.splitlines()),
        "".join(f"10:11:12.131 -> {line}\n" for line in SPEED.splitlines()),
        SPEED.replace(START, "").replace("+\n", "").replace("#\n", ""),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_serial_output_as_terminals_save_it(read, text, encoding):
    found = read(text, encoding)
    assert (means(found), found.flaws) == ([130, 210, 300], [])


@pytest.mark.parametrize("operations", [("keypair", "encaps", "decaps"), SIGN])
def test_wherever_serial_output_is_cut_only_whole_iterations_count(read, operations):
    text = transcript(
        iteration((111, 222, 333), operations), iteration((333, 444, 555), operations)
    )
    seen = set()
    for end in range(text.index(":") + 1, text.index("#")):
        try:
            found = read(text[:end])
        except InputError as error:
            assert "no whole result" in str(error)
        else:
            assert found.flaws
            seen.add(tuple(means(found)))
    assert seen == {(111, 222, 333), (222, 333, 444)}


def test_runs_are_not_pooled_as_they_may_be_of_two_schemes(read):
    found = read(SPEED + transcript(iteration((7, 8, 9))))
    assert means(found) == [7, 8, 9]
    assert "the one before it was left out" in found.flaws[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SPEED.replace("OK KEYS", "ERROR KEYS", 1), "line 8: the device said 'ERROR KEYS'"),
        (SPEED.replace("#", "HardFault_Handler"), "HardFault_Handler"),
        (SPEED.replace("110", "1?0"), "'1\\?0', which is no whole number"),
        (SPEED.replace("110", "0"), "counter did not work"),
        (SPEED.replace("110", str(2**64 - 5)), "counter did not work"),
        (SPEED + transcript(iteration((1, 2, 3), SIGN)), "a KEM and a signature"),
        (HASHING.replace("500", "5000"), "more hash cycles than cycles"),
    ],
)
def test_serial_output_that_is_no_result(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


TABLE = """Speed Evaluation,,,,
Scheme,Implementation,Sign [cycles] (mean),Sign [cycles] (min),Sign [cycles] (max)
toy (7 executions),m4f,2500000,1200000,31000000
Hashing Evaluation,,,,
Scheme,Implementation,Sign [%],,
toy,m4f,62.5,,
"""


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", ";").replace("62.5", "62,5").replace("2500000", "2.500.000"),
        TABLE.replace(",", "\t").replace("62.5", "62.5%").replace("2500000", "2 500 000"),
        TABLE.replace("2500000", '"2,500,000"').replace("1200000", "1200000.0").rstrip(),
        TABLE.replace(" [", "\xa0[").replace("toy,m4f", "Toy,M4F"),
        "".join(",".join(line.split(",")[::-1]) + "\n" for line in TABLE.splitlines()),
        "".join(f",{line}\n\n" for line in TABLE.splitlines()),
    ],
)
def test_the_table_as_spreadsheets_save_it(read, text):
    (entry,) = read(text).entries
    assert entry.cycles == {"per_op": 2500000, "min": 1200000, "max": 31000000}
    assert (entry.scheme, entry.runs, entry.hash_share) == ("toy", 7, 0.625)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("2500000", "2.5E+06"), "line 3: a spreadsheet has rounded"),
        (TABLE.replace("2500000", "25"), "line 3: .* cannot be the min, mean and max"),
        (TABLE.replace("2500000", "2,500,000"), "line 3"),
        (TABLE.replace("62.5", "62,5"), "line 6"),
        (TABLE.replace("62.5", "625"), "no percentage"),
        (TABLE + "toy,m4f,10,,\n", "twice"),
        (TABLE[: TABLE.index("0\nHash")], "may be cut off"),
    ],
)
def test_a_damaged_table(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_column_that_is_not_read_is_named(read):
    assert (
        "'sing [cycles] (min)'"
        in read(TABLE.replace("Sign [cycles] (min", "Sing [cycles] (min")).flaws[0]
    )


def liboqs(platform, column, *rows):
    head = f"Operation | Iterations | Total time (s) | Time (us): mean | pop. stdev | {column}: mean | pop. stdev"  # noqa: E501
    lines = [
        f"{name} | {n} | {n * us / 1e6:.3f} | {us} | 1.5 | {count} | 9"
        for name, n, us, count in rows
    ]
    return "\n".join(
        [f"Target platform:  {platform}", head, "Toy-1 | | | | | |", *lines, "Ended at noon\n"]
    )


@pytest.mark.parametrize(
    ("platform", "column", "count", "cycles"),
    [
        ("aarch64-Linux", "High-prec time (ns)", 49_900, None),
        ("aarch64-Linux", "CPU cycles", 49_900, None),
        ("aarch64-Linux", "CPU cycles", 90_000, 90_000),
        ("AMD64-Windows", "CPU cycles", 500, None),
        ("x86_64-Linux", "CPU cycles", 50_000, 50_000),
    ],
)
def test_liboqs_last_column_is_not_always_cycles(read, platform, column, count, cycles):
    (entry,) = read(liboqs(platform, column, ("keypair", 60_000, 50.0, count))).entries
    assert (entry.operation, entry.time_s, entry.cycles.get("per_op")) == ("keygen", 50e-6, cycles)


def test_liboqs_counter_wraps_in_slow_operations(read):
    rows = (
        ("keypair", 3, 1e6, 3 * 10**9),
        ("sign", 2, 2e6, 6 * 10**9 % 2**32),
        ("verify", 9, 1e3, 3e6),
    )
    assert means(read(liboqs("x86_64", "CPU cycles", *rows))) == [3e9, None, 3e6]


def test_liboqs_cut_off_or_failed(read):
    text = liboqs("x86_64", "CPU cycles", ("keygen", 9, 1e3, 3000000), ("encaps", 9, 1e3, 4000000))
    found = read(text[: text.index("4000000") + 3])
    assert (means(found), len(found.flaws)) == ([3e6], 2)
    with pytest.raises(InputError, match="ERROR: no memory"):
        read(text.replace("Ended", "ERROR: no memory\nEnded"))
    with pytest.raises(InputError, match=r"line 4: 9 iterations of 100\.0 us"):
        read(text.replace("1000.0", "100.0"))


def supercop(*lines, primitive="crypto_sign toy/constbranchindex"):
    return "".join(f"20240107 box amd64 20240201 {primitive} {line}\n" for line in lines)


def measured(implementation, *lines, **where):
    first = f"implementation crypto_sign/toy/{implementation} -", "compiler gcc_-O2_-DA_B 12.2"
    return supercop(*first, "keypair_cycles - 5 5 5 5", *lines, **where)


@pytest.mark.parametrize("lines", [("20 10 20 90", "30 30 30 60"), ("30 -20-10+60", "35 -5-5+25")])
def test_supercop_counts_in_both_forms(read, lines):
    found = read(measured("ref", *(f"cycles 59 {each}" for each in lines), "open_cycles 59 7 7 7"))
    signing = found.entries[1]
    assert (signing.operation, signing.payload_bytes, signing.runs) == ("sign", 59, 6)
    assert (signing.cycles["median"], signing.cycles["per_op"], found.flaws) == (30, 40, [])


def test_supercop_keeps_implementations_and_lengths_apart(read):
    found = read(
        supercop("try a/b ok 999 9 9 crypto_sign/toy/slow clang_-O1")
        + measured("ref", "cycles 0 11", "cycles 59 12", "bytes 59 70", "open_cycles 0 13")
        + measured("x86/avx2", "cycles 0 4", primitive="crypto_sign toy/timingleaks")
        + supercop("cycles 64 900", primitive="crypto_hash sha256")
    )
    assert [
        (e.implementation, e.operation, e.payload_bytes, e.cycles["median"]) for e in found.entries
    ] == [
        ("ref", "keygen", None, 5),
        ("ref", "sign", 0, 11),
        ("ref", "sign", 59, 12),
        ("ref", "verify", 0, 13),
        ("x86/avx2+timingleaks", "keygen", None, 5),
        ("x86/avx2+timingleaks", "sign", 0, 4),
    ]
    assert (found.entries[0].flags, found.entries[0].target) == (
        ("gcc", "-O2", "-DA_B"),
        "box-amd64",
    )
    assert "no cycles of verify" in found.flaws[0]
    assert "crypto_hash" in found.notes[0]


def test_supercop_cut_off_or_failed(read):
    found = read(measured("ref", "cycles 0 1234").rstrip("4\n"))
    assert ([entry.operation for entry in found.entries], len(found.flaws)) == (["keygen"], 2)
    with pytest.raises(InputError, match="failed SUPERCOP's checksum"):
        read(supercop("try a fails 9 9 9 crypto_sign/toy/ref gcc_-O2_-DA_B") + measured("ref"))


def test_pqm4s_markdown_keeps_its_cycles(tmp_path):
    path = tmp_path / "benchmarks.md"
    path.write_text(
        "| scheme | implementation | sign [cycles] | verify [cycles] |\n| --- | --- | --- | --- |\n"
        "| toy (9 executions) | ref | AVG: 2,500 <br /> MIN: 1,000 <br /> MAX: 9,000 | "
        "AVG: 70 <br /> MIN: 70 <br /> MAX: 71 |\n"
    )
    sign, verify = read_benchmarks(path, format_of(path)).entries
    assert (sign.cycles, sign.runs) == ({"per_op": 2500, "min": 1000, "max": 9000}, 9)
    assert verify.cycles["per_op"] == 70


def test_a_count_that_its_time_cannot_hold_is_named():
    found = read_benchmarks(recorded("cases/liboqs-wrapped.log"), "liboqs")
    assert [entry.cycles.get("per_op") for entry in found.entries] == [45000, None, 75000]
    assert "impossible for 40 µs" in found.notes[0]
