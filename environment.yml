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
  - libxml2-devel
  - libzip
  - muparser
  - pcre2
  - tomlplusplus
  - zlib
  # For mmopt-report.
  - h5py
  - jinja2
  - matplotlib-base
