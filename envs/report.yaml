# Steps that make tables, figures and the report.
channels: [conda-forge]
dependencies:
  - python=3.14
  - python-gil=3.14
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numpy=2.5.5
  - pandas=3.0.6
  - pillow=12.3.0
  - pydantic=2.13.5
  - pyyaml=6.0.3
  - scipy=1.18.1
