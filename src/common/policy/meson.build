policy_deps = [archive_dep, config_dep, display_dep]
policy_lib = static_library('policy', 'filling.c', 'gaps.c', 'maps.c', 'policy.c', 'rules.c',
  'summary.c', dependencies: policy_deps)
policy_dep = declare_dependency(link_with: policy_lib, dependencies: policy_deps)

# In the order that an exported header has them.
exported_lookup_files = files('lookup/table.h', 'lookup/stencil.h', 'lookup/repair.h',
  'lookup/query.h', 'lookup/formulas.h')
