method_sources = files(
  'registry.c', 'sample.c',
  '../cluster/nearest_better.c',
  '../explore/halton.c',
  '../population/peaks.c', '../population/pool.c',
)
