backends_lib = static_library('backends',
  'backend.c', 'folder.c', 'formula.c', 'leak.c', 'model.c', 'plugin.c', 'process.c', 'schema.c',
  'simulator.c', 'builtin/builtin.c',
  'isolation/channel.c', 'isolation/environment.c', 'isolation/guardian.c', 'isolation/host.c',
  'isolation/keep.c', 'isolation/link.c', 'isolation/printed.c', 'isolation/stamps.c',
  'isolation/supervisor.c',
  dependencies: [config_dep, display_dep, functions_dep, cc.find_library('dl')])
backends_dep = declare_dependency(link_with: backends_lib, dependencies: config_dep)
