from joulelab.cli.messages import exit_on_error, show_progress
from joulelab.pipelines.cluster.placement import JobPlacement
from joulelab.pipelines.workflow import load_workflow

show_progress(prefixed=True)
with exit_on_error(prefixed=True):
    lab = load_workflow(config, is_main=workflow.is_main_process)
workspace = lab.plan.workspace
placement = JobPlacement(lab.plan, lab.mode, workflow)


localrules:
    all,


onstart:
    with exit_on_error(prefixed=True):
        lab.start(placement)
