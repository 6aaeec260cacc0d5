#!/bin/bash
# Builds and runs the source report's experiments, and puts the new rows into the tables of
# docs/report-methods.md. Arguments go to the program: `--method auto` renews only those rows.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
page=$root/docs/report-methods.md
rows=$root/build/bench/report/rows.md

ninja -C "$root/build" >&2
"$root/build/bench/report/experiments" "$@" | tee "$rows"
# A row is known by its problem and its search, or in the competition's table by the problem.
test -s "$rows"
awk -F ' [|] ' '
    { key = $2 ~ /^`/ ? $1 $2 : $1 }
    NR == FNR { if ($2 ~ /^[`0-9]/ && $1 != "| Problem") new[key] = $0; next }
    { print (key in new) ? new[key] : $0 }
' "$rows" "$page" >"$rows.page"
cp "$rows.page" "$page"
