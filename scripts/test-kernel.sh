#!/usr/bin/env bash
# Runs the search's tests on OpenBLAS's Nehalem kernel. It rounds differently from the kernels of
# newer processors, so a test that passes by luck is likely to fail on one of the two.
# Usage: scripts/test-kernel.sh [MESON OPTION]...
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

if [[ $(uname -m) != x86_64 ]]; then
    echo "Skipped: the Nehalem kernel is for x86-64"
    exit 0
fi

install_packages build report test
configure build "$@"
ninja -C build

export OPENBLAS_CORETYPE=Nehalem
if [[ $(OPENBLAS_VERBOSE=2 build/src/master/mmopt-mpi --version 2>&1) != *"Core: Nehalem"* ]]; then
    echo "This OpenBLAS cannot change its kernel; it needs to be built with DYNAMIC_ARCH" >&2
    exit 1
fi

status=0
meson test -C build --no-rebuild --print-errorlogs --timeout-multiplier 10 --suite auto || status=1
run_pytest build tests/e2e/test_search_quality.py || status=1
exit "$status"
