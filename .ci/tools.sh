# shellcheck shell=bash
# Sourced by .ci/run: puts the programs that the checks and tests use on PATH.

golangci=2.12.2
actionlint=1.7.12
goreleaser=2.11.2
tools="${XDG_CACHE_HOME:-$HOME/.cache}/ocsnap-ci/$golangci-$actionlint-$goreleaser"

if [ ! -e "$tools/installed" ]; then
  rm -rf "$tools"
  # Building these takes minutes, so take conda-forge's builds where we can.
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge --no-deps \
      "golangci-lint=$golangci" "actionlint=$actionlint" "goreleaser=$goreleaser"
  else
    export GOBIN="$tools/bin"
    go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci"
    go install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint"
    go install "github.com/goreleaser/goreleaser/v2@v$goreleaser"
    unset GOBIN
  fi
  touch "$tools/installed"
fi
PATH="$tools/conda/bin:$tools/bin:$PATH"

packages=()
command -v rg >/dev/null || packages+=(ripgrep)
command -v jq >/dev/null || packages+=(jq)
command -v curl >/dev/null || packages+=(curl)
command -v chromium >/dev/null || command -v google-chrome >/dev/null || packages+=(chromium)
if [ ${#packages[@]} -gt 0 ]; then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq --yes)
  [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "${packages[@]}" >/dev/null
fi
