#!/usr/bin/env bash
# How the PTX of a JIT compiler's cubin is found, and the settings that a Python program runs with.
# shellcheck source=tests/replay/recorded.sh
source tests/replay/recorded.sh

PTX=$PWD/tests/replay/walk.ptx
WALKER=$FPMAP_BUILD/mocks/driver/user
export LD_LIBRARY_PATH=$FPMAP_BUILD/mocks/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export FPMAP_CACHE=$WORK/cache
unset XLA_FLAGS PYTHONPATH TRITON_CACHE_DIR CUPY_ACCELERATORS PYTORCH_CUDA_ALLOC_CONF

need_mock() {
    need_tool "CUDA's toolkit and CUPTI" test -x "$WALKER" -a -x "$(command -v ptxas)"
    enter
}

machine_code() {
    readelf -x .text._Z4walk4Walkf "$1" 2>/dev/null | grep 0x
}

a_cubin_with_line_info_holds_its_ptx() {
    need_mock
    ptxas -arch=sm_86 -lineinfo "$PTX" -o walk.cubin
    record 0 -- "$WALKER" module walk.cubin
    ptxas -arch=sm_86 -lineinfo recording/launch-*/code.ptx -o again.cubin
    machine_code walk.cubin >expected
    machine_code again.cubin | diff expected -
    replays ieee,bf16
}

# As an autotuner leaves them: one name, several kernels.
tritons_ptx_is_that_of_the_same_cubin() {
    need_mock
    local cache=$FPMAP_CACHE/python/triton kernel
    for kernel in rz rm rp rn; do
        mkdir -p "$cache/$kernel"
        sed "s/fma\.rn/fma.$kernel/" "$PTX" >"$cache/$kernel/walk.ptx"
        ptxas -arch=sm_86 "$cache/$kernel/walk.ptx" -o "$cache/$kernel/walk.cubin"
    done
    for kernel in rz rp; do
        cp "$cache/$kernel/walk.cubin" .
        record 0 -- "$WALKER" module walk.cubin
        grep -q "fma\.$kernel" recording/launch-*/code.ptx
        rm -r recording "${cache:?}/$kernel"
        record 3 -- "$WALKER" module walk.cubin
        grep -q 'no PTX' said
    done
}

# A package with the two functions of CuPy's that are wrapped. Like CuPy, it drops a cubin's last NUL.
write_cupy() {
    mkdir -p site/cupy/cuda
    touch site/cupy/__init__.py site/cupy/cuda/__init__.py
    cat >site/cupy/cuda/compiler.py <<'PYTHON'
import os, pathlib
class nvrtc:
    getPTX = lambda pointer: pathlib.Path(os.environ["PTX"]).read_bytes()
class _NVRTCProgram:
    method, ptr = "cubin", None
    compile = lambda self: (pathlib.Path("walk.cubin").read_bytes()[:-1], None)
def _compile_with_cache_cuda(source: str, options: tuple) -> None:
    print(source.splitlines()[0], *options)
    _NVRTCProgram().compile()
PYTHON
}

cupy_leaves_its_ptx_with_the_scripts_lines() {
    need_mock
    need python3
    write_cupy
    ptxas -arch=sm_86 "$PTX" -o walk.cubin
    echo 'print("the user has one too")' >site/sitecustomize.py
    printf '%s\n' 'import os, sys' 'from cupy.cuda import compiler' \
        'compiler._compile_with_cache_cuda("""__global__ void walk()' '{}""", ("-O3",))' \
        'sys.stdout.flush()' 'os.execv(sys.argv[1], sys.argv[1:])' >script.py
    PTX=$PTX PYTHONPATH=site record 0 -- python3 script.py "$WALKER" module walk.cubin
    printf '%s\n' 'the user has one too' "#line 3 \"$PWD/script.py\" -O3 -lineinfo" 18 | diff - printed
    cmp "$PTX" recording/launch-*/code.ptx
}

flags_that_a_script_overwrites_are_restored() {
    need_mock
    need python3
    mkdir -p jax/_src
    echo 'import os; backends = lambda: print(os.environ["XLA_FLAGS"])' >jax/_src/xla_bridge.py
    record 3 -- python3 -c 'import os, jax._src.xla_bridge as bridge
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=3"
bridge.backends()'
    [ "$(cat printed)" = '--xla_gpu_generate_line_info=true --xla_gpu_enable_command_buffer= --xla_gpu_autotune_level=3' ]
}

the_users_settings_stand() {
    need_mock
    record 3 -- env
    grep -qx "TRITON_CACHE_DIR=$FPMAP_CACHE/python/triton" printed
    grep -qx 'CUPY_ACCELERATORS=' printed
    grep -q '^XLA_FLAGS=.*--xla_gpu_autotune_level=0' printed
    TRITON_CACHE_DIR=mine CUPY_ACCELERATORS=cub XLA_FLAGS='--xla_gpu_autotune_level=2' \
        PYTORCH_CUDA_ALLOC_CONF=backend:native record 3 -- env
    grep -qx 'TRITON_CACHE_DIR=mine' printed
    grep -qx 'CUPY_ACCELERATORS=cub' printed
    grep -qx 'PYTORCH_CUDA_ALLOC_CONF=backend:native' printed
    grep -qx 'XLA_FLAGS=--xla_gpu_generate_line_info=true --xla_gpu_enable_command_buffer= --xla_gpu_autotune_level=2' printed
    XLA_FLAGS=flags.txt record 3 -- env
    grep -qx 'XLA_FLAGS=flags.txt' printed
}

a_cache_that_cannot_be_written_is_not_used() {
    need_mock
    FPMAP_CACHE=/dev/null/cache record 3 -- env
    grep -q 'will have no PTX.*set FPMAP_CACHE' said
    [ "$(grep -c '=/dev/null/cache' printed)" = 1 ]
}

run_tests a_cubin_with_line_info_holds_its_ptx tritons_ptx_is_that_of_the_same_cubin \
    cupy_leaves_its_ptx_with_the_scripts_lines flags_that_a_script_overwrites_are_restored \
    the_users_settings_stand a_cache_that_cannot_be_written_is_not_used
