#!/usr/bin/env bash
# Runs every command that the README and docs/ show, on the CPU, as a reader of each page would: in
# order, in a fresh copy of the checkout's top folder. commands.awk says what counts as shown.
#
# A command must exit with 0, or with N if it ends in `# exits N`; after `# exits N if`, with either.
# If the page gives its output in an `output` fence, it runs at full size and must print those lines,
# of which the page may leave out words. The others are scaled down by scaled.sh, and exceptions.sh
# lists those that cannot be run here as they are typed.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh
# shellcheck source=tests/docs/exceptions.sh
source tests/docs/exceptions.sh

ROOT=$PWD
WORK=$(mktemp -d) || exit 1
trap 'rm -rf "$WORK"' EXIT
mkdir "$WORK/scaled" "$WORK/seen"
ln -s "$ROOT/tests/docs/scaled.sh" "$WORK/scaled/fpmap"
export CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 FPMAP_TEST_DEVICE=cpu
export OCL_ICD_VENDORS=$FPMAP_BUILD/lib/fpmap/pocl.icd

enter_fresh_checkout() {
    local entry
    cd "$(mktemp -d -p "$WORK")"
    for entry in .ci examples formats scripts tests; do
        ln -s "$ROOT/$entry" .
    done
    ln -s "$FPMAP_BUILD" build
}

status_shown() {
    [[ $1 =~ \#\ exits\ ([0-9]) ]] && echo "${BASH_REMATCH[1]}" || echo 0
}

# Whether some line of ./said has all the words of this one, in order.
was_printed() {
    WANTED=$1 awk 'BEGIN { count = split(ENVIRON["WANTED"], wanted, " ") }
        { matched = 0; for (i = 1; i <= NF && matched < count; i++) matched += $i "" == wanted[matched + 1] "" }
        matched == count { found = 1 }
        END { exit !found }' said
}

# try PLACE COMMAND FOLDER, with the fpmap of that folder.
try() {
    local place=$1 command=${2/#build\/fpmap/fpmap} status=0
    (set +eo pipefail && trap - ERR && PATH=$3:$PATH && run_as_far_as_it_can_go "$command") >said 2>&1 </dev/null ||
        status=$?
    echo "# $place: $command: status $status at $SECONDS s"
    [ $status = "$(status_shown "$command")" ] || [[ $status = 0 && $command == *'# exits '?' if '* ]] ||
        { cat said && false; }
}

# A command in a sentence is often a mention, so the same one is run on the first page alone.
is_new() {
    mkdir "$WORK/seen/${1//\//_}" 2>/dev/null
}

commands_of() {
    local page=$1 shown i line kind text program skipped=0
    mapfile -t shown < <(awk -f tests/docs/commands.awk "$page")
    enter_fresh_checkout
    for i in "${!shown[@]}"; do
        IFS=$'\t' read -r line kind text <<<"${shown[i]}"
        program=$WORK/scaled
        [[ ${shown[i + 1]:-} != *$'\toutput\t'* ]] || program=$FPMAP_BUILD
        if [ "$kind" = output ]; then
            was_printed "$text" || { cat said && echo "# $page:$line was not printed: $text" && false; }
        elif [ "$kind" = synopsis ] || { [ "$kind" = inline ] && ! is_new "$text"; }; then
            continue
        elif is_equipped_for "$text"; then
            try "$page:$line" "$text" "$program"
        else
            # Or an earlier program of that name would stand in for the one that was not built.
            [[ ! $text =~ \ -o\ ([a-z]+)$ ]] || rm -f "${BASH_REMATCH[1]}"
            skipped=1
        fi
    done
    [ $skipped = 0 ] || skip 'some of its commands need tools that are not installed'
}

# Each page is a test, by its own name. Any that are named on the command line are tried alone.
[ $# -gt 0 ] || set -- README.md docs
mapfile -t pages < <(find "$@" -name '*.md' | sort)
for page in "${pages[@]}"; do
    eval "$page() { commands_of $page; }"
done
run_tests "${pages[@]}"
