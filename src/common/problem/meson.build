problem_lib = static_library('problem',
  'constraint.c', 'evaluator.cpp', 'formula.c', 'functions.c', 'objective.c', 'space.c',
  dependencies: [text_dep, dependency('muparser')])
problem_dep = declare_dependency(link_with: problem_lib, dependencies: text_dep)
