drive_dep = declare_dependency(dependencies: [unit_dep, search_dep],
  link_with: static_library('drive', 'drive.c', dependencies: [unit_dep, search_dep]))
one_thread = {'OPENBLAS_NUM_THREADS': '1'}

conformance = executable('conformance', 'conformance.c', dependencies: drive_dep)
foreach method : ['auto', 'hierarchical', 'niching-ce', 'two-phase-ce', 'cluster-ce', 'mixture-ce',
                  'ce', 'de', 'de-nrand', 'sample']
  test('conformance of ' + method, conformance, args: method, env: one_thread, suite: 'methods',
    timeout: 300)
endforeach

foreach name : ['behaviour', 'clustering', 'surrogates']
  test(name, executable(name, name + '.c', dependencies: [drive_dep, problems_dep]),
    env: one_thread, suite: 'methods', timeout: 300)
endforeach

executable('fit_models', 'fit_models.c', dependencies: search_dep)
