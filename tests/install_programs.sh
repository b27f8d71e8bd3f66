#!/bin/sh
# Installs what the tests need besides Python packages, unless it is there: Redis, nginx, Chromium and
# the npm packages in package-lock.json. The argument is the playwright command.
set -eu

has() { command -v "$1" >/dev/null; }

install() {
  if has apt-get; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
  elif has brew; then
    brew install "$2"
  else
    echo "The tests need $1. Install it, then run this again." >&2
    exit 1
  fi
}

has redis-server || install redis-server redis
has nginx || [ -x /usr/sbin/nginx ] || install nginx-light nginx
has npm || install npm node

if [ -z "${CHROMIUM:-}" ] && ! has chromium; then
  if grep -qsx ID=debian /etc/os-release; then
    install chromium
  else
    "$1" install --with-deps --no-shell chromium
  fi
fi

cd "$(dirname "$0")"
# npm writes this file at the end of an installation.
if [ ! -f node_modules/.package-lock.json ] ||
  [ -n "$(find package-lock.json -newer node_modules/.package-lock.json)" ]; then
  npm ci
fi
