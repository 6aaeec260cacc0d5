# compare.py loads this.
families_plugin = shared_module('families', 'families.c', dependencies: linalg_dep)
