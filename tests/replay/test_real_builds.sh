#!/usr/bin/env bash
# `replay --as f32` of kernels in double, against real builds of the same kernels in float: in CUDA
# if there is a GPU, and otherwise in OpenCL on PoCL.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh

ARCH=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
PLUGINS=${FPMAP%/*}/lib/fpmap
export KERNELS=$PWD/tests/replay/real
if [[ $ARCH =~ ^[0-9]+$ ]] && command -v nvcc >/dev/null; then
    for real in float double; do
        nvcc -arch="sm_$ARCH" -DREAL=$real "$KERNELS/program.cu" -o "$WORK/$real" &
    done
    wait
    FLOAT=("$WORK/float") DOUBLE=("$WORK/double")
elif [ -e "$PLUGINS/pocl.icd" ] && [ -e "$PLUGINS/llvm-spirv" ] || [ -n "${FPMAP_TEST_TOOLKITS:-}" ]; then
    export OCL_ICD_VENDORS=$PLUGINS/pocl.icd
    FLOAT=("${FPMAP%/*}/mocks/real-opencl" float) DOUBLE=("${FLOAT[0]}" double)
else
    echo "ok - all # SKIP it needs an NVIDIA GPU and nvcc, or PoCL"
    exit 0
fi

# run_both SAVED KERNEL FIRST STEP P LAUNCHES: records the first SAVED launches in double.
run_both() {
    enter
    "${FLOAT[@]}" "${@:2}" >float
    "$FPMAP" record --out recording --count "$1" -- "${DOUBLE[@]}" "${@:2}" >double
}

# replay STATUS ARGUMENT...: with its records in ./records, and its sentences in ./said.
replay() {
    local expected=$1 status=0
    shift
    "$FPMAP" replay "$@" --json >records 2>said || status=$?
    cat said
    [ $status = "$expected" ]
}

# Of the last record of f32.
field() {
    grep '"variant":"f32"' records | tail -1 | sed -E 's/"(worst|uninstrumented)":\[[^]]*\]//g' |
        sed -nE "s/.*\"$1\":\"?([^,}\"]*).*/\\1/p"
}

# As many values differ from double's as in the real build, and by as much.
agrees_with_the_real_build() {
    paste float double | awk -v differing="$(field differing)" -v error="$(field abs_error)" '
        function size(x) { return x < 0 ? -x : x }
        { gap = size($1 - $3) + size($2 - $4); count += gap > 0; if (gap > most) most = gap }
        END { print "real:", count, most, "emulated:", differing, error
              exit !(count > 0 && count == differing && size(most - error) <= 1e-5 * most) }'
}

emulates() {
    run_both 1 "$@" 1
    replay 0 recording --as f32
    agrees_with_the_real_build
}

minima_and_stores() { emulates clip 0.1 0.01 1.7; }
rounding_to_whole_numbers() { emulates whole 999.9999 1e-6 990; }
conversions_from_integers() { emulates count 0.5 0 49999000; }
atomics() { emulates total 0 0 0.09; }

conversions_to_integers() {
    emulates cell 1000 0.03125 1000.3
    grep -q "$(field differing) of the 256 integers of .* differ" said
    awk -v share="$(field rel_error)" -v count="$(field differing)" \
        'BEGIN { exit int(256 * share + 0.5) != count }'
}

# Steps of 0.5 near 1.7e9 take about 30 bits of fraction, and 2^30 takes 6 of exponent.
comparisons_and_the_search() {
    run_both 1 window 1.7e9 0.5 1700000010.5 1
    replay 1 recording --as f32 --tolerance 1e-6
    agrees_with_the_real_build
    [ "$(field misses)" = "$(paste float double | awk '($1 > 0) != ($3 > 0)' | wc -l)" ]
    grep -q "not met by f32: $(field misses) of the 256 values .* --atol 1.1\." said
    grep -q 'The fewest bits that meet 1e-06 are those of e6m\(29\|3[01]\)' said
}

a_lost_update_is_not_met() {
    run_both 1 decay 1.5 0 3e-8 1000
    [ "$(cut -d' ' -f1 float | sort -u)" = 1.5 ]
    replay 1 recording --as f32,e11m40 --tolerance 1e-6
    [ "$(field outcome)" = stagnation ]
    grep -q "covers launch 0 (decay): 1 of the program's 1,000 launches" said
    grep -q 'not met by f32: no value of .* moved' said
    grep -q 'not shown for e11m40: only 1 of the 1,000 .* record --out all --count 1000 -- ' said
    ! grep -q -e '"variant":"e.*"verdict":"met"' -e 'would pass' records said
}

# Each launch alone is within 1.2e-7, and the three together are not.
errors_are_carried_from_launch_to_launch() {
    run_both 3 grow 1 0.001 1.00000005 3
    replay 1 recording --as f32 --tolerance 1.2e-7
    agrees_with_the_real_build
    grep -q 'not met by f32, in launch [12]' said
    replay 0 recording/launch-2 --as f32 --tolerance 1.2e-7
    grep -q "1 of the program's 3 launches" said
    grep -q 'is met by f32, in this launch alone' said
    replay 0 recording --as f32 --tolerance 1e-6
    grep -q 'is met by f32, in all of those launches' said
}

