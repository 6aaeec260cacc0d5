#!/usr/bin/env bash
# Installs missing packages, builds, and runs the unit and end-to-end tests.
# Usage: scripts/test.sh [--sanitize] [MESON OPTION]...
# --sanitize uses a second build, under AddressSanitizer and UndefinedBehaviorSanitizer.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

build=build
if [[ ${1:-} == --sanitize ]]; then
    shift
    build='build-sanitize'
    set -- -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
        -Dc_args=-g1 -Dcpp_args=-g1 "$@"
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    # Open MPI leaks from modules that it unloads, which no suppression can name. So only
    # processes that mpirun did not start are checked for leaks.
    export OMPI_MCA_mca_base_env_list=LSAN_OPTIONS=detect_leaks=0
fi

install_packages build report test
configure "$build" "$@"
ninja -C "$build" -k 0

unit=$build/meson-logs/testlog.junit.xml
end_to_end=$build/meson-logs/pytest.junit.xml
rm -f "$unit" "$end_to_end"
status=0
meson test -C "$build" --no-rebuild --print-errorlogs --timeout-multiplier 10 || status=1
run_pytest "$build" tests/e2e --junitxml "$end_to_end" || status=1
"$(test_python)" scripts/count_tests.py "$unit" "$end_to_end"
exit "$status"
