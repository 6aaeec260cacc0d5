math_dep = cc.find_library('m')
blas_dep = dependency('openblas')
# Some OpenBLAS builds carry LAPACKE; Debian's does not.
lapacke_dep = dependency('lapacke', required: not cc.has_function('LAPACKE_dsyevr', dependencies: blas_dep))
random123_dep = declare_dependency()
if not cc.has_header('Random123/philox.h')
  random123_dep = subproject('random123').get_variable('random123_dep')
endif

base_lib = static_library('base', 'axis.c', 'codec.c', 'error.c', 'memory.c', 'rng.c',
  'statistics.c', '../search_options.c',
  include_directories: includes, dependencies: random123_dep, gnu_symbol_visibility: 'hidden')
base_dep = declare_dependency(link_with: base_lib, include_directories: includes,
  dependencies: math_dep)
linalg_dep = declare_dependency(dependencies: [base_dep, blas_dep, lapacke_dep],
  link_with: static_library('linalg', 'linalg.c', dependencies: [base_dep, blas_dep, lapacke_dep],
    gnu_symbol_visibility: 'hidden'))
blas_startup_dep = declare_dependency(sources: 'blas_startup.c', dependencies: [base_dep, blas_dep])
