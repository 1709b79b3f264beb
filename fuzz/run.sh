#!/bin/sh
# Usage: fuzz/run.sh BUILD_FOLDER SECONDS PATTERN
# Seeds and runs each target whose name matches. Corpora and findings stay in the build folder.
set -eu
build=$1 seconds=$2 pattern=$3
here=$(dirname "$0")

mkdir -p "$build/corpus" "$build/findings"
for sweeps in "$build"/tests/*.*sweeps; do
    BERTH_SEEDS=$build/corpus "$sweeps" >/dev/null 2>&1
done

status=0
for name in $(basename -s .c "$here"/fuzz_*.c | cut -c6- | grep -E "$pattern"); do
    if [ ! -d "$build/corpus/$name" ]; then
        echo "fuzz_$name has no seeds: name it as the .fuzzer of a sweep" >&2
        exit 1
    fi
    set -- -max_total_time="$seconds" -timeout=5 -rss_limit_mb=1536 -malloc_limit_mb=160 \
        -max_len=16384 -artifact_prefix="$build/findings/$name-"
    [ ! -f "$here/$name.dict" ] || set -- "$@" -dict="$here/$name.dict"
    log=$build/findings/$name.log
    if "$build/fuzz/fuzz_$name" "$@" "$build/corpus/$name" 2>"$log"; then
        echo "$name: $(grep DONE "$log")"
    else
        status=1
        grep -v '^#[0-9]' "$log" | tail -n 60 >&2
        echo "$name: FAILED, see $log"
    fi
done
exit $status
