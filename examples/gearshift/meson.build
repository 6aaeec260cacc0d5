gearshift_lib = shared_library('gearshift', 'calibration.c', 'driveline.c', 'plugin.c', 'shift.c',
  c_args: '-fno-semantic-interposition', include_directories: includes, dependencies: math_dep,
  install: true, install_dir: examples_dir / 'gearshift')
gearshift_dep = declare_dependency(link_with: gearshift_lib, include_directories: '.')
