# Both papers with their own DE-MCMC settings and RT cuts, and no renormalising for the cut:
#     ./run --directory examples/as_published
# The trials are the SIMULATED stand-ins of the root config.yaml. See docs/papers.md before trusting these chains.
seed: 1

stand_ins:
  # The ten people of the striatum paper's Table S3. Some guesses, and a few decisions, come before 300 ms.
  motion: &motion
    formulas: {B: emphasis, vc: emphasis, ve: emphasis}
    contaminants: {rate: 0.05, rt: [0, 1.2]}
    trials_per_cell: 100
    people:
      patient:
        A: [2.92, 2.79, 2.28, 2.25, 2.63]
        B[speed]: [0.08, 0.62, 0.50, 0.50, 0.65]
        B[accuracy]: [1.29, 1.19, 1.04, 0.77, 1.11]
        vc[speed]: [3.97, 4.59, 4.46, 4.75, 4.47]
        vc[accuracy]: [5.42, 3.52, 4.64, 4.29, 4.60]
        ve[speed]: [0.99, 4.29, 3.59, 4.13, 4.01]
        ve[accuracy]: [0.46, 2.87, 2.92, 3.33, 4.09]
        t0: [0.28, 0.23, 0.22, 0.21, 0.19]
      control:
        A: [3.10, 1.15, 1.09, 2.11, 2.99]
        B[speed]: [1.62, 1.25, 1.22, 1.48, 1.46]
        B[accuracy]: [2.22, 2.87, 3.75, 1.81, 1.69]
        vc[speed]: [5.04, 4.97, 5.18, 5.16, 5.25]
        vc[accuracy]: [4.82, 5.35, 5.17, 4.40, 3.99]
        ve[speed]: [4.52, 4.79, 4.88, 4.71, 4.77]
        ve[accuracy]: [4.20, 2.19, 3.04, 3.16, 3.28]
        t0: [0.13, 0.12, 0.13, 0.13, 0.14]

  # The tDCS paper reports no estimates, so these two are invented. Their true effect: training raises the correct
  # drift by 0.3 and lowers the threshold by 0.1; with anodal stimulation, by 0.9 and 0.3.
  decision: &decision
    formulas: {B: session, vc: session}
    trials_per_cell: 100
    population:
      people_per_group: 10
      location:
        A: 1.0
        B[pre]: 1.6
        B[post]: {anodal: 1.3, cathodal: 1.5, sham: 1.5}
        vc[pre]: 4.2
        vc[post]: {anodal: 5.1, cathodal: 4.5, sham: 4.5}
        ve: 1.0
        t0: 0.25
      scale: {A: 0.2, "B[pre]": 0.15, "B[post]": 0.15, "vc[pre]": 0.3, "vc[post]": 0.3, ve: 0.25, t0: 0.04}
  search: &search
    formulas: {B: session, vc: set_size + session}
    trials_per_cell: 40
    population:
      people_per_group: 10
      location:
        A: 1.5
        B[pre]: 2.8
        B[post]: {anodal: 2.5, cathodal: 2.7, sham: 2.7}
        vc[8]: 5.0
        vc[12]: 4.5
        vc[16]: 4.0
        vc_shift[post]: {anodal: 0.9, cathodal: 0.3, sham: 0.3}
        ve: 2.0
        t0: 0.3
      scale:
        A: 0.3
        B[pre]: 0.15
        B[post]: 0.15
        vc[8]: 0.3
        vc[12]: 0.3
        vc[16]: 0.3
        vc_shift[post]: 0.2
        ve: 0.3
        t0: 0.05

studies:
  striatum:
    title: Striatum lesions and response caution
    groups: [patient, control]
    group_sd: separate
    group_value: location
    odds_labels: true
    priors:
      A: {location: [2, 2], scale: [1, 1]}
      B: {location: [2, 2], scale: [1, 1]}
      vc: {location: [3, 3], scale: [1, 0.5], truncated: true}
      ve: {location: [2, 2], scale: [1, 0.5], truncated: true}
      t0: {location: [0.5, 0.5], scale: [0.2, 0.2]}
    sampler: {method: de, chains: 100, iterations: 5000, burn_in: 4000}
    tasks:
      motion:
        trials: {simulate: *motion}
        choices: 2
        factors: {emphasis: [speed, accuracy]}
        rt_window: [0.3, null]
        renormalise: false
        contaminants: {rate: 0.05, rt: [0, 1.2]}
        time_outs: excluded
        time_scale: 1
        models:
          full: {B: emphasis, vc: emphasis, ve: emphasis}
          threshold: {B: emphasis}
          drift: {vc: emphasis, ve: emphasis}
    power: {task: motion, model: full, replicates: 1000}

  tdcs:
    title: tDCS and training, as published
    groups: [anodal, cathodal, sham]
    group_sd: shared
    group_value: location
    odds_labels: true
    priors:
      A: {location: [2, 2], scale: [1, 0.5]}
      B: {location: [2, 2], scale: [1, 0.5]}
      vc: {location: [3, 3], scale: [1, 0.5], truncated: true}
      ve: {location: [3, 3], scale: [1, 0.5], truncated: true}
      t0: {location: [0.5, 0.5], scale: [1, 3]}
      vc_shift: {location: [0, 3], scale: [1, 1]}
    sampler: {method: de, chains: 24, iterations: 5000, burn_in: 1000}
    tasks:
      decision:
        trials: {simulate: *decision}
        choices: 6
        factors: {session: [pre, post]}
        rt_window: [0, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        renormalise: false
        models:
          baseline: {by_group: []}
          non_decision: {t0: session, by_group: [t0]}
          drift: {vc: session, by_group: [vc]}
          threshold: {B: session, by_group: [B]}
          drift_threshold: {vc: session, B: session, by_group: [vc, B]}
      search:
        trials: {simulate: *search}
        choices: 2
        factors: {set_size: [8, 12, 16], session: [pre, post]}
        rt_window: [0, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        renormalise: false
        models:
          baseline: {vc: set_size, by_group: []}
          non_decision: {vc: set_size, t0: session, by_group: [t0]}
          drift: {vc: set_size + session, by_group: [vc]}
          threshold: {vc: set_size, B: session, by_group: [B]}
          drift_threshold: {vc: set_size + session, B: session, by_group: [vc, B]}
