#!/usr/bin/env bash
# Runs the tests that only the e2e tag builds, in these packages. They go one at a time: each starts large servers.
set -euo pipefail
cd "$(dirname "$0")/.."

test_files() {
  go list -f '{{range .TestGoFiles}}{{println .}}{{end}}{{range .XTestGoFiles}}{{println .}}{{end}}' -e "$@" | sort
}

status=0
for package in $(go list -tags e2e -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' "$@"); do
  files=$(comm -13 <(test_files "$package") <(test_files -tags e2e "$package"))
  [[ -n $files ]] || continue
  # shellcheck disable=SC2086 # Go's file names have no spaces.
  tests=$(cd "$(go list -tags e2e -f '{{.Dir}}' "$package")" && sed -nE 's/^func ((Test|Fuzz)[[:alnum:]_]*)\(.*/\1/p' $files | paste -sd '|' -)
  [[ -z $tests ]] || hack/test.sh -tags e2e -run "^($tests)\$" "$package" || status=1
done
exit $status
