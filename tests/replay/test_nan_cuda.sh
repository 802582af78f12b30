#!/usr/bin/env bash
# `fpmap exec --nan` on a GPU: the cases that run on OpenCL too, and more.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh
# shellcheck source=tests/replay/nan/cases.sh
source tests/replay/nan/cases.sh

ARCH=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
if ! [[ $ARCH =~ ^[0-9]+$ ]] || ! command -v nvcc >/dev/null; then
    echo "ok - all # SKIP it needs an NVIDIA GPU and nvcc"
    exit 0
fi
KERNELS=$PWD/tests/replay/nan
APP=$WORK/program
nvcc -x cu -arch="sm_$ARCH" -lineinfo "$KERNELS/program.c" -o "$APP"

the_first_to_last_need_not_be_the_first_to_be_born() {
    ask 1 -- overtaken
    born overtaken overtakes 11 nan
    has thread 3
    ask 1 -- overwritten
    born overwritten overwritten 19 nan
}

halves_overflow_in_conversions_and_in_either_lane() {
    ask 1 -- to_half
    born to_half to_half 2 inf
    ask 1 -- half_pairs
    born half_pairs half_pairs 13 inf
    has expression '260 \* 260'
    ask 1 -- brain_pairs
    born brain_pairs brain_pairs 6 inf
}

# The 180th term of 1e306 overflows, and each launch adds 32.
an_atomic_sum_overflows() {
    ask 1 -- atomic
    born atomic atomic 5 inf
}

the_math_librarys_own_specials_are_passed_over_and_its_results_are_not() {
    ask 1 -- library
    born library pow 5 nan
    ask 1 -- log_of_zero
    born log_of_zero log_of_zero 8 -inf
    ask 1 -- pow_of_zero
    born pow_of_zero pow_of_zero 3 inf
}

a_nan_that_needs_a_fused_product_still_appears() {
    "$APP" fused | grep nan
    ask 1 -- fused
    born fused fused 0 nan
}

a_kernel_that_traps_on_its_nan_is_traced() {
    ask 1 -- trap
    born trap trap 5 nan
}

run_tests "${NAN_CASES[@]}" the_first_to_last_need_not_be_the_first_to_be_born \
    halves_overflow_in_conversions_and_in_either_lane an_atomic_sum_overflows \
    the_math_librarys_own_specials_are_passed_over_and_its_results_are_not \
    a_nan_that_needs_a_fused_product_still_appears a_kernel_that_traps_on_its_nan_is_traced
