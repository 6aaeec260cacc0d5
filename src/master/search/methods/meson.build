method_sources = files(
  'ce.c', 'cluster_ce.c', 'de.c', 'hierarchical.c', 'mixture_ce.c', 'niching_ce.c', 'pipeline.c',
  'recipe.c', 'registry.c', 'sample.c', 'two_phase_ce.c',
  '../cluster/corduneanu_bishop.c', '../cluster/eigenmap.c', '../cluster/kmeans.c',
  '../cluster/nearest_better.c', '../cluster/partition.c', '../cluster/splitting.c',
  '../cluster/variational.c', '../cluster/vbem.c',
  '../explore/dade.c', '../explore/evolution.c', '../explore/halton.c', '../explore/mixture.c',
  '../explore/uniform.c',
  '../numerics/gaussian.c',
  '../policy/bounds.c', '../policy/climber.c', '../policy/cma_es.c', '../policy/cross_entropy.c',
  '../policy/regression.c', '../policy/rwr.c', '../policy/standings.c', '../policy/team.c',
  '../population/peaks.c', '../population/pool.c',
  '../surrogate/gp.c', '../surrogate/gp_surrogate.c', '../surrogate/network.c', '../surrogate/ucb.c',
)
