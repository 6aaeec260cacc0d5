# Also shared, so that the Python peers evaluate and score through the same code as the driver.
tasks_lib = both_libraries('tasks', 'lattices.c', 'more_wild.c', 'nist.c', 'task.c',
  dependencies: [published_dep, problems_dep])
tasks_dep = declare_dependency(link_with: tasks_lib.get_static_lib(),
  dependencies: [published_dep, problems_dep])

executable('suites', 'main.c', dependencies: [tasks_dep, driver_dep])
executable('bbob', 'bbob.c', dependencies: [driver_dep, cc.find_library('dl', required: false)])
