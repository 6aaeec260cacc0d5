# On Debian, plain hdf5 is the parallel build once that is installed, as libsundials-dev has it.
# That would tie every program to the system's MPI.
hdf5_dep = dependency('hdf5-serial', version: '>= 1.10.7', include_type: 'system', required: false)
if not hdf5_dep.found()
  hdf5_dep = dependency('hdf5', language: 'c', version: '>= 1.10.7', include_type: 'system')
endif
zlib_dep = dependency('zlib')

archive_lib = static_library('archive', 'agreement.c', 'archive.c', 'disk.c', 'files.c', 'journal.c',
  'layout.c', 'lock.c', 'lock_holder.c', 'outputs.c', 'parts.c', 'problem.c', 'samples.c', 'store.c', 'tail.c',
  'traces.c', 'trial_scorer.c', 'trial_screens.c', 'trials.c',
  dependencies: [config_dep, hdf5_dep, zlib_dep, dependency('threads')])
archive_dep = declare_dependency(link_with: archive_lib, dependencies: [config_dep, zlib_dep])
