foreach name, tested : {'display': display_dep, 'library': [mmopt_library_dep, blas_dep],
    'library_memory': [mmopt_library_dep, blas_dep]}
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
    dependencies: [unit_dep, tested]), suite: 'tool')
endforeach
