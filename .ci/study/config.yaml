# A small simulated study that runs locally, through SLURM and in conda environments.
studies:
  small:
    groups: [control, slow starters]
    loo: true
    power: {task: choice, model: threshold, replicates: 2}
    tasks:
      choice:
        trials:
          simulate:
            formulas: {B: emphasis}
            trials_per_cell: 80
            population:
              people_per_group: 4
              location: {A: 0.7, "B[speed]": 0.8, "B[accuracy]": 1.3, vc: 2.8, ve: 1.5, t0: {control: 0.25, slow starters: 0.4}}
              scale: {A: 0.1, "B[speed]": 0.1, "B[accuracy]": 0.1, vc: 0.2, ve: 0.2, t0: 0.03}
        factors: {emphasis: [speed, accuracy]}
        models:
          threshold: {B: 1 + emphasis}
