#!/usr/bin/env bash
# Installs the Debian 12 packages that the e2e tests run, and starts none of their services.
set -euo pipefail

PACKAGES=(
  designate-common python3-keystone bind9 bind9-utils bind9-dnsutils curl jq sqlite3 # test/lab/openstack.sh
  haproxy keepalived nftables iproute2 dnsperf                                       # the node stack
  libvirt0 libxml2-utils                                                             # libvirt's schema, and xmllint
  prometheus                                                                         # promtool
)
POLICY=/usr/sbin/policy-rc.d

if ((EUID != 0)); then
  echo "error: the e2e tests need root. On a machine that you can throw away, run: sudo env PATH=\"\$PATH\" make e2e" >&2
  exit 1
fi

missing=()
for package in "${PACKAGES[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

# A policy that already forbids starting services is left alone. Any other is put back afterwards.
verdict=0
[[ ! -x $POLICY ]] || "$POLICY" named start || verdict=$?
if ((verdict != 101)); then
  [[ ! -e $POLICY ]] || mv "$POLICY" "$POLICY.saved"
  trap 'rm -f "$POLICY"; [[ ! -e $POLICY.saved ]] || mv "$POLICY.saved" "$POLICY"' EXIT
  printf '#!/bin/sh\nexit 101\n' >"$POLICY"
  chmod 755 "$POLICY"
fi

echo "Installing ${missing[*]}" >&2
apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null

# A server that came only for the tests should not start at the next boot.
for package in "${missing[@]}"; do
  service=${package/%bind9/named}
  [[ ! -e /etc/init.d/$service ]] || update-rc.d "$service" disable
done
