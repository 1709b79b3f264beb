#!/bin/sh
# Usage: bench/run.sh [NAME...]
#
# Runs the named benchmarks, or all, from build/. Their rows make one Markdown table on standard
# output; details go to standard error.
set -eu
cd "$(dirname "$0")/.."

export BERTH_TOOL="$PWD/build/berth"
export PATH="$PWD/build:$PATH" # where the programs find berth-assimp
export BERTH_BENCH_PROGRAMS="$PWD/build/bench"
export BERTH_BENCH_DATA="$PWD/build/bench-data"
export BERTH_CORPUS="$PWD/../shared/corpus"
export PYTHONPATH="$PWD/bench/support" PYTHONDONTWRITEBYTECODE=1
mkdir -p "$BERTH_BENCH_DATA"

every_name() {
    for file in build/bench/bench_* bench/*.sh bench/*.py; do
        if [ -f "$file" ] && [ "$file" != bench/run.sh ]; then
            basename "$file" | sed 's/^bench_//; s/\.[a-z]*$//'
        fi
    done | sort -u
}

run() {
    if [ -f "bench/$1.sh" ]; then
        sh "bench/$1.sh"
    elif [ -f "bench/$1.py" ]; then
        python3 "bench/$1.py"
    else
        "build/bench/bench_$1"
    fi
}

# shellcheck disable=SC2046
[ $# -gt 0 ] || set -- $(every_name)
echo '| Work | Measured | Target | Met |'
echo '|---|---|---|---|'
status=0
for name in "$@"; do
    echo "$name:" >&2
    run "$name" || { echo "| $name | failed | | NO |"; status=1; }
done
exit $status
