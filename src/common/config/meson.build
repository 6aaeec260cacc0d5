config_dep = declare_dependency(dependencies: text_dep)
