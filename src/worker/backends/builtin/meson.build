functions_lib = static_library('functions', 'composition.c', 'functions.c',
  dependencies: base_dep, gnu_symbol_visibility: 'hidden')
functions_dep = declare_dependency(link_with: functions_lib, dependencies: base_dep)
