# Steps that download and read trials.
channels: [conda-forge]
dependencies:
  - python=3.14
  - python-gil=3.14
  - charset-normalizer=3.5.2
  - numpy=2.5.5
  - openpyxl=3.1.5
  - pandas=3.0.6
  - pip=26
  - pyarrow=24.0.0
  - pydantic=2.13.5
  - rdata=1.1.0
  - scipy=1.18.1
  - pip: [clevercsv==0.8.5, pyreadstat==1.3.9]
