#!/usr/bin/env bash
# Fuzzes the project's own readers with libFuzzer, ASan and UBSan. Needs clang and libclang-rt-dev.
# Usage: scripts/fuzz.sh [SECONDS FOR EACH] [TARGET]...
# Inputs that crash a target, and the corpora, are kept in build-fuzz/findings.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls tests/fuzz/seeds)

flags="-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -Wno-pass-failed"
flags+=" -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"
CC=clang CXX=clang++ configure build-fuzz -Doptimization=1 -Ddebug=true -Db_lundef=false \
    -Db_sanitize=address,undefined -Dc_args="$flags"

failed=()
for target in "${targets[@]}"; do
    ninja -C build-fuzz "tests/fuzz/fuzz_$target"
    mkdir -p "build-fuzz/findings/$target"
    "build-fuzz/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -timeout=10 \
        -artifact_prefix="build-fuzz/findings/$target-" \
        "build-fuzz/findings/$target" "tests/fuzz/seeds/$target" || failed+=("$target")
done
if ((${#failed[@]})); then
    echo "Faults found in: ${failed[*]}" >&2
    exit 1
fi
