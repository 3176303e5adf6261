# Steps that make tables, figures and the report.
channels: [conda-forge]
dependencies:
  - python=3.13
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - numpy=2.5.4
  - pandas=3.0.6
  - pillow=12.3.0
  - pydantic=2.13.4
  - pyyaml=6.0.3
  - scipy=1.18.1
