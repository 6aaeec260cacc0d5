driver_lib = static_library('driver', 'arguments.c', 'driver.c', dependencies: search_dep)
driver_dep = declare_dependency(link_with: driver_lib, include_directories: '..',
  dependencies: search_dep)
