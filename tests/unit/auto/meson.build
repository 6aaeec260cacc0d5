foreach name : ['base', 'models', 'numerics', 'resuming', 'rims', 'searches', 'stopping',
                'terms', 'valley', 'workers']
  test('auto ' + name, executable('test_' + name, 'test_' + name + '.c', dependencies: drive_dep),
    env: one_thread, suite: 'auto', timeout: 300)
endforeach
