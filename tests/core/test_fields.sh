#!/usr/bin/env bash
# A missing field of a record reads as "", NaN or false, so a misspelt name fails silently. This holds
# every name that the code reads to one that it writes.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

WRITERS=(cli micro composite apps tune replay rewrite study input device reference formats core)
ARGUMENT='(?<argument>(?:[^(),;"]|"[^"]*"|\((?:(?&argument)|,)*+\))++)'
READ="\\b(?:record_(?:text|number|flag|has|join)|json_object_get)\\($ARGUMENT,\\s*"
WRITE="\\b(?:record_set_\\w+|json_object_set\\w*)\\($ARGUMENT,\\s*"

# Prints what a pattern matches in the C files of some folders, without quotes, once each.
find_all() {
    grep -rzohP --include='*.[ch]' "$@" | tr '\0' '\n' | tr -d '"' | sort -u
}

# The names that are read directly, and the report's names_with_underscores, which its tables pass on.
fields_read() {
    {
        find_all "$READ\\K\"\\w+\"" "${WRITERS[@]}" report
        find_all "$WRITE\"\\w+\"(*SKIP)(*FAIL)|\"[a-z0-9]+(_[a-z0-9]+)+\"" report
    } | sort -u
}

# A name may be set through a helper, so any that stands outside the report, and not in a read, counts.
fields_written() {
    {
        find_all "$READ\"\\w+\"(*SKIP)(*FAIL)|\"\\w+\"" "${WRITERS[@]}"
        echo where # which the report adds to its own copy of a replayed instruction
    } | sort -u
}

never_written() {
    comm -23 <(fields_read) <(fields_written)
}

every_field_that_is_read_is_written() {
    [ "$(fields_read | wc -l)" -gt 200 ]
    never_written | diff /dev/null -
}

a_misspelling_is_seen_on_either_side() {
    cp -R "${WRITERS[@]}" report "$TMPDIR"
    cd "$TMPDIR"
    grep -rlF -e '"claimed_residual"' -e '"emulated"' report |
        xargs sed -i 's/"claimed_residual"/"claimed_residue"/; s/"emulated"/"emulate"/'
    grep -rlF '"launch_bound"' "${WRITERS[@]}" | xargs sed -i 's/"launch_bound"/"launchbound"/'
    never_written | diff - <(printf '%s\n' claimed_residue emulate launch_bound)
}

run_tests every_field_that_is_read_is_written a_misspelling_is_seen_on_either_side
