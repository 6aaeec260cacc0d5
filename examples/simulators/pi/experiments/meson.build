records = ['list.csv']
foreach name : ['step', 'ramp', 'swing']
  records += [name + '-setpoint.csv', name + '-record.csv']
endforeach
foreach name : records
  configure_file(input: name, output: name, copy: true,
    install_dir: examples_dir / 'simulators/pi/experiments')
endforeach
