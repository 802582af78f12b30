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

# As the layer would save 32 threads that each sum a 1 over their sub-group of 8, and triple it.
a_synthetic_capture_is_replayed_with_the_sub_groups_that_it_had() {
    need_opencl
    local dump=Enqueue_0000_Kernel_k_Arg_0_Buffer_0000.bin
    cd "$(mktemp -d)"
    mkdir -p Replay/Enqueue_0_k/{Pre,Post}
    (
        cd Replay/Enqueue_0_k
        echo 'kernel void k(global float *x) { x += get_global_id(0); *x = 3 * sub_group_reduce_add(*x); }' |
            "$PLUGINS/clang" -x cl -cl-std=CL2.0 -O2 -target spir64 -c -emit-llvm - -o - | "$PLUGINS/llvm-spirv" -o kernel.spv
        printf k >kernelName.txt
        echo 0 >enqueueNumber.txt
        : >buildOptions.txt
        printf '32 \n32 \n0 \n' >worksizes.txt
        printf handle_a >Argument0.bin
        printf '\0\0\x80\x3f%.0s' {1..32} >Pre/$dump
        printf '\0\0\xc0\x41%.0s' {1..32} >Post/$dump
    )
    fpmap replay . --as sr --samples 2 --json | tee records
    grep '"variant":"ieee"' records | grep '"identical":true' | grep -q '"sub_group_guessed":true'
    grep -q '"variant":"sr".*"instruction":"OpGroupFAdd"' records
}

run_tests the_example_is_recorded_unchanged_and_replayed \
    a_synthetic_capture_is_replayed_with_the_sub_groups_that_it_had \
    the_intercept_layers_opencl_capture_is_replayed the_intercept_layers_sycl_capture_is_replayed
