#!/bin/sh
# Usage: scripts/source.sh PACKAGE
#
# Prints the folder of one of Debian's source packages, which it first unpacks under build/. apt gets
# a state of its own, so that this machine's stays as it is.
set -eu
state=$(cd "$(dirname "$0")/.." && pwd)/build/sources

private_apt() {
    apt-get -qq -oDir::Etc::SourceList=/dev/null -oDir::Etc::SourceParts="$state/parts" \
        -oDir::State="$state" -oDir::State::status=/dev/null -oDir::Cache="$state" "$@" >&2
}

if [ ! -f "$state/listed" ]; then
    mkdir -p "$state/lists/partial" "$state/parts"
    # The dollars are apt's.
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' |
        sort -u >"$state/parts/debian.list"
    private_apt update
    touch "$state/listed"
fi
if [ ! -d "$state/$1" ]; then
    rm -rf "$state/fetched"
    mkdir "$state/fetched"
    cd "$state/fetched"
    private_apt source "$1"
    mv ./*/ "$state/$1"
fi
echo "$state/$1"
