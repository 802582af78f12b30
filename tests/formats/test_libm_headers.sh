#!/usr/bin/env bash
# The math library's headers in a user's program, and what nvcc makes of them.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

program=$(mktemp)

several_formats_build_as_c() {
    cc -std=c99 -O1 -Wall -Wextra -Wpedantic -Werror -I formats tests/formats/libm_user.c -lm -o "$program"
    "$program"
}

# formats/fpmap/mp/core.h says why no call may take limbs by value.
several_formats_build_with_nvcc_and_pass_limbs_by_address() {
    local kept
    need nvcc
    kept=$(mktemp -d)
    nvcc -arch=sm_90 -Werror all-warnings -I formats --keep --keep-dir "$kept" \
        -x cu tests/formats/libm_user.c -o "$program"
    "$program"
    grep -q 'work_atan2_at' "$kept"/*.ptx
    [ "$(cat "$kept"/*.ptx | grep -cE '_param_[0-9]+\[' || true)" = 0 ]
}

ff_uses_no_f64_instruction() {
    need nvcc
    cat >"$program" <<'END'
#include <fpmap/libm/ff.h>
#define APPLY(name) x[0] = ff_##name(x[0]);
__global__ void all(ff_t *x, int n)
{
    LIBM_UNARY_FUNCTIONS(APPLY)
    x[0] = ff_fdim(ff_hypot(ff_round(x[0]), ff_ceil(x[1])), ff_atan2(x[2], ff_ldexp(x[3], n)));
    x[1] = ff_copysign(ff_fmod(x[1], x[2]), ff_remainder(x[2], x[3]));
}
END
    nvcc -arch=sm_90 -I formats -x cu -ptx "$program" -o "$program.ptx"
    [ "$(grep -c '\.f64' "$program.ptx" || true)" = 0 ]
}

run_tests several_formats_build_as_c several_formats_build_with_nvcc_and_pass_limbs_by_address \
    ff_uses_no_f64_instruction
