executable('experiments', 'catalogue.c', 'competition.c', 'experiments.c', 'measures.c', 'task.c',
  c_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
           '-DBUILD_ROOT="@0@"'.format(meson.project_build_root())],
  dependencies: [backends_dep, functions_dep, search_dep])

executable('stages', 'stages.c', dependencies: search_dep)
