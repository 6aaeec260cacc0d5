# Debian's modules belong to Debian's Python, which may not be the first on PATH.
python = find_program('python3')
foreach candidate : [python, find_program('/usr/bin/python3', required: false)]
  if candidate.found() and run_command(candidate, '-c', 'import h5py, jinja2, matplotlib',
      check: false).returncode() == 0
    python = candidate
    break
  endif
endforeach
python_path = run_command(python, '-c', 'import sys; print(sys.executable)',
  check: true).stdout().strip()

package_files = {
  '.': ['__init__.py'],
  'report': ['__init__.py', '__main__.py', 'answer.py', 'drawing.py', 'effects.py', 'history.py',
    'maps.py', 'page.py', 'run.py', 'wording.py', 'page.css', 'page.html', 'page.js', 'parts.html'],
}

prefix = get_option('prefix')
site_dir = run_command(python, files('site_folder.py'), prefix, check: true).stdout().strip()
package_sources = []
foreach folder, names : package_files
  foreach name : names
    package_sources += files('mmopt' / folder / name)
    install_data('mmopt' / folder / name, install_dir: site_dir / 'mmopt' / folder)
  endforeach
endforeach

# PYTHONPATH=build/python gives the package without installing it.
python_package = custom_target('package', output: 'package.stamp', depend_files: package_sources,
  command: ['sh', '-c', 'cp -R "$1" "$2" && touch "$3"', 'sh', meson.current_source_dir() / 'mmopt',
    '@OUTDIR@', '@OUTPUT@'], build_by_default: true)

relative_path = [python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))']
packages = run_command(relative_path, site_dir, prefix / get_option('bindir'), check: true)
configure_file(input: 'mmopt-report.in', output: 'mmopt-report',
  configuration: {'PYTHON': python_path, 'PACKAGES': packages.stdout().strip()},
  install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
