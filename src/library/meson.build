# The static libraries beneath hide their symbols, so only the mmopt_ functions are exported.
mmopt_library = shared_library('mmopt', 'blas_threads.c', 'describe.c', 'loop.c',
  dependencies: [search_dep, dependency('threads')], version: meson.project_version(), install: true)
mmopt_library_dep = declare_dependency(link_with: mmopt_library, include_directories: includes)

install_headers('../../include/mmopt/search.h', subdir: 'mmopt')
import('pkgconfig').generate(name: 'mmopt',
  description: 'Ask/tell search for several distinct optima',
  libraries: ['-L${libdir}', '-lmmopt', '-Wl,-rpath,${libdir}'])
