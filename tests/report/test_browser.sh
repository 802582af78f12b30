#!/usr/bin/env bash
# The reports of a small run of every suite and of the sample, opened in Chromium at a phone's
# width and a desktop's.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

PATH=$FPMAP_BUILD:$PATH
INSPECTOR=$PWD/tests/report/inspector.html
SAMPLE=$PWD/examples/h100
cd "$TMPDIR" || exit 1

# Root cannot use the sandbox, and a page of our own needs none. No host name resolves.
inspect() {
    cp "$INSPECTOR" "$1"
    HOME=$PWD timeout 200 chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --allow-file-access-from-files --dump-dom "file://$PWD/$1/inspector.html" 2>browser.log |
        sed -n '/<pre/,/<\/pre/p' | tee inspected
    grep -qx 'done' inspected
}

# gnuplot leaves out a label that it has no room for, and does not say so.
every_figure_has_its_labels_and_its_files() {
    local script label file count=0
    fpmap run --device cpu --quick --formats f32,dd --only add,mul,exp,sum,cg,7pt --out run >table
    for script in run/figures/*.gp; do
        while read -r label; do
            grep -qF ">$label<" "${script%.gp}.svg"
            count=$((count + 1))
        done < <(sed -n "s/^set x\?label '\([^']*\)'.*/\1/p" "$script")
    done
    [ $count -ge 30 ]
    grep -o 'href="figures/[^"]*' run/report.html | cut -d'"' -f2 >linked
    [ -s linked ]
    while read -r file; do
        [ -s "run/$file" ]
    done <linked
}

the_page_fits_a_phone_and_a_desktop() {
    local chapters='Findings, Precision guide, Operations, Workloads, Math functions'
    need chromium
    inspect run
    grep -q "at 360: [1-9][0-9] figures in $chapters, .*Stencils, Terms, The run" inspected
    awk '/fault:/ { exit 1 }' inspected
}

so_does_that_of_a_whole_gpu() {
    need chromium
    # Under a name that is too long for any title.
    mkdir sample
    sed '1s/H100 80GB HBM3/GH200 GRACE HOPPER SUPERCHIP WITH HBM3E MEMORY ON NODE GPU-WORKER-0042/' \
        "$SAMPLE/results.jsonl" >sample/results.jsonl
    fpmap report sample >table
    # What would crowd a figure, or leave it empty, is only in the tables.
    grep -q '^# f32 tree' sample/figures/workload-sum.dat
    awk '/in-order/ { exit 1 }' sample/figures/workload-sum.dat
    ls sample/figures/{binades-div,binades-j0,math-div}.svg
    [ ! -e sample/figures/binades-f64-div.svg ]
    [ ! -e sample/figures/math-j0.svg ]
    inspect sample
    grep -q 'at 360: 1[0-9][0-9] figures' inspected
    awk '/fault:/ { exit 1 }' inspected
}

the_inspector_sees_what_is_wrong() {
    local crowded='<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><text y="50">a</text>
        <text y="50">b</text><text x="90" y="20">long</text></svg>'
    need chromium
    mkdir bad
    echo "<nav><a href='#none'></a></nav><div style='width: 900px'>.</div>
        <img src='data:image/svg+xml;base64,$(base64 -w0 <<<"$crowded")' width=20>" >bad/report.html
    inspect bad
    for fault in 'at 360 pixels the page scrolls' 'too small' '#none' '"long" .* cut off' '"b" .* other text'; do
        grep -q "fault: .*$fault" inspected
    done
}

run_tests every_figure_has_its_labels_and_its_files the_page_fits_a_phone_and_a_desktop \
    so_does_that_of_a_whole_gpu the_inspector_sees_what_is_wrong
