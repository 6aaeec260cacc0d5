import_lib = static_library('import', 'gathering.c', 'known.c', dependencies: archive_dep)
import_dep = declare_dependency(link_with: import_lib, dependencies: archive_dep)
