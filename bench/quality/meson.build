# Shared, so that the Python peers evaluate and score through the same code as the driver.
problems_lib = shared_library('problems', 'problems/equations.c', 'problems/gearshift.c',
  'problems/geometry.c', 'problems/problem.c', 'problems/spectrum.c', 'problems/trial.c',
  'problems/wells.c',
  c_args: ['-DGEARSHIFT_LIBRARY="@0@"'.format(gearshift_lib.full_path()),
    '-DGEARSHIFT_CONFIG="@0@"'.format(meson.current_source_dir() / 'problems/gearshift.toml')],
  dependencies: [backends_dep, functions_dep, gearshift_dep])
problems_dep = declare_dependency(link_with: problems_lib, include_directories: '.',
  dependencies: base_dep)

executable('quality', 'main.c', 'run.c', dependencies: [problems_dep, driver_dep])
