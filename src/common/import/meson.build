import_lib = static_library('import', 'known.c', dependencies: config_dep)
import_dep = declare_dependency(link_with: import_lib, dependencies: config_dep)
