master_deps = [archive_dep, display_dep, import_dep, transport_dep, search_dep, summary_dep,
  dependency('threads')]
master_lib = static_library('master',
  'dispatch/worker_pool.c', 'dispatch/pace.c', 'dispatch/scheduler.c',
  'planning/checkpoint.c', 'planning/findings.c', 'planning/imports.c', 'planning/planner.c',
  'storage/changes.c', 'storage/recovery.c', 'storage/saver.c',
  'ending.c', 'planning_loop.c', 'job.c', 'launch.c', 'master.c', 'monitor.c', 'console.c',
  dependencies: master_deps)
master_dep = declare_dependency(link_with: master_lib, dependencies: master_deps)

mmopt_mpi_program = executable('mmopt-mpi', '../main.c', dependencies: [master_dep, worker_dep],
  install: true)
