#!/bin/sh
# Kills runs at random moments (300 unless given), and once at each write, sync and rename.
# Every run has to resume to the samples of an undisturbed one. Build first.
set -eu
cd "$(dirname "$0")/.."
MMOPT_KILLS=${1:-300} exec /usr/bin/python3 -m pytest -q -s tests/e2e/test_kills.py
