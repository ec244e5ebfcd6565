#!/usr/bin/env bash
# Runs go test with these arguments and no cached results, and lists what was skipped. With CI=true, a skip fails.
set -euo pipefail
cd "$(dirname "$0")/.."

log=$(mktemp)
trap 'rm -f "$log"' EXIT

# Only -v reveals skips. The filter drops what else -v adds, and the packages with no tests.
go test -count=1 -timeout 20m -v "$@" 2>&1 | tee "$log" |
  { grep --line-buffered -Ev '^ *(=== [A-Z]+ |--- PASS)|^PASS$|\[no test files\]$' || true; }

if skipped=$(grep -E '^ *--- SKIP' "$log"); then
  printf '\nSkipped, for the reasons above:\n%s\n' "$skipped"
  [[ ${CI:-} != true ]] || { echo "error: CI allows no skipped test" >&2; exit 1; }
fi
