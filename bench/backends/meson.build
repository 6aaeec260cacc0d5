overhead = executable('overhead', 'overhead.c', dependencies: backends_dep)
trivial_simulators = [executable('trivial', 'trivial.c', include_directories: includes),
  shared_module('trivial', 'trivial.c', include_directories: includes), pi_fmu]
configure_file(input: 'params.in', output: 'params.in', copy: true)

# meson test -C build --benchmark --suite backends --verbose
foreach name : ['plugin', 'fmu', 'persistent', 'command']
  configure_file(input: name + '.toml', output: name + '.toml', copy: true)
  benchmark(name, overhead, args: name + '.toml', depends: trivial_simulators,
    workdir: meson.current_build_dir(), suite: 'backends')
endforeach
