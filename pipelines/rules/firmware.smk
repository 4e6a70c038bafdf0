rule fetch_source:
    output:
        directory(workspace.source("{source}")),
    resources:
        slurm_extra=lambda wildcards: placement.fetch_options(wildcards.source),
    shell:
        "exec {lab.step:q} fetch {wildcards.source:q}"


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
    params:
        code=lambda wildcards: lab.build_digest(wildcards.image),
    resources:
        slurm_extra=lambda wildcards: placement.build_options(wildcards.image),
    shell:
        "exec {lab.step:q} build {wildcards.image:q}"
