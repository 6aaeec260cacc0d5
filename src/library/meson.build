# The static libraries beneath hide their symbols, so only the mmopt_ functions are exported.
# arena.h says why the allocating functions are wrapped.
mmopt_library = shared_library('mmopt', 'answer.c', 'arena.c', 'blas.c', 'describe.c', 'handle.c',
  'loop.c',
  link_args: '-Wl,--wrap=calloc,--wrap=reallocarray,--wrap=free,--wrap=tsearch,--wrap=tdelete',
  dependencies: [search_dep, dependency('threads')], version: meson.project_version(),
  install: not get_option('wheel'))
mmopt_library_dep = declare_dependency(link_with: mmopt_library, include_directories: includes)

if not get_option('wheel')
  install_headers('../../include/mmopt/search.h', subdir: 'mmopt')
  import('pkgconfig').generate(name: 'mmopt',
    description: 'Ask/tell search for several distinct optima',
    libraries: ['-L${libdir}', '-lmmopt', '-Wl,-rpath,${libdir}'])
endif
