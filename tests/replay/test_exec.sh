#!/usr/bin/env bash
# `fpmap exec` from end to end, on OpenCL programs under PoCL. The truth is each program's real build
# in float.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh

PLUGINS=${FPMAP%/*}/lib/fpmap
if ! { [ -e "$PLUGINS/pocl.icd" ] && [ -e "$PLUGINS/llvm-spirv" ]; } && [ -z "${FPMAP_TEST_TOOLKITS:-}" ]; then
    echo "ok - all # SKIP it needs PoCL"
    exit 0
fi
export OCL_ICD_VENDORS=$PLUGINS/pocl.icd KERNELS=$PWD/tests/replay/exec
REAL_KERNELS=$PWD/tests/replay/real
APP=${FPMAP%/*}/mocks/exec-opencl
REAL=${FPMAP%/*}/mocks/real-opencl

# study STATUS ARGUMENT...: runs exec in ./user, with its records in ./records and the rest in ./said.
study() {
    local expected=$1 status=0
    shift
    mkdir -p user
    (cd user && "$FPMAP" exec --json "$@") >records 2>said || status=$?
    cat said
    [ $status = "$expected" ]
}

# field FIELD PATTERN: of each record that matches.
field() {
    grep -E "$2" records | sed -nE "s/.*\"$1\":\"?([^,}\"]*).*/\\1/p"
}

verdict_is() {
    [ "$(field verdict '"name":"summary"')" = "$1" ]
}

is_true() {
    echo "# $1"
    awk "BEGIN { exit !($1) }"
}

# real_error FILE REFERENCE [COLUMN]: the largest relative difference, by default in the last column.
real_error() {
    paste <(awk "{ print \$${3:-NF} }" "$1") <(awk "{ print \$${3:-NF} }" "$2") |
        awk '$2 != 0 { e = $1 / $2 - 1; e = e < 0 ? -e : e; if (e > most) most = e } END { print most + 0 }'
}

# has_error_of_real_build [COLUMN]: the worst is the one between ./float and ./double.
has_error_of_real_build() {
    local real
    real=$(real_error float double "${1:-}")
    is_true "$real > 0 && ($(field worst_error '"name":"summary"') / $real - 1) ^ 2 < 1e-8"
}

# build_both PROGRAM ARGUMENT...: what it prints goes to ./float and ./double. Its input is 1.3.
build_both() {
    enter
    local type
    for type in float double; do
        "$1" "$type" "${@:2}" <<<1.3 >"./$type"
    done
}

line_marked() {
    grep -n "/\* $1 \*/" "$KERNELS/kernels.cl" | cut -d: -f1
}

# Float loses each update, and ends 3e-5 away.
a_time_loop_has_its_real_builds_error_and_verdict() {
    KERNELS=$REAL_KERNELS
    build_both "$REAL" decay 1.5 0 3e-8 1000
    is_true "$(real_error float double 1) > 1e-5 && $(real_error float double 1) < 1e-4"
    study 1 --tolerance 1e-5 -- "$REAL" double decay 1.5 0 3e-8 1000
    verdict_is 'not met'
    has_error_of_real_build 1
    study 0 --tolerance 1e-4 -- "$REAL" double decay 1.5 0 3e-8 1000
    verdict_is met
    [ "$(field covered '"name":"summary"')" = 1.0 ]
    [ "$(field launches '"name":"program"')" = 1000 ]
}

a_comparison_of_time_stamps_is_not_met() {
    KERNELS=$REAL_KERNELS
    build_both "$REAL" window 1.7e9 0.5 1700000010.5 1
    study 1 --tolerance 1e-2 -- "$REAL" double window 1.7e9 0.5 1700000010.5 1
    verdict_is 'not met'
    has_error_of_real_build 1
}

# Each is off by one in a million at most, but an integer has no last digits to spare.
an_integer_that_changes_is_not_met() {
    KERNELS=$REAL_KERNELS
    build_both "$REAL" cell 1000 0.03125 1000.3 1
    is_true "$(real_error float double) > 0"
    study 1 --tolerance 1e-3 -- "$REAL" double cell 1000 0.03125 1000.3 1
    verdict_is 'not met'
    field outcome '"name":"summary"' | grep -q integer
}

an_atomic_sum_has_its_real_builds_error() {
    KERNELS=$REAL_KERNELS
    build_both "$REAL" total 0 0 0.09 1
    is_true "$(real_error float double 1) > 2e-5"
    study 1 --tolerance 1e-5 -- "$REAL" double total 0 0 0.09 1
    verdict_is 'not met'
    has_error_of_real_build 1
}

