nlopt_dep = dependency('nlopt', required: false, disabler: true)
checker_lib = static_library('checker', 'box_solver.c', 'downhill.c', 'known.c', 'posed.c',
  'verdict.c',
  c_args: '-DBEST_TABLE="@0@"'.format(meson.current_source_dir() / 'best.tsv'),
  dependencies: [published_dep, nlopt_dep])
checker_dep = declare_dependency(link_with: checker_lib, dependencies: published_dep)

audit = executable('audit', 'main.c', 'run.c', dependencies: [checker_dep, driver_dep])
executable('survey', 'survey.c', dependencies: [checker_dep, driver_dep])
