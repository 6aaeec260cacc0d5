#!/usr/bin/env bash
# Checks all code with clang-format, shellcheck, flake8, mypy and clang-tidy.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages build report test lint
[[ -f build/compile_commands.json ]] || configure build

sources() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

check_format() {
    sources '*.c' '*.h' '*.cpp' | xargs clang-format --dry-run --Werror
}

check_shell() {
    sources '*.sh' '*.bash' '*.sbatch' .ci/run | xargs shellcheck --external-sources
}

check_python_style() {
    sources '*.py' | xargs /usr/bin/python3 -m flake8
}

# Outside the package, modules import one another by plain names, so each folder is checked alone.
check_python_types() {
    local folder status=0
    for folder in $(sources '*.py' ':!tests' ':!python/mmopt' | xargs dirname | sort -u); do
        /usr/bin/python3 -m mypy --cache-dir build/mypy "$folder"/*.py || status=1
    done
    /usr/bin/python3 -m mypy --cache-dir build/mypy python/mmopt || status=1
    return "$status"
}

check_c() {
    sources '*.c' '*.cpp' | xargs -P "$(nproc)" -n 4 clang-tidy -p build --quiet 2>&1 |
        sed '/^[0-9]* warnings\? generated\.$/d'
}

failed=()
for check in format shell python_style python_types c; do
    echo "Checking $check"
    "check_$check" || failed+=("$check")
done
if ((${#failed[@]})); then
    echo "Lint failed: ${failed[*]}" >&2
    exit 1
fi
echo "Lint passed"
