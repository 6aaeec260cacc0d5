tool_sources = files(
  'check.c',
  'command.c',
  'condition.c',
  'eval.c',
  'explanation_text.c',
  'export.c',
  'filter.c',
  'init.c',
  'main.c',
  'merge.c',
  'optima.c',
  'optima_records.c',
  'probe_records.c',
  'single_run.c',
  'status.c',
  'stop.c',
  'writer.c',
)
analysis_lib = static_library('analysis', 'analysis/combine.c', 'analysis/distinct.c',
  'analysis/explain.c', 'analysis/failures.c', 'analysis/landscape.c', 'analysis/polynomial.c',
  'analysis/surroundings.c', 'analysis/probes.c', 'analysis/progress.c',
  'analysis/reach.c', 'analysis/rescore.c',
  dependencies: [search_dep, summary_dep, jansson_dep])
analysis_dep = declare_dependency(link_with: analysis_lib,
  dependencies: [search_dep, summary_dep, jansson_dep])
tool_deps = [
  analysis_dep,
  backends_dep,
  csv_dep,
  import_dep,
]

mmopt_program = executable('mmopt', tool_sources, dependencies: [tool_deps, blas_startup_dep],
  install: true)

# mmopt-report is scripts/report/ in one file, beside the mmopt that it calls. Debian's modules
# belong to Debian's Python, which may not be the first on PATH.
report_python = '/usr/bin/env python3'
foreach name : ['python3', '/usr/bin/python3']
  candidate = find_program(name, required: false)
  if candidate.found() and run_command(candidate, '-c', 'import h5py, jinja2, matplotlib',
      check: false).returncode() == 0
    report_python = run_command(candidate, '-c', 'import sys; print(sys.executable)',
      check: true).stdout().strip()
    break
  endif
endforeach
report_folder = meson.project_source_root() / 'scripts/report'
report_sources = []
foreach name : ['__main__.py', 'answer.py', 'drawing.py', 'effects.py', 'history.py', 'maps.py',
    'page.py', 'run.py', 'wording.py', 'page.css', 'page.html', 'page.js', 'parts.html']
  report_sources += report_folder / name
endforeach
custom_target('mmopt-report', output: 'mmopt-report', depend_files: report_sources,
  command: [find_program('python3'), '-m', 'zipapp', report_folder, '-p', report_python,
    '-o', '@OUTPUT@'],
  install: true, install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
