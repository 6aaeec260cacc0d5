subdir('gearshift')
subdir('simulators')
subdir('library')
