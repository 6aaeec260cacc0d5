cec_data = meson.project_source_root() / '../shared/cec2013'
test('functions', executable('test_functions', 'test_functions.c',
  c_args: '-DCEC_DATA="@0@"'.format(cec_data), dependencies: [unit_dep, functions_dep]),
  suite: 'problems')
