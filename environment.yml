# Everything to build and run mmopt without root: see docs/install.md.
name: mmopt
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - git
  - meson
  - ninja
  - pkg-config
  - openmpi
  - openblas
  - hdf5=*=nompi*
  - jansson
  - libmagic
  - libmatio
  - libxml2-devel
  - libzip
  - muparser
  - pcre2
  - sundials
  - tomlplusplus
  - zlib
  # For the benchmarks.
  - nlopt
  - scipy
  # For the Python package and mmopt-report.
  - h5py
  - jinja2
  - matplotlib-base
  - pandas
  # For `pip install`.
  - meson-python
  - pip
