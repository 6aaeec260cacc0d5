auto_sources = files(
  'allocation.c', 'atlas.c', 'auto.c', 'batch.c', 'descent.c', 'forecast.c', 'listing.c', 'local_model.c',
  'model_descent.c', 'model_step.c', 'noise.c', 'policy_descent.c', 'regions.c', 'seed_queue.c',
  'slope_probes.c', 'sources.c', 'valley.c',
  '../cluster/row_tree.c', '../numerics/trust_step.c', '../surrogate/taylor_gp.c',
  '../surrogate/warp.c')
