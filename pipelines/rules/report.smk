# What it works out is kept in build/analysis/, where the report finds it.
rule analyse:
    input:
        workspace.receipt(lab.plan.name, "BENCH").with_stem("{bench}"),
    output:
        workspace.bench_windows(lab.plan.name, "{bench}"),
    log:
        workspace.job_log("analyse", lab.plan.name, "{bench}"),
    params:
        command=lab.command("analyse"),
        code=lambda wildcards: lab.analysis_digest(wildcards.bench),
    shell:
        "exec {params.command:q} --log {log:q}"


# Snakemake deletes a rule's outputs, so figures/ and tables/ are none: they may hold a user's files.
rule write_report:
    input:
        lambda wildcards: lab.inputs(workflow.dag, lab.plan.results / "summary.csv", lab.analyses),
    output:
        summary=lab.plan.results / "summary.csv",
        page=lab.plan.results / "report.html",
        windows=lab.plan.results / "windows.csv",
    log:
        workspace.job_log("write_report", lab.plan.name),
    params:
        command=lab.command("report"),
        code=lab.report_digest(),
    shell:
        "exec {params.command:q} --log {log:q}"


# The first two are named again, as Snakemake remakes a missing file only if a target asks for it.
rule results:
    input:
        lab.receipts,
        lab.analyses,
        rules.write_report.output,