# Near 1e10 a double's last bit is 2^-19, so a result near 1 keeps about 19 bits.
a_cancelling_result_has_few_digits() {
    enter
    study 0 --as sr --samples 3 -- "$APP" double cancel 1e10
    is_true "($(field significant_bits '"output":"cancelled') - 19) ^ 2 < 4"
    is_true "$(field significant_bits '"output":"steady') > 50"
    field significant_digits '"output":"cancelled' | grep -q '^[56]'
}

# Had each launch the same random numbers, a value would round the same way in all 400.
noise_is_drawn_anew_in_each_launch() {
    build_both "$APP" creep
    study 0 --as f32+sr --samples 1 --tolerance 5e-6 -- "$APP" double creep
    verdict_is met
    is_true "$(real_error float double) > 1e-5"
}

a_loop_that_no_longer_converges_is_stopped() {
    enter
    expect_status 124 timeout 1 "$APP" float converge
    study 1 --tolerance 1e-3 -- "$APP" double converge
    verdict_is 'not met'
    grep -q 'no longer ends' said
}

a_changed_exit_status_is_named() {
    enter
    expect_status 4 "$APP" float status
    study 1 --tolerance 1e-3 -- "$APP" double status
    verdict_is 'not shown'
    [ "$(field outcome '"name":"summary"')" = 'exit status' ]
}

pass_turning_to_fail_is_named() {
    build_both "$APP" verify
    grep -q FAIL float
    study 1 --tolerance 1e-3 -- "$APP" double verify
    verdict_is 'not shown'
    grep -q 'not shown.*FAIL.*are within the tolerance' said
    study 1 --tolerance 1e-12 -- "$APP" double verify
    verdict_is 'not met'
}

# Its module has a kernel that cannot be emulated, which is never launched.
a_program_of_timers_is_judged_by_its_arrays() {
    enter
    study 0 --tolerance 1e-6 -- "$APP" double timer
    grep -q 'Set aside.*elapsed' said
    is_true "($(field rel_error '"format":"device"') - 1e-7) ^ 2 < 6e-8 ^ 2"
}

# It holds what one run in double leaves, which ./double is a copy of.
folder_is_as_after_one_run() {
    [ "$(find user -mindepth 1 | sort | xargs)" = 'user/history.txt user/result.txt' ]
    cmp user/result.txt double
    cat <(echo earlier) double | cmp - user/history.txt
}

prepare_folder() {
    enter
    "$APP" float files && mv result.txt float
    "$APP" double files && mv result.txt double
    mkdir user
    echo earlier >user/history.txt
}

a_file_is_judged_and_the_folder_is_left_as_it_should_be() {
    prepare_folder
    study 0 --tolerance 1e-6 --output result.txt -- "$APP" double files
    has_error_of_real_build
    folder_is_as_after_one_run
}

# With job control it has a process group of its own, and does not start with SIGINT ignored.
the_folder_is_put_right_after_an_interrupt() {
    prepare_folder
    local status=0 tries=0
    set -m
    (cd user && exec "$FPMAP" exec --as f32 --output result.txt -- "$APP" double files hang) </dev/null >said 2>&1 &
    set +m
    until [ -e user/waiting ]; do
        kill -0 $! && [ $((tries += 1)) -lt 2000 ]
        sleep 0.05
    done
    cmp user/result.txt float
    kill -INT -- -$!
    wait $! || status=$?
    cat said
    [ $status != 0 ]
    folder_is_as_after_one_run
}

every_run_gets_the_standard_input() {
    build_both "$APP" input
    echo 1.3 | study 0 --tolerance 1e-6 -- "$APP" double input
    has_error_of_real_build
}

threads_and_child_processes_run_rewritten() {
    build_both "$APP" threads child
    study 0 --as f32 -- "$APP" double threads child
    [ "$(field launches '"name":"kernel"')" = 8 ]
    paste float double | awk '{ e = $3 / $6 - 1; print e < 0 ? -e : e }' |
        paste - <(field rel_error '"name":"output"') |
        awk '$1 > 0 && ($2 / $1 - 1) ^ 2 < 1e-8 { same++ } END { exit same != 8 }'
}

# Each of its five numbers has a float's error, and it ends at once if it notices anything else.
all_of_opencl_runs_rewritten_and_notices_nothing() {
    enter
    study 0 --as f32,f32+sr --samples 2 --tolerance 1e-6 --output device -- "$APP" double everything
    local format
    for format in printed device; do
        field rel_error "\"format\":\"$format\".*\"variant\":\"f32\"" |
            awk '$1 > 1e-9 && $1 < 3e-7 { moved++ } END { print moved; exit moved < 4 }'
    done
}

