#!/usr/bin/env bash
# What fpmap says of the H100's sample run, against sample.txt: the words and numbers of its page, a
# checksum of each figure's data, and some advice; then the pages of the study of LULESH. Most of this only a GPU's records can reach.
#
# After a change that is meant, run it with FPMAP_TEST_UPDATE=1 and read the difference in git.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

EXPECTED=tests/report/sample.txt

text_of_page() {
    sed -E -e '/<style/,/<\/style>/d' -e 's/<\/t[dh]>/ | /g' -e 's/<[^>]*>//g' -e 's/[ |]+$//' -e '/^$/d' \
        -e "s/&apos;/'/g" "$1"
}

all_that_is_said() {
    "$FPMAP_BUILD/fpmap" report examples/h100 --out "$TMPDIR/report" >/dev/null
    text_of_page "$TMPDIR/report/report.html"
    (cd "$TMPDIR/report" && LC_ALL=C && cksum results.csv figures/*.dat)
    "$FPMAP_BUILD/fpmap" advise examples/h100 --bits 40 --mix add=4,mul=4,div=1
    for study in digits blame; do
        "$FPMAP_BUILD/fpmap" report examples/lulesh/$study --out "$TMPDIR/$study" >/dev/null
        text_of_page "$TMPDIR/$study/report.html"
    done
}

the_samples_report_is_as_expected() {
    need gnuplot
    all_that_is_said >"$TMPDIR/said"
    [ -z "${FPMAP_TEST_UPDATE:-}" ] || cp "$TMPDIR/said" $EXPECTED
    diff $EXPECTED "$TMPDIR/said" | cut -c 1-300 | head -n 40
}

run_tests the_samples_report_is_as_expected
