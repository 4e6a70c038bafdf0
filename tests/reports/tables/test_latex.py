"""With the real pdfLaTeX."""

import math
import re
import unicodedata
from pathlib import Path

import pytest

from joulelab.analysis.uncertainty.propagation import Quantity
from joulelab.reports.tables import tex
from support.tables import ODD, document, failed, made, pdflatex, published, rows_of, write

PAPER = Path(__file__).parents[3] / "docs/paper/paper.tex"


def squeezed(text):
    """pdftotext guesses at spaces, and gives ligatures and accents in several ways."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_the_example_paper_has_the_numbers_of_the_summary(lab):
    lab.experiment(workloads=["ml-kem-768"])
    tables = lab.root / "results/quickstart/tables"
    write(tables, list(lab.measure().values()), experiment="quickstart")
    paper = pdflatex(lab.root, PAPER.read_text(), runs=2)
    assert (paper.status, paper.errors) == (0, [])
    assert not re.search("Overfull|undefined", paper.log)
    text = squeezed(paper.text.replace("- ", ""))
    leads = ("keypaircosts", "anencapsulation", "adecapsulation")
    for lead, row in zip(leads, rows_of(tables / "summary.csv"), strict=True):
        value_mj = 1000 * float(row["energy_per_op_j"])
        error_mj = 1000 * float(row["energy_per_op_j_high95"]) - value_mj
        decimals = 1 - math.floor(math.log10(error_mj))
        energy = f"{value_mj:.{decimals}f}±{error_mj:.{decimals}f}"
        assert f"{lead}{energy}mJ(simulated)" in text
        assert f"{row['operation']}{energy}" in text
        assert (
            f"{row['operation']}{row['stack_bytes']}{row['heap_bytes']}{row['flash_bytes']}" in text
        )
    assert "ML-KEM-768118424001088" in text  # FIPS 203, Table 3
    assert text.count("SIMULATED,notmeasured") == 3


@pytest.fixture(scope="module")
def quoted(tmp_path_factory):
    """One run for many quotations, each in a paragraph with its number."""
    folder = tmp_path_factory.mktemp("macros")
    sized = [made("aes", payload_bytes=size, energy=size / 1e6) for size in (16, 64)]
    first = [
        made(cycles={"per_op": 1234567.0}, cycle_kind="instructions"),
        published(energy=Quantity(0.077, spec=0.002), doubt="Too big."),
        made(bench="later", source="projected", energy=Quantity(0.01, None, 0.001, 0.009, 0.014)),
        made("two"),
        made("two", bench="pi 4", source="simulated", energy=0.005),
        made("both"),
        made("a_b é%", work_bits=8),
        failed("big"),
        published("big"),
        *sized,
    ]
    write(folder / "a", first, experiment="a")
    write(folder / "b", [made("both", energy=0.002), made("own", energy=2e-6)], experiment="b")
    body = "\n\n".join(f"({index}) {source}." for index, source in enumerate([*GOOD, *BAD]))
    return pdflatex(folder, document(body, r"\input{a/macros}\input{b/macros}\input{a/macros}"))


GOOD = {
    r"\result{kem}{encaps}{energy}": "1.234 ± 0.025 mJ",
    r"\result{kem}{encaps}{cycles}": "1 234 567 instructions",
    r"\resultvalue{kem}{encaps}{energy}": "1.234 mJ",
    r"$\resultnumber{kem}{encaps}{energy}$": "0.001234",
    r"\resultinto\e{kem}{encaps}{energy}\fpeval{1000*\e}": "1.234",
    r"\result[published]{kem}{encaps}{energy}": "77 ± 2 mJ (published)",
    r"\result[source=projected]{kem}{encaps}{energy}": "10.0 (9.0 to 14.0) mJ (projected)",
    r"\result[bench=pi 4]{two}{encaps}{energy}": "5.00 ± 0.10 mJ (simulated)",
    r"{\renewcommand\resultmark[2]{#2!}\resultvalue[pi 4]{two}{encaps}{energy}}": "5.00 mJ!",
    r"\resultvalue[payload=64 B, lab]{aes}{encaps}{energy}": "64.0 µJ",
    r"\resultvalue[experiment=b]{both}{encaps}{energy}": "2.000 mJ",
    r"\def\w{own}\resultvalue{\w}{encaps}{energy}": "2.000 µJ",
    r"\resultvalue{a_be-}{encaps}{energy}": "1.234 mJ/bit",
}
BAD = {
    r"\result{kim}{encaps}{energy}": "unknown workload. Choose from kem, two, both,",
    r"\result{kem}{sign}{energy}": "unknown operation. Choose from encaps",
    r"\result{kem}{encaps}{enrgy}": "no such quantity. Choose from cycles, energy",
    r"\result{big}{encaps}{energy}": "has no number (failed)",
    r"\result{two}{encaps}{energy}": "[source=measured,bench=lab] [source=simulated,bench=pi4]",
    r"\result{aes}{encaps}{energy}": "write one of [payload=16B] [payload=64B]",
    r"\result{both}{encaps}{energy}": "write one of [experiment=a,payload=none] [experiment=b]",
    r"\result[mars]{aes}{encaps}{energy}": "no case matches",
}


@pytest.mark.parametrize("source", GOOD)
def test_a_quotation(quoted, source):
    assert squeezed(f"({list(GOOD).index(source)}) {GOOD[source]}.") in squeezed(quoted.text)


@pytest.mark.parametrize("source", BAD)
def test_a_bad_key_is_an_error_that_says_what_to_write(quoted, source):
    assert quoted.status != 0
    assert len(quoted.errors) == len(BAD)
    index = list(BAD).index(source)
    assert source in quoted.errors[index]
    assert BAD[source] in quoted.errors[index]
    assert f"({len(GOOD) + index})??." in squeezed(quoted.text)


def test_quoting_a_doubted_value_warns(quoted):
    assert r"\result[published]{kem}{encaps}{energy} has a caveat" in quoted.log


def test_names_stay_text(tmp_path):
    name = f"{ODD} Ж中 éüñ"
    results = [
        made(title=name, implementation="[x]"),
        failed("b", reason=name, implementation="*"),
        made("c", title="λ ą ð 😀 `q' \u202e\x07", bench=name),
    ]
    write(tmp_path, results, {"name": "t", "title": name, "columns": "energy"})
    paper = pdflatex(tmp_path, document(r"\input{methods}\input{t}"))
    assert (paper.status, paper.errors) == (0, [])
    assert squeezed(paper.text).count(squeezed(name)) == 6  # two in the methods, four in the table


def test_every_letter_and_sign_compiles_with_no_package(tmp_path):
    text = tex.escaped(" ".join(map(chr, [*range(33, 0x400), *range(0x2000, 0x2300)])) + " Gyűrű")
    source = rf"\documentclass{{article}}\begin{{document}}{text}\end{{document}}"
    paper = pdflatex(tmp_path, tex.tex_file(source))
    assert (paper.status, paper.errors, "Missing character" in paper.log) == (0, [], False)
    assert text.endswith(r"Gy{\H{u}}r{\H{u}}")


@pytest.mark.parametrize("page", [r"\usepackage[margin=2cm]{geometry}\twocolumn", ""])
def test_a_long_and_wide_table_loses_nothing_and_stays_on_its_pages(tmp_path, page):
    results = [
        made(f"scheme-{i}", f"op{j}", energy=Quantity(1001 + 10 * i + j), stack_bytes=i + 20_000)
        for i in range(70)
        for j in range(9)
    ]
    spec = {"name": "t", "columns": ["energy", "stack"], "across": "operation"}
    write(tmp_path, [*results, made("other", "op0", source="simulated")], spec)
    packages = r"\usepackage{array,booktabs,graphicx,siunitx}"
    paper = pdflatex(tmp_path, document(r"\input{t}", packages + page))
    assert (paper.status, paper.errors) == (0, [])
    assert not re.search("Overfull|too large", paper.log)
    assert "continued" in paper.text
    assert "simulated, not measured" in paper.text
    numbers = set(paper.text.split())
    assert all(f"{r.metrics['energy_per_op_j'].value / 1000:.3f}" in numbers for r in results)


PAGES = {
    "lncs": r"\usepackage[textwidth=122mm,textheight=193mm]{geometry}"
    r"\let\footnotesize\small\renewcommand\rmdefault{cmr}",
    "two columns": r"\usepackage[textwidth=178mm,textheight=235mm]{geometry}\twocolumn",
}


@pytest.mark.parametrize("page", PAGES)
def test_a_narrow_table_with_long_notes_stays_on_its_pages(tmp_path, page):
    why = "The workload needs more RAM than the 61984 bytes of stack that its data leave. " * 5
    results = [made(f"scheme-{i}", f"op{j}") for i in range(30) for j in range(3)]
    results[::7] = [failed(f"scheme-{i}", "op3", reason=f"{i}: {why}") for i in range(13)]
    write(tmp_path, results, {"name": "t", "columns": "energy"})
    paper = pdflatex(tmp_path, document(r"\input{t}", r"\input{macros}" + PAGES[page]))
    assert (paper.status, paper.errors) == (0, [])
    assert not re.search("Overfull|too large", paper.log)


def test_a_paper_with_times_only_for_its_text_gets_no_other_digits_and_no_bitmap_font(tmp_path):
    """As IEEEtran sets it."""
    results = [made(energy=2e-6), failed("b", reason="It crashed in `selftest`.")]
    write(tmp_path, results, {"name": "t", "columns": "energy"})
    source = (
        r"\documentclass{article}\renewcommand\rmdefault{ptm}\input{macros}"
        r"\begin{document}\result{kem}{encaps}{energy}\input{t}\end{document}"
    )
    paper = pdflatex(tmp_path, source)
    assert (paper.status, paper.errors) == (0, [])
    assert squeezed(paper.text).count(squeezed("µJ")) == 2
    assert "`selftest`" in squeezed(paper.text)
    assert not re.findall(r"cmr\d+\.pfb|sfrm\d+\.pfb|\d+pk>", paper.log)
