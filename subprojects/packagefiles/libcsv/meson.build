project('libcsv', 'c', default_options: ['warning_level=0', 'werror=false'])

csv_dep = declare_dependency(link_with: static_library('csv', 'libcsv.c'),
  include_directories: include_directories('.', is_system: true))
