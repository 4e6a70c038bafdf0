"""The entry point of the process that watches a run's jobs in Slurm."""

import sys

from joulelab.cli.messages import PREFIX, exit_on_error, show_progress
from joulelab.pipelines.cluster.watch import watch

if __name__ == "__main__":
    show_progress(prefixed=True)
    with exit_on_error(prefixed=True):
        watch(PREFIX, float(sys.argv[1]))
