# `snakemake -c2` does what `joulelab run` does. To choose what it runs:
#   snakemake -c2 --config experiment=NAME bench=NAME
from joulelab.pipelines.workflow import RULES


include: RULES / "plan.smk"
include: RULES / "firmware.smk"
include: RULES / "capture.smk"
include: RULES / "report.smk"


# Has no output, so it always shows the table. A failed case fails it, and the report stays.
rule all:
    default_target: True
    input:
        rules.write_report.output,
    shell:
        "exec {lab.step:q} show"
