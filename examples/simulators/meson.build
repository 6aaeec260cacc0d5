# These two need compiling, so their configs are copied to the build folder, beside the result.
subdir('pi')
subdir('fortran')
