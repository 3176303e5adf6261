# Tables, figures and the report.


localrules:
    present_study,
    present_loo,
    report,
    save_config,


rule present_model:
    input:
        fitted=f"{MODEL}/model_results.json",
    output:
        [f"{MODEL}/{name}" for name in MODEL_FILES],
    log:
        "results/logs/{study}/{task}/{model}/present.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=scaled(1000, per_mb=50),
        runtime=scaled(10, per_mb=1),
    params:
        code=code_hash("present_model.py"),
    script:
        "../../scripts/present_model.py"


rule present_study:
    input:
        fitted_models=lambda wildcards: STUDIES.each_model(wildcards.study, "model_results.json"),
        exclusions=lambda wildcards: STUDIES.each_task(wildcards.study, "exclusions.csv"),
        notes=lambda wildcards: STUDIES.each_task(wildcards.study, "notes.json"),
    output:
        [f"{STUDY}/{name}" for name in STUDY_FILES],
    log:
        "results/logs/{study}/present.log",
    conda:
        "../../envs/report.yaml"
    params:
        study=lambda wildcards: plain(STUDIES.study(wildcards)),
        seed=SETTINGS.seed,
        models=lambda wildcards: STUDIES.models_by_task(wildcards.study),
        code=code_hash("present_study.py"),
    script:
        "../../scripts/present_study.py"


rule present_loo:
    input:
        loos=lambda wildcards: STUDIES.each_model(wildcards.study, "loo.npz"),
    output:
        f"{STUDY}/loo.json",
        f"{STUDY}/loo.csv",
    log:
        "results/logs/{study}/loo.log",
    conda:
        "../../envs/report.yaml"
    params:
        models=lambda wildcards: STUDIES.models_by_task(wildcards.study),
        simulated=lambda wildcards: {name: task.is_simulated for name, task in STUDIES.study(wildcards).tasks.items()},
        code=code_hash("present_loo.py"),
    script:
        "../../scripts/present_loo.py"


rule loo:
    input:
        lambda wildcards: STUDIES.sections_of("loo"),
    localrule: True


rule report:
    input:
        overviews=STUDIES.each_study("sections.json"),
        dics=STUDIES.each_study("dic.csv"),
        models=[path for study in SETTINGS.studies for path in STUDIES.each_model(study, "sections.json")],
        loos=[f"results/{study}/loo.json" for study in STUDIES.having("loo")],
        extras=[path for study in SETTINGS.studies for path in STUDIES.experiment_sections(study)],
    output:
        report="results/report.html",
    log:
        "results/logs/report.log",
    conda:
        "../../envs/report.yaml"
    params:
        studies=STUDIES.report_outline,
        versions={"Snakemake": version("snakemake")},
        code=code_hash("report.py") + source_hash("report/page.html.j2"),
    script:
        "../../scripts/report.py"


rule save_config:
    input:
        trials=[f"results/{study}/{task}/trials.csv" for study, task in STUDIES.tasks],
    output:
        config="results/config.yaml",
    log:
        "results/logs/config.log",
    conda:
        "../../envs/report.yaml"
    params:
        settings=plain(SETTINGS),
        tasks=STUDIES.tasks,
        code=code_hash("save_config.py"),
    script:
        "../../scripts/save_config.py"
