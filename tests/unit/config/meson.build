foreach name : ['config', 'description', 'secrets', 'formula', 'known', 'objective', 'pieces',
    'policy', 'relations', 'sheet']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), 'load.c',
    dependencies: [unit_dep, import_dep, policy_dep]), suite: 'config')
endforeach
