# The calibration runs of docs/evidence.md: ./run --directory benchmarks/calibration calibration
# Calibration takes only the design from a task's trials, so the simulated ones here just set how many there are.
stand_ins:
  five: &five
    trials_per_cell: 100
    population: &unhurried
      people_per_group: 5
      location: {A: 0.5, B: 1, vc: 8, ve: 1, t0: 0.4}
      scale: {A: 0.01, B: 0.01, vc: 0.01, ve: 0.01, t0: 0.01}

studies:
  striatum:
    title: The striatum paper's full model and priors, five people
    priors:
      A: {location: [2, 2], scale: [1, 1]}
      B: {location: [2, 2], scale: [1, 1]}
      vc: {location: [3, 3], scale: [1, 0.5], truncated: true}
      ve: {location: [2, 2], scale: [1, 0.5], truncated: true}
      t0: {location: [0.5, 0.5], scale: [0.2, 0.2]}
    tasks:
      motion:
        trials: {simulate: *five}
        factors: {emphasis: [speed, accuracy]}
        contaminants: {rate: 0.05, rt: [0, 1.2]}
        rt_window: [0.3, null]
        time_scale: 1
        models:
          full: {B: emphasis, vc: emphasis, ve: emphasis}
    calibration: {task: motion, model: full, replicates: 1000}

  six_choices:
    title: The tDCS paper's six-choice model and priors, three groups of two with shared scales
    groups: [anodal, cathodal, sham]
    group_sd: shared
    priors: &tdcs_priors
      A: {location: [2, 2], scale: [1, 0.5]}
      B: {location: [2, 2], scale: [1, 0.5]}
      vc: {location: [3, 3], scale: [1, 0.5], truncated: true}
      ve: {location: [3, 3], scale: [1, 0.5], truncated: true}
      t0: {location: [0.5, 0.5], scale: [1, 3]}
      vc_shift: {location: [0, 3], scale: [1, 1]}
    tasks:
      decision:
        trials:
          simulate: {trials_per_cell: 60, population: {<<: *unhurried, people_per_group: 2}}
        choices: 6
        factors: {session: [pre, post]}
        rt_window: [0.3, null]
        contaminants: null
        time_scale: 1
        models:
          drift_threshold: {vc: session, B: session}
    calibration: {task: decision, model: drift_threshold, replicates: 300}

  search:
    title: The tDCS paper's search model and priors, two groups of two with shared scales and some shared locations
    groups: [anodal, sham]
    group_sd: shared
    priors: *tdcs_priors
    tasks:
      search:
        trials:
          simulate: {trials_per_cell: 24, population: {<<: *unhurried, people_per_group: 2}}
        factors: {set_size: [8, 12, 16], session: [pre, post]}
        rt_window: [0.3, 2]
        contaminants: {rate: 0.02, rt: [0, 2]}
        time_scale: 1
        models:
          drift_threshold: {vc: set_size + session, B: session, by_group: [vc, B]}
    calibration: {task: search, model: drift_threshold, replicates: 300}

  # The same data twice. These priors describe quick people, about a fifth of whose responses come before 300 ms.
  with_normaliser: &quick
    title: Quick people, with the window's normaliser
    priors:
      A: {location: [0.8, 0.1], scale: [4, 40]}
      B: {location: [0.5, 0.1], scale: [4, 40]}
      vc: {location: [3, 0.3], scale: [4, 20]}
      ve: {location: [1.5, 0.3], scale: [4, 20]}
      t0: {location: [0.12, 0.02], scale: [4, 200]}
    tasks:
      task:
        trials: {simulate: *five}
        rt_window: [0.3, null]
        contaminants: null
        models: {plain: {}}
    calibration: {task: task, model: plain, replicates: 100}
  without_normaliser:
    <<: *quick
    title: Quick people, without the window's normaliser
    renormalise: false

  # Two groups that share a location, so that one fit holds a scale for each.
  censored:
    title: Censored time-outs, fitted guesses and omissions, and separate scales in one fit
    groups: [a, b]
    priors:
      A: {location: [0.7, 0.1], scale: [4, 40]}
      B: {location: [0.9, 0.2], scale: [4, 30]}
      vc: {location: [2.8, 0.4], scale: [4, 12]}
      ve: {location: [1.2, 0.4], scale: [4, 12]}
      t0: {location: [0.25, 0.05], scale: [4, 100]}
    tasks:
      task:
        trials:
          simulate:
            trials_per_cell: 120
            population:
              people_per_group: 3
              location: {A: 0.7, B: 0.9, vc: 2.8, ve: 1.2, t0: 0.25}
              scale: {A: 0.1, B: 0.1, vc: 0.3, ve: 0.3, t0: 0.03}
        rt_window: [0.2, 1]
        time_outs: censored
        omissions: fitted
        contaminants: {rate: fitted, rt: [0, 1.5]}
        models: {tied: {by_group: [B, vc]}}
    calibration: {task: task, model: tied, replicates: 200, batch_size: 50}
