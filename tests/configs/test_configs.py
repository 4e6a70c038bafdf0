import codecs

import pytest

from joulelab.configs.library import SHIPPED, Library
from joulelab.errors import InputError
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.workspace import Workspace


def keys(plan):
    return [case.key for image in plan.images.values() for case in image.cases]


@pytest.mark.parametrize("bench", sorted(path.stem for path in (SHIPPED / "benches").iterdir()))
def test_quickstart_plans_on_every_shipped_bench(tmp_path, bench):
    plan = load_plan(Workspace(tmp_path), "quickstart", bench)
    assert plan.name == f"quickstart@{bench}"
    assert len(set(keys(plan))) == 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "workloads: [ml-kem-512]\nrepets: 3",
            "line 2: repets: unknown key; did you mean 'repeats'",
        ),
        ("workloads:\n - name: ml-kem-512\n   operation: x", "line 3: .* mean 'operations'"),
        ("workloads:\n - ml-kem-512\n - ml-kem-786", "line 3: .* did you mean 'ml-kem-768'"),
        ("workloads: [{name: ml-dsa-44, operations: encaps}]", "ML-DSA-44 has no 'encaps'"),
        ("workloads: [ml-kem-512, ml-kem-512]", "listed twice"),
        ("workloads: []", "line 1: workloads: needs at least one"),
        ("repeats: 3", "workloads: needs at least one"),
        ("workloads: ml-kem-512\nwindow: 3", "line 2: window: '3' has no unit"),
        ("workloads: ml-kem-512\nwindow: -3 s", "must be more than zero"),
        ("workloads: ml-kem-512\nwindow: 200 ms", "too short for the meter"),
        ("workloads: ml-kem-512\nrepeats: 0", "line 2: repeats: .* 1, not '0'"),
        ("workloads: ml-kem-512\nrepeats: many", "valid integer, not 'many'"),
        ("workloads: ml-kem-512\nidle: off", "'sleep' or 'spin', not 'off'"),
        ("workloads: ml-kem-512\nflags: -fplugin=x.so", "not a code-generation flag"),
        ("workloads: ml-kem-512\nseed: 1\nseed: 2", "line 3: seed: given twice"),
        ("workloads:\n\t- ml-kem-512", "line 2: .* spaces, not tabs"),
        ("", "expected lines of the form"),
        ("a: &a [*a]", "nested more than"),
        ("a: " + "[" * 5000, "nested more than"),
        ("workloads: !!python/object/apply:os.getpid []", "needs at least one"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_experiment_is_explained(lab, text, message):
    lab.write("experiments", "small", text)
    with pytest.raises(InputError, match=f"small.yaml.*{message}"):
        lab.plan()


@pytest.mark.parametrize(
    ("config", "changes", "message"),
    [
        ("bench", {"board": "stm32f4"}, "did you mean 'stm32f4discovery'"),
        ("bench", {"clock": "25 MHz"}, "runs at 24 MHz, .* not at 25 MHz"),
        ("bench", {"simulation": None}, "port: a real bench needs this key"),
        ("bench", {"port": "/dev/null"}, "port: a bench with `simulation` has no devices"),
        (
            "bench",
            {"simulation": None, "port": "p", "resource": "ASRL1", "meter_baud": 9600},
            "9600 baud is too slow",
        ),
        ("bench", {"probe": "1; exec x"}, "not a serial number"),
        ("meter", {"current_range": "25 mA"}, "a WT310 has no 25 mA; choose from 5 mA, 10 mA"),
        ("meter", {"update_interval": "200 ms"}, "has no 200 ms"),
        ("meter", {"accuracy": {"reading": "-1 %", "range": "1 %"}}, "must be zero or more"),
    ],
)
def test_a_wrong_bench_or_meter_is_explained(lab, config, changes, message):
    getattr(lab, config)(**changes)
    with pytest.raises(InputError, match=f"{config}.yaml.*{message}"):
        lab.plan()


def test_aliases_cannot_blow_up(lab):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    lab.write("experiments", "small", "\n".join(["k0: &k0 x", *levels]))
    with pytest.raises(InputError, match="more than 100000 values"):
        lab.plan()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_a_config_reads_the_same_however_it_was_saved(lab, save):
    text = "title: Énergie\nworkloads:\n  - ml-kem-512\nwarm_up: 500 µs\n"
    path = lab.write("experiments", "small", text)
    clean = lab.plan().experiment
    path.write_bytes(save(text))
    assert lab.plan().experiment == clean
    assert (clean.title, clean.warm_up) == ("Énergie", 0.0005)


def test_a_serial_number_stays_as_written(lab):
    path = lab.meter()
    path.write_text(path.read_text() + "serial: 0123\n")
    assert lab.plan().benches[0].setup.meter.serial == "0123"


def test_the_workspace_comes_before_the_package(lab):
    own = lab.experiment("quickstart")
    assert Library(lab.root).open("experiments", "quickstart").path == own


def test_only_what_changes_readings_changes_a_key(lab):
    before = keys(lab.plan())
    lab.experiment(repeats=9, title="Other", profile="mlperf-tiny", window="1000 ms")
    lab.meter(accuracy={"reading": "1 %", "range": "1 %"})
    lab.bench(timeout="5 s")
    assert keys(lab.plan()) == before
    for change in ({"window": "2 s"}, {"flags": "-Os"}, {"seed": 2}, {"idle": "spin"}):
        lab.experiment(**change)
        assert not set(keys(lab.plan())) & set(before)
