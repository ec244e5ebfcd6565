#!/usr/bin/env bash
# Runs tests under the race detector. The lab fails a test whose daemon reports a race.
set -euo pipefail
cd "$(dirname "$0")/.."

# The operator's tests in which the most happens at once.
OPERATOR_TESTS='Replacement|SteadyStream|HungProvider|StandbyTakesOver|CredentialsAreReadAgain|KillDuringWrites'
OPERATOR_TESTS+='|FleetClusterLifecycle|UnusualShare|APIInstalledLater|ReadyzProbe|RemovedLeaves|Proxy|Scrape'

export CGO_ENABLED=1 MASTER_DNS_BIN=$PWD/.cache/race
go build -race -o "$MASTER_DNS_BIN/" ./cmd/...

# shellcheck disable=SC2046 # Import paths have no spaces.
hack/test.sh -race $(go list ./... | grep -Ev '/test/(operator|install|plugin|demo)$')
hack/test.sh -race -run "$OPERATOR_TESTS" ./test/operator ./test/install