# How many values of the real build are outside a relative tolerance.
real_misses() {
    paste float double | awk -v tolerance="$1" '($1 - $3) ^ 2 > (tolerance * $3) ^ 2' | wc -l
}

# A correctly rounded sine would be within 6e-8, and no real library's is.
a_close_call_on_a_math_function_is_not_met() {
    run_both 1 wave 0.5 0.00390625 0 1
    [ "$(real_misses 6e-8)" -gt 0 ]
    replay 1 recording --as f32 --tolerance 6e-8
    [ ${#DOUBLE[@]} = 1 ] || grep -q 'not shown for f32: .* last bits of math functions' said
    local atol
    atol=$(sed -nE 's/.* f32: .*It would pass with --atol (.*)\.$/\1/p' said)
    replay 0 recording --as f32 --tolerance 6e-8 --atol "$atol"
}

# Fused, each value is within 6e-8; otherwise some are off by 6e-5. CUDA may have fused it already.
a_product_that_may_be_fused_is_not_shown() {
    run_both 1 square 1.0001220703125 0.0001220703125 1 1
    if replay 0 recording --as f32 --tolerance 1e-6; then
        [ "$(real_misses 1e-6)" = 0 ]
    else
        grep -q 'not shown for f32: .* whether products are fused' said
    fi
}

# OpenCL lets that build's sine of a float be off by 2^-11.
relaxed_math_needs_a_wide_tolerance() {
    [ ${#DOUBLE[@]} = 2 ] || skip "it is about OpenCL's options"
    KERNELS+=' -cl-fast-relaxed-math'
    run_both 1 wave 0.5 0.00390625 0 1
    replay 1 recording --as f32 --tolerance 1e-5
    grep -qE 'not shown for f32: .* would pass with --atol 0.000[1-4]' said
}

# The products are about 1e-39, which a float holds to 20 bits unless it is flushed.
a_build_that_may_flush_is_not_met_on_subnormals() {
    [ ${#DOUBLE[@]} = 2 ] || skip "it is about OpenCL's options"
    run_both 1 grow 1 0.001 1e-39 1
    replay 0 recording --as f32 --tolerance 1e-4
    KERNELS+=' -cl-denorms-are-zero'
    run_both 1 grow 1 0.001 1e-39 1
    replay 1 recording --as f32 --tolerance 1e-4
    grep -q 'not shown for f32: .*whether subnormals are flushed' said
}

# Each launch moves 2% of the values by an ulp of 1.2e-7, and should choose them anew.
noise_is_drawn_anew_in_each_launch() {
    run_both 3 decay 1.5 0 1.6e-9 3
    replay 0 recording --as f32+sr --samples 2 --tolerance 1e-9 --atol 3e-7
}

# Each launch is within 1e-6, but the host makes the second's p by cancelling the first's result.
errors_that_pass_through_the_host_are_not_shown() {
    run_both 2 rescale 1 0.001 1.0001 2
    [ "$(real_misses 1e-6)" = 256 ]
    replay 1 recording --as f32,f16 --tolerance 1e-6
    grep -q 'not shown for f32, in launch 1: the host may have made \(p\|arg3\) from' said
    grep -q 'not met by f16, .* no value would miss, but the answer would be "not shown"' said
    ! grep -q 'would pass' said
}

by_default_a_later_launch_is_recorded_and_all_are_timed() {
    enter
    "${DOUBLE[@]}" grow 1 0.001 1.01 40 >alone
    record 0 -- "${DOUBLE[@]}" grow 1 0.001 1.01 40
    cmp alone printed
    saved 1
    grep -q 'saved launch 31, of .*, which took 100% of the kernel time' said
    replays ieee
}

a_header_may_change_after_the_recording() {
    [ ${#DOUBLE[@]} = 2 ] || skip 'only OpenCL compiles as the program runs'
    KERNELS=$(mktemp -d -p "$WORK")
    cp tests/replay/real/kernels.h "$KERNELS"
    run_both 1 grow 1 0.001 1.1 1
    sed -i 's/\* p/* 1.5 * p/' "$KERNELS/kernels.h"
    replay 0 recording --as f32
    grep -q '"identical":true' records
    agrees_with_the_real_build
}

run_tests minima_and_stores rounding_to_whole_numbers conversions_from_integers atomics \
    conversions_to_integers comparisons_and_the_search a_lost_update_is_not_met \
    errors_are_carried_from_launch_to_launch a_close_call_on_a_math_function_is_not_met \
    errors_that_pass_through_the_host_are_not_shown relaxed_math_needs_a_wide_tolerance \
    a_product_that_may_be_fused_is_not_shown noise_is_drawn_anew_in_each_launch \
    a_build_that_may_flush_is_not_met_on_subnormals by_default_a_later_launch_is_recorded_and_all_are_timed \
    a_header_may_change_after_the_recording
