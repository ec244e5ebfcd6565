#!/usr/bin/env bash
# Runs the packages' own tests under the race detector, and then the busiest of the others against programs that
# were built with it. The lab fails a test whose program reports a race. RACE_TESTS=. runs all of those.
set -euo pipefail
cd "$(dirname "$0")/.."

busiest='ReplacementIsOneWrite|SteadyStream|HungProvider|StandbyHears|CredentialsAreReadAgain|KillDuringWrites|FleetClusterLifecycle'
busiest+='|APIInstalledLater|ReadyzProbe|RemovedLeaves|Scrape|TestAnswers|Snapshot|PinAndUnpin|EverydayVerbs'

export MASTER_DNS_BIN=$PWD/.cache/race
CGO_ENABLED=1 go build -race -o "$MASTER_DNS_BIN/" ./cmd/...
CGO_ENABLED=1 hack/test.sh -race ./api/... ./pkg/...
hack/test.sh -run "${RACE_TESTS:-$busiest}" ./test/{agent,install,operator,plugin}
