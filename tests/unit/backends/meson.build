faulty_plugin = shared_module('faulty', 'faulty_plugin.c', include_directories: includes)
shared_module('hybrid_fmu', 'hybrid_fmu.c', dependencies: math_dep)
shared_module('strict_fmu', 'strict_fmu.c', dependencies: math_dep)

foreach name : ['isolation', 'measure', 'results', 'template']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
    c_args: '-DPLUGIN="@0@"'.format(faulty_plugin.full_path()),
    dependencies: [unit_dep, backends_dep, readers_dep]),
    depends: faulty_plugin, suite: 'backends', timeout: 120)
endforeach
