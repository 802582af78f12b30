#!/usr/bin/env bash
# device/nvml.h, which is declared by hand, against NVIDIA's own header.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh
# shellcheck source=scripts/find.sh
source scripts/find.sh

every_call_and_constant_is_nvidias() {
    local root
    root=$(find_toolkit nvml.h "${NVML_ROOT:-}" "$(find_cuda || echo none)" "$DEPS/nvml") || skip "it needs NVML's header"
    ${CC:-cc} -std=c11 -I. -isystem "$root/include" -Wno-deprecated-declarations -fsyntax-only -x c - <<'END'
#include <nvml.h>

#include "device/nvml.h"

#define HOLDS(claim, subject) _Static_assert(claim, #subject);
#define SAME_TYPE(result, function, ...) \
    HOLDS(_Generic(&function, result (*)(__VA_ARGS__): 1, default: 0), function)
#define SAME_BIT(word, bit, name) HOLDS(nvmlClocksThrottleReason##word == bit, word)

NVML_CALLS(SAME_TYPE)
NVML_PROCESS_CALLS(SAME_TYPE)
HOLDS(sizeof(nvmlUtilization_t) == 2 * sizeof(unsigned) && !__builtin_offsetof(nvmlUtilization_t, gpu), gpu)
HOLDS(sizeof(nvmlProcessInfo_t) <= NVML_PROCESS_BYTES, NVML_PROCESS_BYTES)
HOLDS(NVML_ERROR_INSUFFICIENT_SIZE == (int)NVML_RESULT_INSUFFICIENT_SIZE, NVML_RESULT_INSUFFICIENT_SIZE)
NVML_REASONS(SAME_BIT)
HOLDS(NVML_SUCCESS == (int)NVML_RESULT_SUCCESS, NVML_RESULT_SUCCESS)
HOLDS(NVML_CLOCK_SM == (int)NVML_SM_CLOCK, NVML_SM_CLOCK)
END
}

run_tests every_call_and_constant_is_nvidias
