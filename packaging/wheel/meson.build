# What `pip install` adds to the programs: the package, with its own copy of what it calls.
package_dir = import('python').find_installation().get_install_dir(pure: false, subdir: 'mmopt')
foreach folder, names : package_files
  foreach name : names
    install_data(meson.project_source_root() / 'python/mmopt' / folder / name,
      install_dir: package_dir / folder)
  endforeach
endforeach
foreach name, built : {'libmmopt.so': mmopt_library, 'mmopt': mmopt_program}
  custom_target('native-' + name, input: built, output: name, command: ['cp', '@INPUT@', '@OUTPUT@'],
    install: true, install_dir: package_dir / 'native')
endforeach
