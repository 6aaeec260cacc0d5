#!/usr/bin/env bash
# Runs the master's end-to-end tests under ThreadSanitizer, in build-threads/.
# Usage: scripts/test-threads.sh [MESON OPTION]...
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build='build-threads'
install_packages build report test
configure "$build" -Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Dc_args=-g1 \
    -Dcpp_args=-g1 "$@"
ninja -C "$build" src/master/mmopt-mpi src/tool/mmopt \
    tests/fixtures/{stuck-mmopt-mpi,libmoody.so,libcluster_faults.so}

# Reports go to files, as many tests kill the run or expect it to fail.
reports=$PWD/$build/races
rm -rf "$reports"
mkdir "$reports"
export TSAN_OPTIONS="log_path=$reports/report:suppressions=$PWD/tests/thread-suppressions.txt"

# The sanitizer needs an address space that newer kernels randomise too widely.
export -f run_pytest test_python
status=0
setarch -R bash -c 'run_pytest "$@"' - "$build" tests/e2e/test_{run,stopping,stalls,known_points}.py \
    tests/e2e/test_kills.py::test_kills_at_random_moments || status=1
if compgen -G "$reports/*" >/dev/null; then
    cat "$reports"/*
    status=1
fi
exit "$status"
