"""Schemes and functions of our own, in the forms that users bring."""

import shutil

from joulelab.pipelines.results.analyse import analyse
from support import ROOT

TOYS = ROOT / "tests/firmware/toy"
QUICK = {"repeats": 1, "window": "500 ms", "warm_up": "0 s"}


def toy_tree(tree):
    """In pqm4's form: toy-16 has the files, and toy-32 links to all but its parameters."""
    real, linked = tree / "crypto_kem/toy-16/m4f", tree / "crypto_kem/toy-32/m4f"
    shutil.copytree(TOYS / "kem", real)
    linked.mkdir(parents=True)
    for path in real.iterdir():
        (linked / path.name).symlink_to(f"../../toy-16/m4f/{path.name}")
    for folder, size in ((real, 16), (linked, 32)):
        (folder / "params.h").write_text(f"#define TOY_BYTES {size}\n")
    shutil.copytree(TOYS / "sign", tree / "mupq/crypto_sign/toy/ref")
    return tree


def function(lab, name, body, before=""):
    """A lone C file with the one operation `run`. Gives its name for an experiment."""
    (lab.root / "configs/experiments" / f"{name}.c").write_text(
        f'#include <stdlib.h>\n#include "jl_workload.h"\n{before}\n'
        f"static int run(uint32_t i) {{\n{body}\nreturn 0;\n}}\n"
        'const struct jl_operation jl_operations[] = {{"run", NULL, run, NULL}, {NULL}};\n'
    )
    return f"{name}.c"


def measured(lab, workloads, **changes):
    """All results, in the experiment's order."""
    lab.experiment(workloads=workloads, **{**QUICK, **changes})
    lab.measure()
    return analyse(lab.plan())
