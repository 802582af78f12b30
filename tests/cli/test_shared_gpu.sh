#!/usr/bin/env bash
# Commands on a GPU that another process keeps using. The card is tests/mocks/card.c.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

export OMP_NUM_THREADS=1

enter_node() {
    cd "$(mktemp -d)" || return
    mkdir -p lib/fpmap
    cp "$FPMAP_BUILD/fpmap" .
    cp "$FPMAP_BUILD/mocks/card.so" lib/fpmap/cuda.so
    printf '#!/bin/sh\nexec c++ "$@"\n' >lib/fpmap/nvrtc
    chmod +x lib/fpmap/nvrtc
    PATH=$PWD:$PATH
}

no_figure_stands_and_resuming_measures_the_rows() {
    local run=(fpmap run composite --quick --only horner --formats f64 --device cuda --out run)
    enter_node
    CARD_IS_SHARED=yes expect_status 1 "${run[@]}"
    tail -1 said | grep 'the GPU is shared: another process disturbed .* --resume$'
    grep 'Nothing is concluded from this run' said
    grep -q '"status":"failed".*"disturbed":true' run/results.jsonl
    expect_status 1 grep '"gops"\|"status":"ok"' run/results.jsonl
    CARD_IS_SHARED=no expect_status 0 "${run[@]}" --resume
    tail -1 run/results.jsonl | grep '"status":"ok".*"gops"'
}

a_question_gets_no_answer() {
    enter_node
    CARD_IS_SHARED=yes expect_status 1 fpmap eval 'x*x' x=1:2 --quick --formats f32 --device cuda \
        --tolerance 1e-3
    tail -1 said | grep 'the GPU is shared'
    [ -z "$(sed '/^fpmap: /d' said)" ]
}

run_tests no_figure_stands_and_resuming_measures_the_rows a_question_gets_no_answer