# The driver's build has the float error of a product, and clang's is twice as large.
another_compilers_answer_is_not_blamed_on_float() {
    build_both "$APP" once differ 1.3
    is_true "$(real_error float double) < 1e-6"
    study 1 --tolerance 1e-6 -- "$APP" double once differ 1.3
    verdict_is 'not shown'
    grep -q "clang's build .* another answer" said
}

# OpenCL lets that build's sine of a float be off by 2^-11.
relaxed_math_needs_a_wide_tolerance() {
    enter
    KERNELS="$REAL_KERNELS -cl-fast-relaxed-math"
    study 1 --tolerance 1e-5 -- "$REAL" double wave 0.5 0.00390625 0 1
    verdict_is 'not shown'
    grep -q 'off by 2^-11 in math functions' said
}

# blamed kernels|lines: that part of the blame's record.
blamed() {
    grep -oE "\"$1\":\{\"culprits\":\[[^]]*\][^}]*\}" records
}

blame_with_no_time_clears_no_kernel() {
    enter
    # shellcheck disable=SC2016
    study 1 --tolerance 1e-5 --blame --budget 1 -- sh -c 'sleep 0.5; "$0" double cancel 1e4' "$APP"
    grep -q 'Nothing is blamed: time ran out' said
}

blame_finds_the_one_kernel_and_line() {
    enter
    study 1 --tolerance 1e-5 --blame -- "$APP" double cancel 1e4
    blamed kernels | grep -q '"function":"shift".*"needed":1,"of":2,'
    blamed lines | grep -q "\"line\":$(line_marked absorbs)[,}].*\"needed\":1,\"of\":2,"
}

too_few_digits_do_not_acquit_a_kernel() {
    enter
    # shellcheck disable=SC2016
    study 1 --tolerance 1e-9 --blame -- sh -c '"$0" double cancel 1e4 | awk "$1"' "$APP" \
        '{ printf "%.2f\n", $NF }'
    grep -q 'Nothing is blamed: too few digits' said
}

# p is the rounded square, so the answer is 0 unless the product is fused, as the driver has it.
code_with_every_switch_off_gives_the_unmodified_answer() {
    build_both "$APP" once residual 1.2100000000000002
    [ "$(cat double)" != 'value 0' ] || skip 'this processor has no FMA'
    study 1 --tolerance 1e-15 --blame -- "$APP" double once residual 1.2100000000000002
    verdict_is 'not met'
    blamed lines | grep -q '"needed":1,"of":1,.*"rel_error":0.0}'
}

the_nan_that_lasts_is_found() {
    enter
    study 1 --nan -- "$APP" double nan
    grep -q "Passed over.*kernels.cl:$(line_marked harmless) " said
    grep -q "born at kernels.cl:$(line_marked lasts) in root, launch 3,.* sqrt(-3)" said
}

a_program_without_a_gpu_is_told_so() {
    enter
    study 3 -- echo 1.5
    grep -q 'no kernel launch was seen' said
}

a_device_binary_is_not_shown() {
    enter
    study 0 --tolerance 1e-6 -- "$APP" double save "$PWD/binary"
    study 3 --tolerance 1e-6 -- "$APP" double binary "$PWD/binary"
    grep -q "device's binary.*from source or SPIR-V" said
    # shellcheck disable=SC2016
    study 1 --tolerance 1e-6 -- sh -c '"$0" double save && "$0" double binary "$1"' "$APP" "$PWD/binary"
    verdict_is 'not shown'
    grep -q "not shown.*device's binary" said
}

run_tests a_time_loop_has_its_real_builds_error_and_verdict a_comparison_of_time_stamps_is_not_met \
    an_integer_that_changes_is_not_met an_atomic_sum_has_its_real_builds_error \
    a_cancelling_result_has_few_digits noise_is_drawn_anew_in_each_launch \
    a_loop_that_no_longer_converges_is_stopped a_changed_exit_status_is_named \
    pass_turning_to_fail_is_named a_program_of_timers_is_judged_by_its_arrays \
    a_file_is_judged_and_the_folder_is_left_as_it_should_be the_folder_is_put_right_after_an_interrupt \
    every_run_gets_the_standard_input threads_and_child_processes_run_rewritten \
    all_of_opencl_runs_rewritten_and_notices_nothing another_compilers_answer_is_not_blamed_on_float \
    relaxed_math_needs_a_wide_tolerance blame_with_no_time_clears_no_kernel blame_finds_the_one_kernel_and_line \
    too_few_digits_do_not_acquit_a_kernel code_with_every_switch_off_gives_the_unmodified_answer \
    the_nan_that_lasts_is_found a_program_without_a_gpu_is_told_so a_device_binary_is_not_shown
