test('library', executable('test_library', 'test_library.c',
  dependencies: [unit_dep, mmopt_library_dep]), suite: 'tool')
