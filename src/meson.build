# Each folder defines one dependency and uses only those above it.
subdir('common/base')
subdir('common/display')
subdir('master/search')
subdir('common/config')
subdir('common/archive')
subdir('worker/backends')
subdir('master')
subdir('tool')
