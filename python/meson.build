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
  '': ['__init__.py', 'archive.py', 'bounds.py', 'constraints.py', 'evaluation.py', 'handle.py',
    'library.py', 'optimize.py', 'program.py', 'py.typed', 'results.py', 'search.py'],
  'report': ['__init__.py', '__main__.py', 'arrivals.py', 'branches.py', 'card.py', 'drawing.py',
    'effects.py', 'history.py', 'maps.py', 'page.py', 'parallel.py', 'run.py', 'tables.py',
    'traces.py', 'verdict.py', 'wording.py', 'branches.js', 'page.css', 'page.html', 'page.js',
    'parts.html'],
}
package_sources = []
foreach folder, names : package_files
  foreach name : names
    package_sources += files('mmopt' / folder / name)
  endforeach
endforeach

# PYTHONPATH=build/python gives the package without installing it. Wherever the package is, its
# folder native/ has the library and the program that it was built with, or links to them.
python_package = custom_target('package', output: 'package.stamp', depend_files: package_sources,
  command: ['sh', files('stage.sh'), meson.current_source_dir() / 'mmopt', '@OUTDIR@'],
  build_by_default: true)
