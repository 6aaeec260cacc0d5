project('random123')

random123_dep = declare_dependency(
  include_directories: include_directories('include', is_system: true))
