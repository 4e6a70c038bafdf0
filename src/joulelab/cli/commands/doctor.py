"""joulelab doctor"""

from argparse import Namespace

from joulelab.pipelines.measure.doctor import examine
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.workspace import Workspace


def main(arguments: Namespace) -> int:
    plan = load_plan(Workspace(), arguments.experiment, arguments.bench, full=arguments.full)
    failed = False
    for part, bench in plan.jobs.values():
        print(f"Bench {bench.setup.name} ({bench.setup.source})")
        for check in examine(part, bench):
            print(
                f"  {check.status:9} {check.name:11} {' '.join(check.detail.split())}", flush=True
            )
            failed |= check.status == "fail"
    return 1 if failed else 0
