#!/bin/sh
# Every static check. With arguments, the compilers and clang-tidy see only the files under those
# paths. All checks run, whichever fail.
set -u
cd "$(dirname "$0")/.." || exit

status=0
check() {
    echo "lint: $1" >&2
    shift
    "$@" || status=1
}

# Runs a command on the project's files that match a pattern.
on_files() {
    pattern=$1
    shift
    git ls-files -co --exclude-standard | grep -E "$pattern" | xargs -r -d '\n' "$@"
}

compile_and_tidy() {
    cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Debug \
        -DBERTH_TESTS=ON -DBERTH_BENCH=ON -DBERTH_FUZZ=ON -DBERTH_WERROR=ON >/dev/null &&
        cmake --build build/lint --target berth_generated >/dev/null &&
        scripts/tidy.py build/lint "$@"
}

# With every option off, the library must link against libc and threads alone.
build_bare() {
    # shellcheck disable=SC2046
    cmake -S . -B build/bare -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
        $(sed -n 's/^option(\(BERTH_[A-Z0-9_]*\) .*/-D\1=OFF/p' CMakeLists.txt) \
        -DBERTH_WERROR=ON -DBERTH_SHARED=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON \
        --no-warn-unused-cli >/dev/null || return
    cmake --build build/bare >build/bare/log || ! cat build/bare/log || return
    ! readelf -d build/bare/libberth.so | grep NEEDED | grep -vE '\[(lib(c|m|pthread)\.so|ld-)'
}

check clang-format on_files '\.(c|h|cc|hh)$' clang-format --dry-run -Werror
check flake8 on_files '\.py$' flake8 --max-line-length 100
check mypy on_files '^(bench|cmake|docs|examples|fuzz|scripts)/.*\.py$' \
    mypy --strict --cache-dir build/mypy --no-error-summary
check shellcheck on_files '\.sh$|^\.ci/run$' shellcheck -x -e SC2317
check 'include order' on_files '\.(c|h|cc|hh)$' scripts/layers.py
check 'gcc, clang and clang-tidy' compile_and_tidy "$@"
check 'every option off' build_bare
exit $status
