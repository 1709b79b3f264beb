#!/bin/sh
# Installs the missing Debian packages of the named groups in packages.txt. Without apt it only
# names them.
set -eu

wanted=$(for group in "$@"; do
    awk -v group="$group" '$1 == group { $1 = ""; print }' "$(dirname "$0")/packages.txt"
done)

if ! command -v apt-get >/dev/null; then
    # shellcheck disable=SC2086
    echo "berth needs your system's equivalents of these Debian packages:" $wanted >&2
    exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
# shellcheck disable=SC2086
missing=$(printf '%s\n' $wanted | sort -u | grep -vxF "$installed" || true)
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
# shellcheck disable=SC2086
echo "Installing" $missing >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >&2
