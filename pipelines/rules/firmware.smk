rule fetch_source:
    output:
        directory(workspace.source("{source}")),
    log:
        workspace.job_log("fetch_source", "{source}"),
    params:
        command=lab.command("fetch"),
    resources:
        slurm_extra=lambda wildcards: placement.fetch_options(wildcards.source),
    shell:
        "exec {params.command:q} --log {log:q}"


rule build_image:
    input:
        lambda wildcards: lab.inputs(
            workflow.dag,
            workspace.image_record(wildcards.image),
            lab.sources_of(wildcards.image),
        ),
    output:
        workspace.image("{image}"),
        workspace.image_record("{image}"),
    log:
        workspace.job_log("build_image", "{image}"),
    params:
        command=lab.command("build"),
        code=lambda wildcards: lab.build_digest(wildcards.image),
    resources:
        slurm_extra=lambda wildcards: placement.build_options(wildcards.image),
    shell:
        "exec {params.command:q} --log {log:q}"
