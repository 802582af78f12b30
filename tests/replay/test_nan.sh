#!/usr/bin/env bash
# `fpmap exec --nan` from end to end, on an OpenCL program under PoCL.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh
# shellcheck source=tests/replay/nan/cases.sh
source tests/replay/nan/cases.sh

PLUGINS=${FPMAP%/*}/lib/fpmap
if ! { [ -e "$PLUGINS/pocl.icd" ] && [ -e "$PLUGINS/llvm-spirv" ]; } && [ -z "${FPMAP_TEST_TOOLKITS:-}" ]; then
    echo "ok - all # SKIP it needs PoCL"
    exit 0
fi
export OCL_ICD_VENDORS=$PLUGINS/pocl.icd KERNELS=$PWD/tests/replay/nan
APP=${FPMAP%/*}/mocks/nan-opencl

one_lane_of_a_vector_is_named_with_its_own_operands() {
    ask 1 -- vectors
    born vectors vectors 6 inf
    has expression '3 / 0'
}

run_tests "${NAN_CASES[@]}" one_lane_of_a_vector_is_named_with_its_own_operands
