display_lib = static_library('display', 'table.c', 'text.c', dependencies: base_dep)
display_dep = declare_dependency(link_with: display_lib, dependencies: base_dep)
