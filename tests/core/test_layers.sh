#!/usr/bin/env bash
# A folder includes only from itself and from the rows below its own.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

ROWS='cli, micro composite apps tune replay report, rewrite study input, device reference, formats, core'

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

run_tests includes_run_downward an_include_upward_or_sideways_is_seen
