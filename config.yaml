# The two papers' analyses: docs/papers.md maps their tables and figures to files, and docs/config.md lists every key.
# Neither paper's trials are public, so these studies run on SIMULATED stand-ins. With the real trials, change a
# task's `trials` line to name the file.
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
    tasks:
      motion:
        trials: {simulate: *motion}
        choices: 2
        factors: {emphasis: [speed, accuracy]}
        rt_window: [0.3, null]
        contaminants: {rate: 0.05, rt: [0, 1.2]}
        time_outs: excluded
        time_scale: 1
        models:
          full: {B: emphasis, vc: emphasis, ve: emphasis}
          threshold: {B: emphasis}
          drift: {vc: emphasis, ve: emphasis}
    power: {task: motion, model: full, replicates: 100}
    published:
      source: The striatum paper's supplement, section S2.2 and Table S2
      note: The stand-in trials come from the published estimates of each person, not from their responses.
      dic:
        motion: {full: 142, threshold: 163, drift: 161}
      values:
        motion:
          full:
            A: {patient: 2.56, control: 1.85}
            B[speed]: {patient: 0.39, control: 1.39}
            B[accuracy]: {patient: 1.05, control: 2.30}
            vc[speed]: {patient: 4.41, control: 5.09}
            vc[accuracy]: {patient: 4.40, control: 4.69}
            ve[speed]: {patient: 2.81, control: 4.68}
            ve[accuracy]: {patient: 2.21, control: 2.97}
            t0: {patient: 0.22, control: 0.13}
            sensitivity[speed]: {patient: 1.61, control: 0.42}
            sensitivity[accuracy]: {patient: 2.19, control: 1.72}
            caution[speed]: {patient: 1.66, control: 2.31}
            caution[accuracy]: {patient: 2.32, control: 3.22}
      odds:
        motion:
          full:
            A: 2.7
            B[speed]: 27
            B[accuracy]: 69
            vc[speed]: 3.7
            vc[accuracy]: 1.8
            ve[speed]: 9.3
            ve[accuracy]: 1.7
            t0: 28
            sensitivity[speed]: 3.9
            sensitivity[accuracy]: 1.0
            caution[speed]: 6.3
            caution[accuracy]: 21

  # The groups are tied as in the paper: they share all scales, and the locations that training leaves alone.
  tdcs:
    title: tDCS and training, groups tied
    groups: [anodal, cathodal, sham]
    group_sd: shared
    group_value: location
    odds_labels: true
    priors: &tdcs_priors
      A: {location: [2, 2], scale: [1, 0.5]}
      B: {location: [2, 2], scale: [1, 0.5]}
      vc: {location: [3, 3], scale: [1, 0.5], truncated: true}
      ve: {location: [3, 3], scale: [1, 0.5], truncated: true}
      t0: {location: [0.5, 0.5], scale: [1, 3]}
      vc_shift: {location: [0, 3], scale: [1, 1]}
    tasks:
      decision:
        trials: &decision_trials {simulate: *decision}
        choices: 6
        factors: {session: [pre, post]}
        rt_window: [0.3, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        models:
          baseline: {by_group: []}
          non_decision: {t0: session, by_group: [t0]}
          drift: {vc: session, by_group: [vc]}
          threshold: {B: session, by_group: [B]}
          drift_threshold: {vc: session, B: session, by_group: [vc, B]}
      search:
        trials: &search_trials {simulate: *search}
        choices: 2
        factors: {set_size: [8, 12, 16], session: [pre, post]}
        rt_window: [0.3, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        models:
          baseline: {vc: set_size, by_group: []}
          non_decision: {vc: set_size, t0: session, by_group: [t0]}
          drift: {vc: set_size + session, by_group: [vc]}
          threshold: {vc: set_size, B: session, by_group: [B]}
          drift_threshold: {vc: set_size + session, B: session, by_group: [vc, B]}
    published: &tdcs_published
      source: The tDCS paper's supplement, Table S1
      note: The supplement gives no estimates, group sizes or trial counts, so the stand-in people are invented.
      dic:
        decision: {baseline: 482.18, non_decision: 463.64, drift: 457.97, threshold: 460.56, drift_threshold: 453.77}
        search: {baseline: 302.89, non_decision: 284.59, drift: 277.23, threshold: 277.28, drift_threshold: 274.00}

  # The same trials, with nothing shared, so each group is a job of its own.
  tdcs_separate:
    title: tDCS and training, groups fitted separately
    groups: [anodal, cathodal, sham]
    group_sd: separate
    group_value: location
    odds_labels: true
    priors: *tdcs_priors
    tasks:
      decision:
        trials: *decision_trials
        choices: 6
        factors: {session: [pre, post]}
        rt_window: [0.3, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        models:
          baseline: {}
          non_decision: {t0: session}
          drift: {vc: session}
          threshold: {B: session}
          drift_threshold: {vc: session, B: session}
      search:
        trials: *search_trials
        choices: 2
        factors: {set_size: [8, 12, 16], session: [pre, post]}
        rt_window: [0.3, null]
        contaminants: null
        time_outs: excluded
        time_scale: 1
        models:
          baseline: {vc: set_size}
          non_decision: {vc: set_size, t0: session}
          drift: {vc: set_size + session}
          threshold: {vc: set_size, B: session}
          drift_threshold: {vc: set_size + session, B: session}
    published: *tdcs_published
