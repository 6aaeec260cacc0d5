if add_languages('fortran', required: false, native: false)
  shared_module('throw', 'throw.f90', override_options: 'b_sanitize=none',
    install: true, install_dir: examples_dir / 'simulators/fortran')
  configure_file(input: 'throw.toml', output: 'throw.toml', copy: true)
endif
