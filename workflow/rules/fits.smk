# From kept trials to posteriors, and the numbers that are computed from them.


localrules:
    dic,


rule fit:
    input:
        trials=f"{TASK}/trials.csv",
    output:
        fit=f"{MODEL}/{{unit}}.nc",
    log:
        "results/logs/{study}/{task}/{model}/fit-{unit}.log",
    conda:
        "../../envs/sampling.yaml"
    threads: NEEDS.fit_threads
    resources:
        mem_mb=scaled(2000, per_mb=30),
        runtime=NEEDS.fit_minutes,
    params:
        spec=STUDIES.fit_spec,
        simulated=lambda wildcards: STUDIES.task(wildcards).is_simulated,
        sampler=lambda wildcards: plain(STUDIES.study(wildcards).sampler),
        seed=SETTINGS.seed,
        code=code_hash("fit.py"),
    script:
        "../../scripts/fit.py"


rule summarise:
    input:
        fits=STUDIES.model_fits,
        late=f"{TASK}/late.csv",
    output:
        summary=f"{MODEL}/summary.csv",
        contrasts=f"{MODEL}/contrasts.csv",
        cdf=f"{MODEL}/cdf.csv",
        fitted=f"{MODEL}/model_results.json",
    log:
        "results/logs/{study}/{task}/{model}/summarise.log",
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(1500, per_mb=10),
        runtime=scaled(10, per_mb=0.1),
    params:
        group_value=lambda wildcards: STUDIES.study(wildcards).group_value,
        odds_labels=lambda wildcards: STUDIES.study(wildcards).odds_labels,
        simulated=lambda wildcards: STUDIES.task(wildcards).is_simulated,
        code=code_hash("summarise.py"),
    script:
        "../../scripts/summarise.py"


rule dic:
    input:
        fitted_models=lambda wildcards: STUDIES.each_model(wildcards.study, "model_results.json"),
    output:
        dic=f"{STUDY}/dic.csv",
        findings=f"{STUDY}/findings.csv",
    log:
        "results/logs/{study}/dic.log",
    conda:
        "../../envs/report.yaml"
    params:
        models=lambda wildcards: STUDIES.models_by_task(wildcards.study),
        code=code_hash("dic.py"),
    script:
        "../../scripts/dic.py"


rule score_trials:
    input:
        fits=STUDIES.model_fits,
    output:
        loo=f"{MODEL}/loo.npz",
    log:
        "results/logs/{study}/{task}/{model}/loo.log",
    conda:
        "../../envs/sampling.yaml"
    resources:
        mem_mb=scaled(2000, per_mb=10),
        runtime=scaled(15, per_mb=1),
    params:
        code=code_hash("loo.py"),
    script:
        "../../scripts/loo.py"
