lookup_source = custom_target('lookup_source', output: 'lookup_source.inc', capture: true,
  input: ['policy/quote_lines.sed', exported_lookup_files], command: ['sed', '-f', '@INPUT@'])

tool_sources = files(
  'assignment.c',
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
  'policy.c',
  'policy/answer.c',
  'policy/c_header.c',
  'policy/c_syntax.c',
  'policy/c_tables.c',
  'policy/overview.c',
  'policy/records.c',
  'policy/stored.c',
  'probe_records.c',
  'single_run.c',
  'status.c', 'status_cases.c',
  'stop.c',
  'targets.c',
  'uncertainty/combinations.c',
  'uncertainty/dependence.c',
  'uncertainty/display.c',
  'uncertainty/local_fit.c',
  'uncertainty/neighbours.c',
  'uncertainty/null_space.c',
  'uncertainty/remarks.c',
  'uncertainty/scatter.c',
  'uncertainty/slopes.c',
  'uncertainty/student.c',
  'uncertainty/uncertainty.c',
  'writer.c',
)
analysis_lib = static_library('analysis', 'analysis/combine.c', 'analysis/distinct.c',
  'analysis/explain.c', 'analysis/failures.c', 'analysis/landscape.c', 'analysis/polynomial.c',
  'analysis/surroundings.c', 'analysis/question.c', 'analysis/progress.c',
  'analysis/reach.c', 'analysis/rescore.c', 'analysis/misses.c', 'analysis/robustness.c',
  dependencies: [search_dep, summary_dep, jansson_dep])
analysis_dep = declare_dependency(link_with: analysis_lib,
  dependencies: [search_dep, summary_dep, jansson_dep])
tool_deps = [
  allowed_dep,
  analysis_dep,
  backends_dep,
  csv_dep,
  import_dep,
  policy_dep,
]

mmopt_program = executable('mmopt', tool_sources, lookup_source,
  dependencies: [tool_deps, blas_startup_dep], install: true)

# In the build folder too, mmopt-report lies beside mmopt. packaging/ makes the one to install.
report_script = configure_file(input: '../../python/mmopt-report.in', output: 'report-script',
  configuration: {'PYTHON': python_path, 'PACKAGES': '../../python'})
custom_target('mmopt-report', input: report_script, output: 'mmopt-report',
  command: ['cp', '@INPUT@', '@OUTPUT@'], depends: [python_package, mmopt_program],
  build_by_default: true)
