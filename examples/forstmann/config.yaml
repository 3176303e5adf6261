# Real trials: 19 people judged random-dot motion under speed, neutral and accuracy instructions.
#     ./run --directory examples/forstmann
# Forstmann, Dutilh, Brown, Neumann, von Cramon, Ridderinkhof & Wagenmakers (2008), PNAS 105, 17538.
# The file is downloaded from the R package pmwg, whose licence is GPL-3.
studies:
  forstmann:
    title: Forstmann et al. (2008)
    tasks:
      motion:
        trials: https://raw.githubusercontent.com/university-of-newcastle-research/pmwg/c69e141b92eacc3779034dd4ca2d19ad6fe602a4/data/forstmann.rda
        sha256: fc6925b5f79393a5956b7f1c4cd2efc3ef442ff56b39c7b2e2ba6464d2ed428f
        columns: {emphasis: condition, stimulus: stim, response: resp}
        relabel:
          emphasis: {1: accuracy, 2: neutral, 3: speed}
        choices: 2
        factors: {emphasis: [accuracy, neutral, speed]}
        models:
          threshold: {B: 1 + emphasis, sv: free}
          drift: {vc: 1 + emphasis, ve: 1 + emphasis, sv: free}
          full: {B: 1 + emphasis, vc: 1 + emphasis, ve: 1 + emphasis, sv: free}
