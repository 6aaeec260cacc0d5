#!/usr/bin/env bash
# Installs missing packages, builds, and tunes the gear-shift example under mpirun.
# Usage: [RANKS=32] scripts/run-example.sh [OPTION OF mmopt-mpi]...
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages build report
configure build
ninja -C build src/master/mmopt-mpi src/tool/mmopt src/tool/mmopt-report \
    examples/gearshift/libgearshift.so >&2

# The master needs little time, so it shares a core with a worker.
ranks=${RANKS:-$(($(nproc) + 1))}
allow_mpirun
mpirun -np "$ranks" build/src/master/mmopt-mpi examples/gearshift/gearshift.toml "$@"

# mmopt-report's first line names a Python that has h5py and Matplotlib.
python=$(sed -n '1s/^#! *//p' build/src/tool/mmopt-report)
cat >&2 <<END

The run is saved in examples/gearshift/gearshift.h5; delete that to start afresh. Next:
  $python examples/gearshift/plot.py examples/gearshift/gearshift.h5 -o build/shifts.png
  build/src/tool/mmopt optima examples/gearshift/gearshift.h5 --explain
  build/src/tool/mmopt-report examples/gearshift/gearshift.h5 -o build/report.html
END
