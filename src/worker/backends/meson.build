backends_sources = files(
  'backend.c', 'model.c', 'registry.c', 'simulator.c', 'variants.c',

  'builtin/builtin.c',

  'command/command.c', 'command/field.c', 'command/inputs.c', 'command/plain.c',
  'command/pairs.c', 'command/placeholder.c',
  'command/program.c', 'command/reading.c', 'command/results.c', 'command/results_keys.c',
  'command/session.c', 'command/template.c',

  'fmu/co_simulation.c', 'fmu/compatibility.c', 'fmu/description.c', 'fmu/element.c',
  'fmu/equations.c', 'fmu/experiment.c', 'fmu/fmu.c', 'fmu/inputs.c', 'fmu/instance.c',
  'fmu/integrator.c', 'fmu/library.c', 'fmu/log.c', 'fmu/model_exchange.c', 'fmu/package.c',
  'fmu/parameters.c', 'fmu/port.c', 'fmu/python.c', 'fmu/recording.c',

  'formula/formula.c',

  'plugin/plugin.c',

  'isolation/channel.c', 'isolation/environment.c', 'isolation/file_watch.c',
  'isolation/guardian.c', 'isolation/host.c', 'isolation/library_path.c', 'isolation/link.c',
  'isolation/run_snapshot.c', 'isolation/supervisor.c', 'isolation/wear.c',

  'signal/columns.c', 'signal/matlab.c', 'signal/matrix.c', 'signal/measure.c',
  'signal/measure_keys.c', 'signal/measured.c', 'signal/misfit.c', 'signal/modelica.c', 'signal/projection.c', 'signal/recording.c',
  'signal/signal.c', 'signal/timeline.c', 'signal/trace.c',

  'system/capture.c', 'system/folder.c', 'system/leak_watch.c', 'system/process.c',
  'system/shared_library.c')
readers_dep = [dependency('jansson'), dependency('libpcre2-8'), dependency('libxml-2.0'),
  dependency('libzip'), dependency('matio', include_type: 'system'), csv_dep]

# SUNDIALS has no pkg-config file. CVODE's library holds the serial vector and the linear solvers
# too, and the core is a library of its own from version 7 on. Static ones are preferred, since a
# simulator that brings a SUNDIALS with the same soname would be given this one.
cvode_dep = [cc.find_library('sundials_cvode', static: true, required: false),
  cc.find_library('sundials_core', static: true, required: false), math_dep]
if not cc.has_function('CVode', dependencies: cvode_dep)
  cvode_dep = [cc.find_library('sundials_cvode'), cc.find_library('sundials_core', required: false)]
endif
# Where version 7 or later was built with MPI, even its serial headers and its core need MPI.
if not cc.check_header('cvode/cvode.h')
  cvode_dep += dependency('mpi', language: 'c')
endif

backends_lib = static_library('backends', backends_sources,
  dependencies: [config_dep, display_dep, functions_dep, readers_dep, cvode_dep,
    cc.find_library('dl')])
# Without -fPIC a program has its own copies of the C library's variables, such as optarg, which a
# plugin would not see; see system/shared_library.h.
backends_dep = declare_dependency(link_with: backends_lib, dependencies: config_dep,
  compile_args: '-fPIC')
