# Simulate, refit and summarise: the power study, planning, calibration, recovery and model recovery.


rule fit_null:
    input:
        trials=ARMS.trials,
    output:
        fit=f"{EXPERIMENT}/null.nc",
    log:
        "results/logs/{study}/{experiment}/null.log",
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(2000, per_mb=30),
        runtime=scaled(15, per_mb=5),
    params:
        spec=ARMS.null_spec,
        pooled=True,
        simulated=ARMS.is_simulated,
        sampler=ARMS.null_sampler,
        seed=SETTINGS.seed,
        code=code_hash("fit.py"),
    script:
        "../../scripts/fit.py"


rule simulate_replicate:
    input:
        unpack(ARMS.inputs),
    output:
        trials=f"{EXPERIMENT}/trials/{{arm}}/{{number}}.csv",
    log:
        "results/logs/{study}/{experiment}/{arm}/trials-{number}.log",
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(1500, per_mb=10),
        runtime=scaled(10),
    params:
        arm=ARMS.settings,
        code=code_hash("simulate_replicate.py"),
    script:
        "../../scripts/simulate_replicate.py"


rule refit_batch:
    input:
        unpack(ARMS.inputs),
    output:
        rows=f"{EXPERIMENT}/batches/{{arm}}/{{first}}-{{last}}.csv",
    log:
        "results/logs/{study}/{experiment}/{arm}/batch-{first}-{last}.log",
    # The longest jobs start first, so that no core idles at the end.
    priority: 1
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(2000, per_mb=10),
        runtime=NEEDS.batch_minutes,
    params:
        arm=ARMS.settings,
        code=code_hash("refit_batch.py"),
    script:
        "../../scripts/refit_batch.py"


for kind, files in ((name, entry.kind) for name, entry in EXPERIMENTS.items()):

    rule:
        name:
            f"collect_{kind}"
        input:
            batches=lambda wildcards, kind=kind: ARMS.batch_files(wildcards.study, kind),
        output:
            rows=f"{STUDY}/{kind}/{files.rows}",
        log:
            f"results/logs/{{study}}/{kind}/collect.log",
        localrule: True
        conda:
            "../../envs/report.yaml"
        script:
            "../../scripts/collect_batches.py"

    rule:
        name:
            f"present_{kind}"
        input:
            rows=f"{STUDY}/{kind}/{files.rows}",
            fitted_models=lambda wildcards, kind=kind: ARMS.source_results(wildcards.study, kind),
        output:
            [f"{STUDY}/{kind}/{name}" for name in shown_files(files.tables, files.figures)],
            numbers=f"{STUDY}/{kind}/{files.numbers}",
            sections=f"{STUDY}/{kind}/sections.json",
        log:
            f"results/logs/{{study}}/{kind}/present.log",
        localrule: True
        conda:
            "../../envs/report.yaml"
        params:
            experiment=kind,
            settings=lambda wildcards, kind=kind: plain(ARMS.entry(wildcards.study, kind)),
            code=code_hash("present_experiment.py"),
        script:
            "../../scripts/present_experiment.py"

    rule:
        name:
            kind
        input:
            lambda wildcards, kind=kind: STUDIES.sections_of(kind),
        localrule: True
