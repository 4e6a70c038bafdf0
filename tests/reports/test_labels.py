from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.reports.labels import scheme_labels
from support.tables import made, write


def test_a_workload_without_implementations_has_none_in_its_label():
    results = [made("aes", implementation="default"), made("kem", implementation="m4f")]
    assert scheme_labels(results) == ["AES", "KEM, m4f"]


def test_the_overview_explains_bars_only_if_it_has_some(tmp_path):
    for name, result in (("with", made()), ("without", made(energy=Quantity(1.0)))):
        write(tmp_path / name, [result])
        assert ("95 % interval" in (tmp_path / name / "results.md").read_text()) == (name == "with")
