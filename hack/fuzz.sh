#!/usr/bin/env bash
# Runs each fuzz target for a time, such as 10s. go test fuzzes only one at once.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -rEo --include '*_test.go' '^func Fuzz[[:alnum:]_]*' api cmd pkg test | while IFS=: read -r file target; do
  echo "${target#func }"
  go test -run '^$' -fuzz "^${target#func }\$" -fuzztime "$1" "./$(dirname "$file")" </dev/null
done
