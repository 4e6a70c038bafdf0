# Snakemake deletes a rule's outputs, so figures/ and tables/ are none: they may hold a user's files.
rule write_report:
    input:
        lambda wildcards: lab.inputs(workflow.dag, lab.plan.results / "summary.csv", lab.receipts),
    output:
        lab.plan.results / "summary.csv",
        lab.plan.results / "report.html",
    params:
        code=lab.report_digest(),
    shell:
        "exec {lab.step:q} report"


# The receipts are named again, as Snakemake remakes a missing file only if a target asks for it.
rule results:
    input:
        lab.receipts,
        rules.write_report.output,
