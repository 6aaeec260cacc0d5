executable('himmelblau', 'himmelblau.c', dependencies: mmopt_library_dep)
