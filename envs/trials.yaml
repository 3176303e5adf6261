# Steps that download and read trials.
channels: [conda-forge]
dependencies:
  - python=3.13
  - numpy=2.5.4
  - pandas=3.0.6
  - pydantic=2.13.4
