cmocka_dep = dependency('cmocka', required: false, disabler: true)
unit_dep = declare_dependency(include_directories: 'unit', dependencies: [cmocka_dep, base_dep])

subdir('fixtures')

foreach area : ['config', 'backends', 'runtime', 'methods', 'auto', 'problems', 'tool']
  subdir('unit' / area)
endforeach
subdir('fuzz')
