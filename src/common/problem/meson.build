problem_lib = static_library('problem',
  'comparison.c', 'constraint.c', 'evaluator.cpp', 'fit_formula.c', 'formula.c', 'functions.c', 'objective.c',
  'outer_function.c', 'pieces.c', 'scope.c', 'signs.c', 'space.c', 'spelling.c', 'target.c', 'trace_fit.c',
  dependencies: [text_dep, dependency('muparser')])
problem_dep = declare_dependency(link_with: problem_lib, dependencies: text_dep)
