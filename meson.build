project('mmopt', 'c', 'cpp',
  version: '0.2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DMMOPT_VERSION="@0@"'.format(meson.project_version()),
  language: ['c', 'cpp'])
add_project_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wformat=2', '-fopenmp-simd',
  '-fno-math-errno', language: 'c')
includes = include_directories('include', 'src')
examples_dir = get_option('datadir') / 'mmopt/examples'

subdir('python')
subdir('src')
if get_option('wheel')
  subdir('packaging/wheel')
  subdir_done()
endif
subdir('examples')
subdir('packaging')
if get_option('tests')
  subdir('bench')
  subdir('tests')
endif
