subdir('auto')
subdir('methods')

search_lib = static_library('search', auto_sources, method_sources,
  dependencies: [base_dep, blas_dep, lapacke_dep], gnu_symbol_visibility: 'hidden')
search_dep = declare_dependency(link_with: search_lib,
  dependencies: [base_dep, blas_dep, lapacke_dep])
