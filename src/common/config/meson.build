jansson_dep = dependency('jansson')

config_lib = static_library('config',
  'config.c', 'constraint.c', 'contexts.c', 'description.c', 'formula.c', 'functions.c',
  'getters.c', 'known.c', 'node.c', 'objective.c', 'override.c', 'parameters.c', 'settings.c', 'space.c',
  'stored_model.c', 'toml.cpp',
  dependencies: [text_dep, display_dep, jansson_dep, dependency('muparser'),
    dependency('tomlplusplus', include_type: 'system')])
config_dep = declare_dependency(link_with: config_lib, dependencies: [text_dep, display_dep])
