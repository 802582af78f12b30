#!/usr/bin/env bash
# Records CUDA programs on a GPU, and replays them. $FPMAP may name another fpmap than the build's.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh

ARCH=$(nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
if ! [[ $ARCH =~ ^[0-9]+$ ]] || ! command -v nvcc >/dev/null; then
    echo "ok - all # SKIP it needs an NVIDIA GPU and nvcc"
    exit 0
fi

nvcc -arch="sm_$ARCH" -lineinfo examples/hacc/force.cu -o "$WORK/force" &
nvcc -gencode "arch=compute_$ARCH,code=sm_$ARCH" --default-stream per-thread \
    examples/hacc/force.cu -o "$WORK/bare" &
nvcc -arch="sm_$ARCH" -ptx examples/hacc/force.cu -o "$WORK/force.ptx" &
nvcc -arch="sm_$ARCH" tests/replay/launches.cu -o "$WORK/launches" &
wait

# faithful LAUNCHES MODES OPTION... -- PROGRAM...
faithful() {
    local launches=$1 modes=$2
    shift 2
    enter
    record 0 "$@"
    saved "$launches"
    while [ "$1" != -- ]; do
        shift
    done
    "${@:2}" | diff - printed
    replays "$modes"
}

the_recorder_finds_its_libraries() {
    local recorder
    recorder=$(find "${FPMAP%/*}"/{lib,../lib}/fpmap/cuda-recorder.so 2>/dev/null || true)
    ldd -r "$recorder" >"$WORK/libraries" 2>&1
    grep -e cupti -e libcuda "$WORK/libraries"
    ! grep -e 'not found' -e undefined "$WORK/libraries"
}

hacc() {
    faithful 1 ieee,f16 --kernel force -- "$WORK/force"
    grep -q 'of force, which took [0-9]*% of the kernel time' said
}

pointers_in_structs_and_memory() {
    faithful 1 ieee --count 1 -- "$WORK/launches" pointers
    [ -f recording/launch-0/before-7.bin ]
}

variables() {
    faithful 1 ieee,bf16 --skip 1 -- "$WORK/launches" variables
    [ "$(grep -c '"variable"' recording/launch-1/launch.json)" = 6 ]
}

managed_pinned_and_pooled_memory() {
    faithful 2 ieee --kernel axpy -- "$WORK/launches" managed
}

dynamic_shared_memory() {
    faithful 1 ieee,bf16 -- "$WORK/launches" shared
}

clusters() {
    faithful 1 ieee -- "$WORK/launches" cluster
}

a_cooperative_launch() {
    faithful 1 ieee -- "$WORK/launches" cooperative
}

two_threads() {
    faithful 2 ieee --skip 2 --count 2 -- "$WORK/launches" threads
}

a_graph_is_refused_and_unharmed() {
    faithful 1 ieee --count 1 -- "$WORK/launches" graph
    grep -q 'refused launch 0, of blas::axpy: .*capturing a CUDA graph' said
    grep -q 'refused launch 1, of a CUDA graph' said
}

a_binary_without_ptx_needs_it_given() {
    enter
    record 3 -- "$WORK/bare"
    grep -q "no PTX.*code=compute_$ARCH" said
    faithful 1 ieee --ptx "$WORK/force.ptx" -- "$WORK/bare"
}

# Starting the driver takes most of the time, so they run side by side.
TESTS=(the_recorder_finds_its_libraries hacc pointers_in_structs_and_memory variables
    managed_pinned_and_pooled_memory dynamic_shared_memory clusters a_cooperative_launch two_threads
    a_graph_is_refused_and_unharmed a_binary_without_ptx_needs_it_given)
for test in "${TESTS[@]}"; do
    run_tests "$test" >"$WORK/$test.log" 2>&1 &
done
wait
for test in "${TESTS[@]}"; do
    grep '^ok ' "$WORK/$test.log" || cat "$WORK/$test.log"
done
! grep -q '^not ok ' "$WORK"/*.log
