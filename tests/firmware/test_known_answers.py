"""One parameter set of each family gives its published known answer, on each kind of target."""

import platform

import pytest
from known_answers import self_test

from support import NOT_HERE
from support.toys import QUICK

ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason=f"{NOT_HERE} x86-64 code")


@pytest.mark.parametrize(
    ("bench", "workload", "implementation"),
    [
        ("virtual", "ml-kem-768", "clean"),
        ("virtual", "ml-dsa-44", "clean"),
        ("virtual", "falcon-512", "clean"),
        ("virtual", "sphincs-sha2-128f-simple", "clean"),
        ("virtual", "hqc-128", "clean"),
        ("virtual-m4-large", "mceliece348864f", "clean"),
        ("virtual-m3", "ml-kem-512", "clean"),
        ("virtual-esp8266", "ml-kem-512", "clean"),
        ("virtual-aarch64", "ml-kem-768", "aarch64"),
        pytest.param("host", "ml-kem-768", "avx2", marks=ON_X86),
    ],
)
def test_the_published_hash(lab, bench, workload, implementation):
    chosen = {"name": workload, "implementations": implementation}
    lab.experiment(benches=bench, workloads=chosen, **QUICK)
    plan = lab.build()
    answer, published = self_test(plan, plan.benches[0], plan.benches[0].images[0])
    assert answer == published
    assert len(published) == 64
