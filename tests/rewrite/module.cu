/*
 * Two kernels that share a function and two variables, in CUDA and OpenCL C at once. Together they
 * compute x * w * w + v.
 */
#ifdef __CUDACC__
#define KERNEL extern "C" __global__
#define FUNCTION __device__ __noinline__
#define CONSTANT __constant__
#define VARIABLE __device__
#define GLOBAL
#define BLOCK ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
#define I                                                                                          \
    (((BLOCK * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
#define NOTE_LAUNCH(which) asm volatile("mov.u64 %0, %%gridid;" : "=l"(launches[which]))
VARIABLE unsigned long long launches[2];
#else
#define NOTE_LAUNCH(which)
#define KERNEL kernel
#define FUNCTION __attribute__((noinline))
#define CONSTANT constant
#define VARIABLE global
#define GLOBAL global
#define I get_global_linear_id()
#endif

CONSTANT double weights[2] = {1.1, 0.3};
VARIABLE double between[6144];

FUNCTION double scale(double x)
{
    return x * weights[0];
}

KERNEL void first(GLOBAL const double *inputs)
{
    NOTE_LAUNCH(0);
    between[I] = scale(inputs[I]);
}

KERNEL void second(GLOBAL double *outputs)
{
    NOTE_LAUNCH(1);
    outputs[I] = scale(between[I]) + weights[1];
}
