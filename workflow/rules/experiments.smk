# Simulate, refit and summarise: the power study, planning, calibration, recovery and model recovery.


rule fit_null:
    input:
        trials=lambda wildcards: f"results/{wildcards.study}/{experiment_of(wildcards.study, 'power').task}/trials.csv",
    output:
        fit=f"{STUDY}/power/null.nc",
    log:
        "results/logs/{study}/power/null.log",
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(2000, per_mb=30),
        runtime=scaled(15, per_mb=5),
    params:
        spec=null_spec,
        pooled=True,
        simulated=lambda wildcards: study_of(wildcards).tasks[study_of(wildcards).power.task].is_simulated,
        sampler=lambda wildcards: plain(converging_sampler(study_of(wildcards))),
        seed=SETTINGS.seed,
        code=code_hash("fit.py"),
    script:
        "../../scripts/fit.py"


rule simulate_replicate:
    input:
        unpack(arm_inputs),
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
        arm=arm_settings,
        code=code_hash("simulate_replicate.py"),
    script:
        "../../scripts/simulate_replicate.py"


rule refit_batch:
    input:
        unpack(arm_inputs),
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
        runtime=batch_minutes,
    params:
        arm=arm_settings,
        code=code_hash("refit_batch.py"),
    script:
        "../../scripts/refit_batch.py"


for kind, files in EXPERIMENT_FILES.items():

    rule:
        name:
            f"collect_{kind}"
        input:
            batches=lambda wildcards, kind=kind: batch_files(wildcards.study, kind),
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
            fitted_models=lambda wildcards, kind=kind: source_results(wildcards.study, kind),
        output:
            [f"{STUDY}/{kind}/{name}" for name in files.shown],
            numbers=f"{STUDY}/{kind}/{files.numbers}",
            sections=f"{STUDY}/{kind}/sections.json",
        log:
            f"results/logs/{{study}}/{kind}/present.log",
        localrule: True
        conda:
            "../../envs/report.yaml"
        params:
            experiment=kind,
            settings=lambda wildcards, kind=kind: plain(experiment_of(wildcards.study, kind)),
            code=code_hash("present_experiment.py"),
        script:
            "../../scripts/present_experiment.py"

    rule:
        name:
            kind
        input:
            lambda wildcards, kind=kind: sections_of(kind),
        localrule: True
