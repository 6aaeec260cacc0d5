if add_languages('fortran', required: false, native: false)
  shared_module('throw', 'throw.f90', override_options: 'b_sanitize=none')
  configure_file(input: 'throw.toml', output: 'throw.toml', copy: true)
endif
