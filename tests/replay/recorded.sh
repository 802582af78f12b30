# shellcheck shell=bash
# What the tests of the CUDA recorder share. Each works in a folder of its own, and says all that
# it sees if it fails.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

FPMAP=$(realpath "${FPMAP:-${FPMAP_BUILD:-build}/fpmap}")
WORK=$(mktemp -d) || exit 1
trap 'rm -rf "$WORK"' EXIT

enter() {
    cd "$(mktemp -d -p "$WORK")" || exit 1
}

# record STATUS OPTION... -- PROGRAM...: into ./recording, with what fpmap said in ./said.
record() {
    local expected=$1 status=0
    shift
    "$FPMAP" record --out recording "$@" >printed 2>said || status=$?
    cat printed said
    [ $status = "$expected" ]
}

saved() {
    [ "$(find recording -name launch.json | wc -l)" = "$1" ]
}

# Every saved launch changed some memory, and changes it in the same way again.
replays() {
    local launch
    for launch in recording/launch-*; do
        if ! { "$FPMAP" replay "$launch" --as "${1:-ieee}" --json >records &&
            grep -q '"after"' "$launch/launch.json" && grep -q '"identical":true' records &&
            ! grep -q -e '"identical":false' -e '"status":"failed"' records; }; then
            grep -v sha256 "$launch/launch.json" | tr -d ' \n' | cut -c 1-1200
            grep -v '"kind":"run"' records | cut -c 1-600
            return 1
        fi
    done
}
