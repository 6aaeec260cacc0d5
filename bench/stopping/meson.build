executable('stopping', 'families.c', 'main.c', 'published.c', 'watch.c',
  dependencies: [checker_dep, driver_dep, problems_dep])
