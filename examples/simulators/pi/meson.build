pi_fmu = custom_target('pi.fmu',
  input: ['modelDescription.xml', shared_module('pi', 'pi.c', dependencies: math_dep)],
  output: 'pi.fmu', command: [find_program('pack_fmu.py'), '@INPUT@', '@OUTPUT@'],
  install: true, install_dir: examples_dir / 'simulators/pi')
configure_file(input: 'pi.toml', output: 'pi.toml', copy: true)
configure_file(input: 'fit.toml', output: 'fit.toml', copy: true)
subdir('experiments')
