executable('stopping', 'families.c', 'main.c', 'published.c', 'watch.c', 'wells.c',
  dependencies: [checker_dep, driver_dep, problems_dep])
