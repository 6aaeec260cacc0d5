policy_lib = static_library('policy', 'maps.c', 'policy.c', 'rules.c', dependencies: config_dep)
policy_dep = declare_dependency(link_with: policy_lib, dependencies: config_dep)
