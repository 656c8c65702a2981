#!/bin/sh
# Installs inquest-ci from the server at $INQUEST_SERVER into a folder: by default ~/.local/bin.
set -eu

install_client() {
  from=${INQUEST_SERVER:?set it to the address of the server}
  from=${from%/}/v1/clients
  name=inquest-ci-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  to=$1/inquest-ci
  case $name in *mingw* | *msys*) name=inquest-ci-windows-amd64.exe to=$to.exe ;; esac
  mkdir -p "$1"
  part=$(mktemp "$to.XXXXXX")
  trap 'rm -f "$part"' EXIT
  curl --fail --silent --show-error --retry 3 --output "$part" "$from/$name"
  sum=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$part" | cut -d ' ' -f 1)
  if ! curl --fail --silent --show-error --retry 3 "$from/SHA256SUMS" | grep -qFx "$sum  $name"; then
    echo "$name does not match the server's SHA256SUMS, so it was not installed: try again." >&2
    exit 1
  fi
  chmod 755 "$part"
  mv "$part" "$to"
}

# Nothing runs unless all of this script has arrived.
install_client "${1:-$HOME/.local/bin}"
