shared_module('fit', 'fit_plugin.c', include_directories: includes)
executable('bench_library', 'bench_library.c', 'fit_plugin.c', dependencies: mmopt_library_dep)
