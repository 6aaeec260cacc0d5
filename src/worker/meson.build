worker_lib = static_library('worker', 'worker.c', dependencies: [backends_dep, display_dep, transport_dep])
worker_dep = declare_dependency(link_with: worker_lib, dependencies: [backends_dep, transport_dep])
