#!/usr/bin/env bash
# Installs pinned tools under .cache, with no root, and links them into .cache/bin, where the tests look.
# usage: tools.sh (servers | peers | controller-gen | golangci-lint)...
set -euo pipefail

KUBERNETES=1.34.3
ETCD=3.4.16
PEERS=(openshift-cli=4.20.2 moto=5.1.22 flask=3.1.3 flask-cors=6.0.2)
CONTROLLER_GEN=v0.22.0
GOLANGCI_LINT=2.12.2
SETUP_ENVTEST=v0.25.3
# envtest's builds do not follow every patch release.
ENVTEST_KUBERNETES=1.34.1

cd "$(dirname "$0")/.."
CACHE=$PWD/.cache
mkdir -p "$CACHE/bin" "$CACHE/tools"

has() { command -v "$1" >/dev/null; }

# once INSTALLER PIN... sets dir to a directory named after the pins, so that a changed pin installs afresh.
once() {
  dir=$CACHE/tools/$(printf '%s ' "$CACHE" "$@" | cksum | cut -d ' ' -f 1)
  [[ ! -e $dir/.installed ]] || return 0
  echo "Installing ${*:2}" >&2
  rm -rf "$dir"
  "$@" >"$dir.log" 2>&1 || { cat "$dir.log" >&2; exit 1; }
  touch "$dir/.installed"
}

from_conda() { micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$@"; }
from_go() { GOBIN=$dir/bin CGO_ENABLED=0 go install "$1"; }

link() { # DIRECTORY PROGRAM...
  local program
  for program in "${@:2}"; do
    [[ -x $1/$program ]] || { echo "error: $1 has no $program" >&2; exit 1; }
    ln -sfn "$(cd "$1" && pwd)/$program" "$CACHE/bin/$program"
  done
}

servers() {
  local assets=${KUBEBUILDER_ASSETS:-}
  if [[ -z $assets ]] && has micromamba; then
    once from_conda "kubernetes-server=$KUBERNETES" "kubernetes-client=$KUBERNETES" "etcd=$ETCD"
    assets=$dir/bin
  elif [[ -z $assets ]]; then
    once from_go "sigs.k8s.io/controller-runtime/tools/setup-envtest@$SETUP_ENVTEST"
    assets=$("$dir/bin/setup-envtest" use "$ENVTEST_KUBERNETES" --bin-dir "$CACHE/envtest" --print path)
    chmod -R u+w "$CACHE/envtest" # or .cache could not be deleted
  fi
  link "$assets" kube-apiserver kubectl etcd
  [[ ! -x $assets/etcdctl ]] || link "$assets" etcdctl
}

peers() {
  if has micromamba; then
    once from_conda "${PEERS[@]}"
    link "$dir/bin" oc moto_server
  elif ! has oc || ! has moto_server; then
    echo "With no micromamba, the tests that need oc or moto_server run only if those are in PATH." >&2
  fi
}

for tool in "$@"; do
  case $tool in
    servers | peers) "$tool" ;;
    controller-gen)
      once from_go "sigs.k8s.io/controller-tools/cmd/controller-gen@$CONTROLLER_GEN"
      link "$dir/bin" controller-gen
      ;;
    golangci-lint)
      if has micromamba; then
        once from_conda "golangci-lint=$GOLANGCI_LINT"
      else
        once from_go "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$GOLANGCI_LINT"
      fi
      link "$dir/bin" golangci-lint
      ;;
    *) echo "error: no tool is called $tool" >&2; exit 2 ;;
  esac
done
