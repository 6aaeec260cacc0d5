auto_sources = files(
  'atlas.c', 'auto.c', 'batch.c', 'listing.c', 'noise.c', 'regions.c', 'sinks.c',
  'descent/arrival.c', 'descent/descent.c', 'descent/heading.c', 'descent/line_test.c',
  'descent/policy_descent.c', 'descent/state.c', 'descent/valley.c',
  'model/forecast.c', 'model/local_model.c', 'model/model_descent.c', 'model/model_step.c',
  'model/slope_probes.c', 'model/trust.c',
  'start/allocation.c', 'start/exploration.c', 'start/hops.c', 'start/lessons.c',
  'start/revisits.c', 'start/seed_queue.c', 'start/sources.c',
  '../cluster/row_tree.c', '../numerics/trust_step.c', '../surrogate/taylor_gp.c',
  '../surrogate/warp.c')
