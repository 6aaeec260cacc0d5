mpi_dep = dependency('mpi', language: 'c', include_type: 'system')
# With ULFM, a run outlives a worker's death.
has_ulfm = cc.has_function('MPIX_Comm_ack_failed', dependencies: mpi_dep,
  prefix: '#include <mpi.h>\n#include <mpi-ext.h>')

link_lib = static_library('link', 'link.c', 'local.c', 'message.c', 'mpi.c', 'watch.c',
  c_args: has_ulfm ? ['-DMMOPT_HAVE_ULFM'] : [], dependencies: [config_dep, mpi_dep])
link_dep = declare_dependency(link_with: link_lib, dependencies: config_dep)
