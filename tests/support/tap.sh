# shellcheck shell=bash
# Runs each function named on the command line as a test, which fails at its first failing command.

run_tests() {
    local name status failures=0
    for name in "$@"; do
        (
            set -eo pipefail
            trap 'echo "# failed: $BASH_COMMAND"' ERR
            set -E
            "$name"
        )
        status=$?
        case $status in
        0) echo "ok - $name" ;;
        77) echo "ok - $name # SKIP" ;;
        *)
            echo "not ok - $name"
            failures=$((failures + 1))
            ;;
        esac
    done
    [ $failures = 0 ]
}

skip() {
    exit 77
}

# Skips the test where a program is missing, unless all of them are meant to be there.
need() {
    command -v "$1" || { [ -z "${FPMAP_TEST_TOOLKITS:-}" ] && skip; }
}

# Runs the command, with its output in ./said, and fails unless it ends with that status.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >said 2>&1 || status=$?
    cat said
    [ $status = "$expected" ]
}
