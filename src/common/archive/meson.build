hdf5_dep = dependency('hdf5', language: 'c', version: '>= 1.10.7', include_type: 'system')
zlib_dep = dependency('zlib')

archive_dep = declare_dependency(dependencies: [base_dep, hdf5_dep, zlib_dep])
