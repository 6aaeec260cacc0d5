jansson_dep = dependency('jansson')

config_lib = static_library('config',
  'config.c', 'contexts.c', 'description.c', 'getters.c', 'goal.c', 'maps.c', 'node.c', 'override.c',
  'parameters.c', 'relations.c', 'series.c', 'secrets.c', 'settings.c', 'stored_model.c', 'toml.cpp',
  'scenario_sheet.c', 'scenarios.c', 'variable_use.c',
  dependencies: [problem_dep, display_dep, jansson_dep,
    dependency('tomlplusplus', include_type: 'system')])
config_dep = declare_dependency(link_with: config_lib, dependencies: [problem_dep, display_dep])
