tool_sources = files(
  'command.c',
  'main.c',
)
tool_deps = [
  display_dep,
]

mmopt_program = executable('mmopt', tool_sources, dependencies: tool_deps, install: true)
