#include "replay/recording/library.h"

#define NEEDS_STARTUP "run Python without -I, -E or -S, and keep the PYTHONPATH that fpmap sets"

/* The first row that matches holds. */
static const struct {
    const char *pattern;
    const char *remedy; /* NULL for nvcc's flags */
} libraries[] = {
    [LIBRARY_EAGER_PYTORCH] = {"^_ZN2at|\\bat::|at_cuda_detail|pytorch_flash",
                               "eager PyTorch ships machine code alone, so put this operation "
                               "under torch.compile"},
    [LIBRARY_NVIDIA] = {"cublas|cudnn|cusparse|cusolver|nccl|^nvjet_|^sm\\d+_xmma_|"
                        "^(volta|turing|ampere)_|cutlass_\\d+_|gemv2[NT]_kernel|gemvx|"
                        "(regular|vector)_fft|curand",
                        "NVIDIA ships cuBLAS, cuDNN and its other libraries as machine "
                        "code, and there is no remedy but a kernel of your own"},
    [LIBRARY_CUPY_REDUCTION] = {"^cupy_(nan)?(sum|prod|mean|min|max|arg|cum)(?!imum)|^cupy_.*scan",
                                NEEDS_STARTUP ", or set CUPY_COMPILE_WITH_PTX=1"},
    [LIBRARY_CUPY] = {"^cupyx?_", NEEDS_STARTUP ", or set CUPY_COMPILE_WITH_PTX=1"},
    [LIBRARY_XLA] = {"^((loop|input)_\\w*|gemm_)?fusion(_\\w+)?$|^wrapped_\\w+$",
                     "keep --xla_gpu_generate_line_info=true in XLA_FLAGS"},
    [LIBRARY_NUMBA] = {"B\\dv\\d+B\\d+c|\\[abi:v\\d+\\]",
                       NEEDS_STARTUP ", with a recent numba-cuda"},
    [LIBRARY_CUB] = {"^_ZN3cub|^(void )?cub::", NULL},
};

KernelLibrary library_of(const char *kernel)
{
    for (size_t i = LIBRARY_UNKNOWN + 1; i < G_N_ELEMENTS(libraries); i++) {
        if (g_regex_match_simple(libraries[i].pattern, kernel, G_REGEX_RAW, 0)) {
            return (KernelLibrary)i;
        }
    }
    return LIBRARY_UNKNOWN;
}

char *library_ptx_remedy(const char *kernel, int architecture)
{
    const KernelLibrary library = library_of(kernel);
    if (libraries[library].remedy) {
        return g_strdup(libraries[library].remedy);
    }
    return g_strdup_printf("build with nvcc -gencode arch=compute_%d,code=compute_%d as well, or "
                           "give -lineinfo to whatever makes its cubin%s",
                           architecture, architecture,
                           library == LIBRARY_CUB ? "; under CuPy, unset CUPY_ACCELERATORS" : "");
}
