#!/usr/bin/env bash
# Runs test programs and scripts from the project's root, and sums up.
#
#   tests/run.sh BUILD TEST...
set -uo pipefail
build=$(realpath "$1")
shift

export FPMAP_BUILD=$build
export FPMAP_CACHE=${FPMAP_CACHE:-$build/test-cache}
export POCL_CACHE_DIR=$FPMAP_CACHE/pocl
export CMOCKA_MESSAGE_OUTPUT=TAP
# LeakSanitizer guesses where a loaded library's thread-local data ends, and crashes on a wrong guess.
export ASAN_OPTIONS=intercept_tls_get_addr=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}
TMPDIR=$(mktemp -d) || exit 1
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

passed=0
failed=0
skipped=0
for test in "$@"; do
    start=$SECONDS
    log=$("$test" 2>&1)
    status=$?
    skips=$(grep -cE '^(not )?ok .*# SKIP' <<<"$log")
    passes=$(grep -v '# SKIP' <<<"$log" | grep -c '^ok ')
    failures=$(grep -v '# SKIP' <<<"$log" | grep -c '^not ok ')
    if [ "$failures" = 0 ] && { [ $status != 0 ] || [ $((passes + skips)) = 0 ]; }; then
        failures=1
    fi
    if [ "$failures" != 0 ]; then
        grep -v -e '^ok ' -e '^# .* operands, worst error' -e '^fpmap: compiling' <<<"$log"
    fi
    printf '%-24s %4d passed %3d failed %3d skipped %4d s\n' "${test##*/}" "$passes" "$failures" \
        "$skips" $((SECONDS - start))
    passed=$((passed + passes))
    failed=$((failed + failures))
    skipped=$((skipped + skips))
done
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ] && [ $passed != 0 ]
