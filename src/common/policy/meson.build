policy_lib = static_library('policy', 'maps.c', 'policy.c', 'rules.c', dependencies: config_dep)
policy_dep = declare_dependency(link_with: policy_lib, dependencies: config_dep)

# In the order that an exported header has them.
exported_lookup_files = files('lookup/table.h', 'lookup/stencil.h', 'lookup/repair.h',
  'lookup/query.h', 'lookup/formulas.h')
