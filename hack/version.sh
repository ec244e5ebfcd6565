#!/usr/bin/env bash
# Prints the checkout's version, in a form that suits both semver and an image tag.
set -euo pipefail
cd "$(dirname "$0")/.."

if version=$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null); then
  echo "$version"
elif commit=$(git describe --always --exclude '*' --abbrev=12 --dirty 2>/dev/null); then
  echo "v0.0.0-g$commit"
else
  echo v0.0.0-dev
fi
