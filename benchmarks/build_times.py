"""How long an image takes to build, once its source has been fetched. The goal is 5 s warm.

python benchmarks/build_times.py
"""

import shutil
import tempfile
import time
from pathlib import Path

from joulelab.firmware.sources import fetch
from joulelab.pipelines.measure.build import build_into
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.workspace import Workspace

WORKLOADS = (
    "ml-kem-768", "ml-dsa-44", "falcon-512", "sphincs-sha2-128f-simple", "hqc-128", "mceliece348864"
)  # fmt: skip


def main():
    print(f"{'':26} no objects  all objects")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch))
        (workspace.root / "all.yaml").write_text(f"workloads: [{', '.join(WORKLOADS)}]")
        for image in load_plan(workspace, "all.yaml", "virtual-m4-large").images.values():
            for name, source in image.fetched.items():
                if not workspace.source(name).exists():
                    fetch(source, workspace.source(name))
            shutil.rmtree(workspace.objects, ignore_errors=True)
            times = []
            for _ in range(2):
                started = time.monotonic()
                build_into(workspace, image)
                times.append(time.monotonic() - started)
            print(f"{image.cases[0].workload:26} {times[0]:8.1f} s {times[1]:10.2f} s")


if __name__ == "__main__":
    main()
