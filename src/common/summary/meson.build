summary_lib = static_library('summary', 'case_table.c', 'effects.c', 'findings.c', 'listing.c', 'optima_table.c',
  'outlook.c',
  dependencies: [archive_dep, config_dep, display_dep])
summary_dep = declare_dependency(link_with: summary_lib,
  dependencies: [archive_dep, config_dep, display_dep])
