rig_dep = declare_dependency(sources: 'rig.c', include_directories: '.',
  dependencies: [master_dep, backends_dep])

foreach name, tested : {'agreement': master_dep, 'scheduler': master_dep, 'restarts': rig_dep}
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [unit_dep, tested]),
    suite: 'runtime', timeout: 120)
endforeach
