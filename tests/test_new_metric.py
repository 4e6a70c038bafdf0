"""A metric that only the registry names works everywhere."""

import json
from pathlib import Path

import pytest

import joulelab
from joulelab.cli.main import main
from support.frozen import copy_frozen
from support.tables import rows_of

ASKED = """
tables: {name: t, columns: energy-delay}
figures: [{name: f, show: energy-delay}, {name: s, show: energy-delay, sum: true}]
"""


def test_the_energy_delay_product(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(copy_frozen(tmp_path))
    with Path("configs/experiments/sample.yaml").open("a") as file:
        file.write(ASKED)
    assert main(["report", "sample"]) == 0
    rows = rows_of(Path("results/sample/summary.csv"))
    a, b, _ = (float(row["energy_per_op_j"]) * float(row["time_per_op_s"]) for row in rows)
    assert float(rows[0]["energy_delay_j_s"]) == pytest.approx(a)
    in_table = rows_of(Path("results/sample/tables/t.csv"))[0]["Energy-delay product (J·s)"]
    assert float(in_table) == pytest.approx(a, rel=0.01)
    for name in "fs":
        drawn = rows_of(Path(f"results/sample/figures/{name}.csv"))[0]
        assert float(drawn["value"]) == pytest.approx(a)

    capsys.readouterr()
    main(["compare", "sample@virtual", "sample@virtual-lpm01a", "--metric=energy-delay", "--json"])
    assert json.loads(capsys.readouterr().out)[0]["ratio"]["value"] == pytest.approx(
        b / a, rel=1e-3
    )
    value = joulelab.load("sample").value("ml-kem-512", "keygen", "energy-delay", bench="virtual")
    assert (value.n, value.s) == pytest.approx((a, float(rows[0]["energy_delay_j_s_u"])))
    assert value.unit == "J·s/op²"
