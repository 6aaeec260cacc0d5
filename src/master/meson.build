# `mmopt check` uses this one too.
allowed_deps = [archive_dep, import_dep, search_dep]
allowed_dep = declare_dependency(dependencies: allowed_deps,
  link_with: static_library('allowed', 'planning/allowed.c', dependencies: allowed_deps))

master_deps = [allowed_dep, archive_dep, display_dep, import_dep, transport_dep, search_dep, summary_dep,
  policy_dep, dependency('threads')]
master_lib = static_library('master',
  'dispatch/worker_pool.c', 'dispatch/pace.c', 'dispatch/scheduler.c',
  'planning/agenda.c', 'planning/streak.c',
  'planning/checkpoint.c', 'planning/findings.c', 'planning/imports.c', 'planning/planner.c',
  'planning/recheck.c',
  'planning/map/arrivals.c', 'planning/map/branches.c', 'planning/map/leads.c',
  'planning/map/checks.c', 'planning/map/graph.c',
  'planning/map/listing.c', 'planning/map/map.c', 'planning/map/overlap.c',
  'planning/map/predictor.c',
  'planning/map/restore.c', 'planning/map/scouting.c', 'planning/stop_rule.c',
  'storage/added_contexts.c', 'storage/changes.c',
  'storage/journal_writer.c', 'storage/recovery.c', 'storage/rescue.c',
  'storage/saver.c',
  'console.c', 'ending.c', 'ending_text.c', 'job.c', 'launch.c', 'master.c', 'monitor.c',
  'planning_loop.c', 'stop_watch.c',
  dependencies: master_deps)
master_dep = declare_dependency(link_with: master_lib, dependencies: master_deps)

mmopt_mpi_program = executable('mmopt-mpi', '../main.c',
  dependencies: [master_dep, worker_dep, blas_startup_dep], install: true)
