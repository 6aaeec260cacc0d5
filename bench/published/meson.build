published_lib = static_library('published', 'cec_2006.c', 'classics.c', 'designs.c',
  'hock_schittkowski.c', 'more_garbow_hillstrom.c', 'published.c', dependencies: base_dep)
published_dep = declare_dependency(link_with: published_lib, include_directories: '..',
  dependencies: base_dep)
