subdir('auto')
subdir('methods')

# Without the folder itself on the include path, <search.h> is the C library's.
search_lib = static_library('search',
  'core.c', 'domain.c', 'history.c', 'open_set.c', 'search.c', 'shortlist.c',
  'numerics/linalg.c', 'policy/cma.c', auto_sources, method_sources,
  implicit_include_directories: false,
  dependencies: [base_dep, blas_dep, lapacke_dep], gnu_symbol_visibility: 'hidden')
search_dep = declare_dependency(link_with: search_lib,
  dependencies: [base_dep, blas_dep, lapacke_dep])
