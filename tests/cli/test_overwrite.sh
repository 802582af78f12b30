#!/usr/bin/env bash
# No command replaces a file that it read, or one that fpmap did not write; its own it replaces.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

ROOT=$PWD
PATH=$FPMAP_BUILD:$PATH
SMALL=(--quick --formats f32 --device cpu)
SUM=(fpmap sum "${SMALL[@]}" --accum f32 --variants tree)
OPS=(fpmap run ops "${SMALL[@]}" --only add --variants default)
MATH=(fpmap math fabs "${SMALL[@]}" --variants default --range 1:1.01 --max-ulp 1)
TUNE=(fpmap tune k.cu "${SMALL[@]}" --grid 1 --block 4 --tolerance 1e-3)
STENCIL=(fpmap stencil 7pt "${SMALL[@]}" --steps 1 --layout plain)

# keeps FILE WORDS COMMAND...: it is refused in those words before measuring, and the file is as it was.
keeps() {
    cp "$1" .before
    expect_status 2 "${@:3}"
    grep -q "$2" said
    [[ $(<said) != *measuring* ]]
    cmp "$1" .before
}

write_kernel() {
    printf '#include "types.h"\n__global__ void twice(real *x) { x[threadIdx.x] *= 2; }\n' >k.cu
}

a_users_file_with_a_reports_name_is_kept() {
    local file
    cd "$(mktemp -d)"
    seq 3 | tee numbers >results.csv
    keeps results.csv 'is an input' "${SUM[@]}" results.csv --out .
    [ ! -e results.jsonl ]
    for file in results.csv report.html figures/tradeoff-add.{gp,dat,svg,pdf}; do
        rm -rf out && mkdir -p out/figures && echo mine >"out/$file"
        keeps "out/$file" "will not replace out/$file" "${OPS[@]}" --out out
        keeps "out/$file" "will not replace out/$file" fpmap variance numbers "${SMALL[@]}" --out out
    done
    for file in report.html runs.csv run2-results.csv figures/fleet.pdf; do
        rm -rf out && mkdir -p out/figures && echo mine >"out/$file"
        # GLib never frees its first table of quarks, which a whole run's ids outgrow.
        ASAN_OPTIONS=detect_leaks=0 keeps "out/$file" "will not replace out/$file" fpmap report "$ROOT"/examples/h100{,} --out out
        [ "$(find out -type f)" = "out/$file" ]
    done
    rm -rf out && mkdir out && printf 'variant,ms,driver,compiler\r\nfast,2,550,gcc\r\n' >out/results.csv
    keeps out/results.csv 'will not replace' "${OPS[@]}" --out out
    rm out/results.csv
    printf '{"loss": NaN}' >out/results.jsonl
    keeps out/results.jsonl 'will not replace' "${OPS[@]}" --out out --resume
}

a_report_replaces_an_earlier_one_unless_it_reads_it() {
    cd "$(mktemp -d)"
    mkdir -p one/figures && echo mine >one/figures/plot.pdf
    "${OPS[@]}" --out one
    "${OPS[@]}" --out one --resume
    cp -r one two
    fpmap report one two --out both
    fpmap report one two --out both
    fpmap report one --out both
    [ "$(<one/figures/plot.pdf)" = mine ]
    ln both/results.csv linked.csv
    keeps both/results.csv 'is an input' "${SUM[@]}" linked.csv --column gops --out both
    keeps one/results.jsonl "a run's records" "${MATH[@]}" --emit one/results.jsonl
    keeps one/report.html 'will not replace' "${STENCIL[@]}" --size 6 --save one/report.html
    mkdir new
    expect_status 2 "${MATH[@]}" --out new --emit new/../new/results.jsonl
    expect_status 2 "${MATH[@]}" --out new --emit new/report.html
    [[ $(<said) == *'two outputs'* && $(<said) != *measuring* && -z $(ls new) ]]
}

a_header_is_replaced_only_if_fpmap_wrote_it() {
    cd "$(mktemp -d)"
    write_kernel
    echo 'typedef double real;' >types.h
    keeps types.h 'will not replace' "${TUNE[@]}" --arg x=random:4:1:2 --emit types.h
    keeps types.h 'will not replace' "${MATH[@]}" --emit types.h
    keeps types.h 'will not replace' "${STENCIL[@]}" --size 6 --emit types.h
    rm types.h
    "${TUNE[@]}" --arg x=random:4:1:2 --emit types.h
    "${TUNE[@]}" --arg x=random:4:1:2 --emit ./types.h
    echo '#define SCALE 3' >>types.h
    keeps types.h 'will not' "${TUNE[@]}" --arg x=random:4:1:2 --emit types.h
    sed -i 's/= 2/= SCALE/' k.cu
    "${TUNE[@]}" --arg x=random:4:1:2
    write_kernel
    seq 4 >x.txt
    keeps x.txt 'will not' "${TUNE[@]}" --arg x=x.txt --emit x.txt
    touch fast.h
    "${MATH[@]}" --emit fast.h
    "${MATH[@]}" --emit fast.h
    sed 's/fabsf(x)/x/' fast.h >edited.h
    keeps edited.h 'has been edited' "${MATH[@]}" --emit edited.h
    ln -sf fast.h types.h
    keeps fast.h 'is an input' "${TUNE[@]}" --arg x=random:4:1:2 --emit fast.h
}

a_users_header_is_read_though_another_of_its_name_is_emitted() {
    cd "$(mktemp -d)"
    write_kernel
    mkdir out
    echo '#error this header was read' >types.h
    expect_status 2 "${TUNE[@]}" --arg x=random:4:1:2 --emit out/types.h
    grep -q 'this header was read' said
}

a_field_is_not_saved_over_its_input() {
    local name
    cd "$(mktemp -d)"
    "${STENCIL[@]}" --size 6 --save u.npy --emit s.cu
    "${STENCIL[@]}" --size 6 --save u.npy --emit s.cu
    ln u.npy hard.npy && ln -s u.npy soft.npy && ln -s . here
    for name in u.npy hard.npy soft.npy here/u.npy "$PWD/u.npy"; do
        keeps u.npy 'is an input' "${STENCIL[@]}" --input u=u.npy --save "$name"
    done
    # The same array with its header as NumPy spells it.
    LC_ALL=C sed '1s/),   }/), }  /' u.npy >theirs.npy
    keeps theirs.npy 'will not replace' "${STENCIL[@]}" --size 6 --save theirs.npy
    "${STENCIL[@]}" --input u=theirs.npy --save u.npy
    expect_status 2 "${STENCIL[@]}" --size 6 --save both --emit here/both
    grep -q 'two outputs' said
}

run_tests a_users_file_with_a_reports_name_is_kept a_report_replaces_an_earlier_one_unless_it_reads_it \
    a_header_is_replaced_only_if_fpmap_wrote_it a_users_header_is_read_though_another_of_its_name_is_emitted \
    a_field_is_not_saved_over_its_input
