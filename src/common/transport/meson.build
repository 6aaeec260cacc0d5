# The mpicc on PATH comes first, so that a loaded module wins over the system's MPI.
mpi_dep = dependency('mpi', language: 'c', method: 'config-tool', required: false)
mpicc = find_program('mpicc', required: false)
if not mpi_dep.found() and mpicc.found()
  # Older versions of Meson can ask only Open MPI's wrapper for its flags, not MPICH's or Intel's.
  mpi_compile_args = []
  mpi_link_args = []
  foreach word : run_command(mpicc, '-show', check: true).stdout().replace('"', '').split()
    if word.startswith('-I')
      mpi_compile_args += word
    elif word.startswith('-L')
      mpi_link_args += [word, '-Wl,-rpath,' + word.substring(2)]
    elif word.startswith('-l')
      mpi_link_args += word
    endif
  endforeach
  mpi_dep = declare_dependency(compile_args: mpi_compile_args, link_args: mpi_link_args)
elif not mpi_dep.found()
  mpi_dep = dependency('mpi', language: 'c')
endif
# With ULFM, a run outlives a worker's death.
has_ulfm = cc.has_function('MPIX_Comm_ack_failed', dependencies: mpi_dep,
  prefix: '#include <mpi.h>\n#include <mpi-ext.h>')

transport_lib = static_library('transport', 'transport.c', 'launcher.c', 'local.c', 'message.c', 'mpi.c',
  'watch.c', c_args: has_ulfm ? ['-DMMOPT_HAVE_ULFM'] : [], dependencies: [config_dep, mpi_dep.as_system()])
transport_dep = declare_dependency(link_with: transport_lib, dependencies: config_dep)
