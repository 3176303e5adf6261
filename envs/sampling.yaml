# Steps that simulate, fit, or read a fit.
channels: [conda-forge]
dependencies:
  - python=3.14
  - python-gil=3.14
  - arviz-stats=1.3.2
  - h5netcdf=1.8.1
  - h5py=3.16.0
  - numpy=2.5.5
  - pandas=3.0.6
  - pip=26
  - platformdirs=4.13.0
  - pydantic=2.13.5
  - scipy=1.18.1
  - xarray=2026.9.0
  - pip: [llvmlite==0.50.0, numba==0.68.1]
