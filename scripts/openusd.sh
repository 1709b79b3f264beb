#!/bin/sh
# Prints the path of a Python that has OpenUSD: $OPENUSD_PYTHON, or else one that is installed
# under build/ from conda-forge (about 1.5 GB).
set -eu

if [ -n "${OPENUSD_PYTHON:-}" ]; then
    echo "$OPENUSD_PYTHON"
    exit 0
fi
prefix=$(cd "$(dirname "$0")/.." && pwd)/build/openusd
if [ ! -x "$prefix/bin/python" ]; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs OpenUSD: install micromamba, or set OPENUSD_PYTHON." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge openusd=25.11 >&2
fi
echo "$prefix/bin/python"
