foreach name, tested : {'audit': checker_dep, 'functions': functions_dep,
    'gearshift': gearshift_dep, 'suites': [checker_dep, tasks_dep], 'trial': problems_dep}
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
    dependencies: [unit_dep, tested]), suite: 'problems')
endforeach

shared_module('noisy_wells', 'noisy_wells.c', dependencies: base_dep)
