# From files, downloads or a recipe to a task's kept trials.


localrules:
    download,
    simulate_stand_in,


rule download:
    output:
        file=f"{TASK}/.downloads/{{source,[0-9]+}}/{{name}}",
    log:
        "results/logs/{study}/{task}/download-{source}-{name}.log",
    conda:
        "../../envs/trials.yaml"
    params:
        url=lambda wildcards: STUDIES.task(wildcards).sources[int(wildcards.source)],
        sha256=lambda wildcards: STUDIES.task(wildcards).sha256,
    script:
        "../../scripts/download.py"


rule simulate_stand_in:
    output:
        trials=f"{TASK}/simulated_trials.csv",
        truth=f"{TASK}/simulated_truth.csv",
    log:
        "results/logs/{study}/{task}/simulate.log",
    conda:
        "../../envs/sampling.yaml"
    params:
        settings=STUDIES.stand_in_settings,
        seed=SETTINGS.seed,
        code=code_hash("simulate_stand_in.py"),
    script:
        "../../scripts/simulate_stand_in.py"


rule preprocess:
    input:
        unpack(INPUTS.trial_files),
    output:
        trials=f"{TASK}/trials.csv",
        exclusions=f"{TASK}/exclusions.csv",
        late=f"{TASK}/late.csv",
        notes=f"{TASK}/notes.json",
    log:
        "results/logs/{study}/{task}/preprocess.log",
    conda:
        "../../envs/trials.yaml"
    resources:
        mem_mb=scaled(1500, per_mb=40),
        runtime=scaled(10, per_mb=0.1),
    params:
        reading=lambda wildcards: STUDIES.task(wildcards).reading_settings(),
        groups=lambda wildcards: list(STUDIES.study(wildcards).groups),
        simulated=lambda wildcards: STUDIES.task(wildcards).is_simulated,
        contents=INPUTS.contents,
        code=code_hash("lbaflow/trials/preprocess.py"),
        # Snakemake does not track a param that takes `input`, so editing a model does not rerun this.
        study=lambda wildcards, input: plain(STUDIES.study(wildcards)),
    script:
        "../../scripts/preprocess.py"
