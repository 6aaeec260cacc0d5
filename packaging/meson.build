# What `meson install` adds to the programs, the library and the examples' compiled parts.
top = meson.project_source_root()
data_dir = get_option('datadir')

install_headers(top / 'include/mmopt/simulator.h', subdir: 'mmopt')
install_man('mmopt.1', 'mmopt-mpi.1', 'mmopt-report.1')
install_subdir(top / 'docs', install_dir: data_dir / 'doc/mmopt')
install_data(top / 'CHANGELOG.md', install_dir: data_dir / 'doc/mmopt')
foreach program : ['mmopt', 'mmopt-mpi', 'mmopt-report']
  install_data('completion.bash', rename: program,
    install_dir: data_dir / 'bash-completion/completions')
endforeach

# Running an example in place leaves archives beside it, so the files are listed.
example_files = {
  'gearshift': ['calibration.c', 'calibration.h', 'driveline.c', 'driveline.h', 'plot.py',
    'plugin.c', 'shift.c', 'shift.h'],
  'library': ['himmelblau.c'],
  'simulators/fortran': ['throw.f90', 'throw.toml'],
  'simulators/ngspice': ['amplifier.cir', 'amplifier.toml', 'filter.cir', 'filter.toml'],
  'simulators/pi': ['fit.toml', 'modelDescription.xml', 'pack_fmu.py', 'pi.c', 'pi.toml'],
  'simulators/python': ['absorber.py', 'absorber.toml'],
  'slurm': ['mmopt.sbatch'],
}
foreach folder, names : example_files
  foreach name : names
    install_data(top / 'examples' / folder / name, install_dir: examples_dir / folder)
  endforeach
endforeach

# Once installed, the gear shift's plugin lies beside its configs.
foreach name : ['gearshift.toml', 'contexts.toml']
  custom_target(name, input: top / 'examples/gearshift' / name, output: name, capture: true,
    command: ['sed', 's|"[^"]*/libgearshift.so"|"./libgearshift.so"|', '@INPUT@'],
    install: true, install_dir: examples_dir / 'gearshift')
endforeach

# The Python package. Its links are relative, so the prefix can be moved.
prefix = get_option('prefix')
site_dir = get_option('python_dir')
if site_dir == ''
  site_dir = run_command(python, files('site_folder.py'), prefix, check: true).stdout().strip()
endif
foreach folder, names : package_files
  foreach name : names
    install_data(top / 'python/mmopt' / folder / name, install_dir: site_dir / 'mmopt' / folder)
  endforeach
endforeach
relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))']
native_dir = prefix / site_dir / 'mmopt/native'
foreach name, target : {'mmopt': get_option('bindir') / 'mmopt',
    'libmmopt.so': get_option('libdir') / 'libmmopt.so.' + meson.project_version()}
  link = run_command(relative_path, prefix / target, native_dir, check: true).stdout().strip()
  install_symlink(name, pointing_to: link, install_dir: native_dir)
endforeach
packages = run_command(relative_path, prefix / site_dir, prefix / get_option('bindir'), check: true)
configure_file(input: top / 'python/mmopt-report.in', output: 'mmopt-report',
  configuration: {'PYTHON': python_path, 'PACKAGES': packages.stdout().strip()},
  install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
