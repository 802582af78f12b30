#!/usr/bin/env bash
# The OpenCL example and the Intercept Layer's real captures, from recording to figures, on PoCL.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

PATH=$FPMAP_BUILD:$PATH
PLUGINS=$FPMAP_BUILD/lib/fpmap
FORCE=$FPMAP_BUILD/mocks/force-opencl
CAPTURES=../shared/data/intercept
unset OCL_ICD_VENDORS

need_opencl() {
    local part
    for part in opencl-runner.so pocl.icd llvm-spirv; do
        need_plugin $part
    done
}

# Fails unless a field of the records of a mode, of which there are that many, lies in a range.
all_between() {
    local records=$1 mode=$2 count=$3 field=$4 low=$5 high=$6
    grep "\"variant\":\"$mode\"" "$records" | sed -E 's/"worst":\[[^]]*\]//' |
        sed -nE "s/.*\"$field\":([^,}]*).*/\\1/p" |
        awk -v count="$count" -v low="$low" -v high="$high" \
            '{ print; good += $1 >= low && $1 <= high } END { exit good != count || NR != count }'
}

the_example_is_recorded_unchanged_and_replayed() {
    need_opencl
    local work line
    work=$(mktemp -d)
    OCL_ICD_VENDORS=$PLUGINS/pocl.icd "$FORCE" 100 >"$work/alone"
    OCL_ICD_VENDORS=$PLUGINS/pocl.icd fpmap record --out "$work/hacc" -- "$FORCE" 100 >"$work/recorded"
    grep checksum "$work/alone"
    cmp "$work/alone" "$work/recorded"

    fpmap replay "$work/hacc" --as e8m23,tf32,sr --samples 5 --json >"$work/records"
    [ "$(grep -c '"variant":"ieee".*"output":"a[xyz]".*"identical":true' "$work/records")" = 3 ]
    # Each keeps about as many bits as its significand has, less a few for the sums.
    all_between "$work/records" tf32 3 bits 3 11
    all_between "$work/records" e8m23 3 bits 18 30
    all_between "$work/records" sr 3 significant_bits 17 24
    line=$(grep -n rsqrt examples/hacc/force.cl | cut -d: -f1)
    grep -q "\"instruction\":\"rsqrt\"[^}]*\"file\":\"kernel.cl\",\"line\":$line," "$work/records"
}

# They were made on other machines, so their last bits may differ.
replay_capture() {
    [ -d "$CAPTURES" ] || skip 'it reads public data, which is not in the repository'
    need_opencl
    records=$(mktemp)
    fpmap replay "$CAPTURES/$1" --as "$2" --json >"$records"
}

the_intercept_layers_opencl_capture_is_replayed() {
    replay_capture opencl ieee
    all_between "$records" ieee 1 bits 18 30
}

# Its sum over sub-groups is right only if they are of the size that it ran with.
the_intercept_layers_sycl_capture_is_replayed() {
    replay_capture sycl bf16
    all_between "$records" ieee 2 bits 21 30
    all_between "$records" bf16 2 bits 5 11
}

run_tests the_example_is_recorded_unchanged_and_replayed \
    the_intercept_layers_opencl_capture_is_replayed the_intercept_layers_sycl_capture_is_replayed
