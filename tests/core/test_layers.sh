#!/usr/bin/env bash
# A folder includes only from itself and from the rows below its own, and only formats/ knows how a
# number is encoded.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

ROWS='cli, micro composite apps tune replay report, rewrite study, input, device reference, formats, core'

# Takes lines of FILE:#include "HEADER", and prints those that do not run downward.
upward() {
    awk -v rows="$ROWS" '
        BEGIN {
            for (row = split(rows, folders, ", "); row > 0; row--) {
                for (i = split(folders[row], names, " "); i > 0; i--) {
                    depth[names[i]] = row
                }
            }
        }
        {
            split($0, from, "/")
            split(substr($0, index($0, "\"") + 1), to, "/")
            if (to[1] in depth && to[1] != from[1] && depth[to[1]] <= depth[from[1]]) {
                print
            }
        }'
}

includes_run_downward() {
    local -a folders
    read -ra folders <<<"${ROWS//,/}"
    grep -rE '#include \\?"' "${folders[@]}" >"$TMPDIR/includes"
    upward <"$TMPDIR/includes" | diff /dev/null -
}

an_include_upward_or_sideways_is_seen() {
    [ "$(printf '%s\n' 'core/a.c:#include "cli/b.h"' 'apps/a.c:#include "micro/b.h"' \
        'apps/a.c:#include "core/b.h"' 'apps/a.c:#include "apps/b.h"' | upward | wc -l)" = 2 ]
}

# Prints the lines that name an encoding, tell formats apart by their size, work out a word's or a
# limb's share of the bits, or make a Format of their own.
encodings_in() {
    local format='\b(format|real|accum|number|stored|type|word)(\.|->)'
    grep -rnE --include='*.[ch]' -e '\bENCODING_|\bEncoding\b|(\.|->)encoding\b' \
        -e "${format}size *([=!]=|[<>]=?) *([0-9]+ *([^0-9 *]|$)|sizeof)" -e "${format}(bits|size) / (2|32)\b[^.]" \
        -e '\(Format\) *\{[^0]|\bFormat \w+ = \{[^0]' "$@" || [ $? = 1 ]
}

encodings_stay_in_formats() {
    local -a folders
    read -ra folders <<<"${ROWS//,/}"
    # In these two files a `type` is one of the user's C types, and not a Format.
    encodings_in --exclude-dir=formats --exclude={parameters,punning}.c "${folders[@]}" \
        >"$TMPDIR/encodings"
    diff /dev/null "$TMPDIR/encodings"
}

an_encoding_elsewhere_is_seen() {
    printf '%s\n' 'case ENCODING_PAIR:' 'costs[row.format.encoding]' 'format->size == 2' \
        'p.real.size >= sizeof(float)' 'word = format->bits / 2;' 'Format half = {"f16"};' \
        >"$TMPDIR/bad.c"
    printf '%s\n' 'format_is_pair(format)' 'count * format->size' 'file.size == 0' >"$TMPDIR/good.c"
    [ "$(encodings_in "$TMPDIR/bad.c" | wc -l)" = 6 ] && [ -z "$(encodings_in "$TMPDIR/good.c")" ]
}

run_tests includes_run_downward an_include_upward_or_sideways_is_seen encodings_stay_in_formats \
    an_encoding_elsewhere_is_seen
