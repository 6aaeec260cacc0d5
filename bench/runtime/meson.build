# measure.py and traces.py run these.
executable('wide', 'wide.c', dependencies: [master_dep, backends_dep, blas_dep])
shared_module('sleeper', 'sleeper.c', dependencies: base_dep)
executable('ringer', 'ringer.c', dependencies: base_dep)
