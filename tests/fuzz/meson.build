# scripts/fuzz.sh builds these with libFuzzer. In other builds each runs a short, fixed series.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

foreach name, target : {
  'checkpoint': [rig_dep, 100],
  'config': [backends_dep, 1000],
  'fmu_description': [[backends_dep, readers_dep], 1000],
  'journal': [rig_dep, 300],
  'results': [[backends_dep, readers_dep], 1000],
  'sheet': [text_dep, 1000],
  'template': [[backends_dep, readers_dep], 1000],
}
  program = executable('fuzz_' + name, 'fuzz_@0@.c'.format(name), with_libfuzzer ? [] : 'mutate.c',
    dependencies: target[0], link_args: with_libfuzzer ? '-fsanitize=fuzzer' : [])
  test('fuzz_' + name, program, suite: 'fuzz', timeout: 120,
    args: [meson.current_source_dir() / 'seeds' / name, target[1].to_string()])
endforeach
