"""joulelab report"""

from argparse import Namespace

from joulelab.cli.show import show
from joulelab.configs.parsing.options import quantity
from joulelab.pipelines.locks import computing, hold_workspace
from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.gather import report
from joulelab.pipelines.workspace import Workspace


def main(arguments: Namespace) -> int:
    workspace = Workspace(keeps_analysis=True)
    plan = load_plan(workspace, arguments.experiment, arguments.bench, full=arguments.full)
    wait_s = quantity("--wait", arguments.wait, "s", zero=True)
    with hold_workspace(plan.workspace, wait_s), computing(wait_s):
        report(plan)
        return show(plan, arguments)
