/*
 * ways WAY: one small time loop, launched in each of CUDA's ways. Build it with -DREAL=float or
 * double. The kernels have only operations that round alike in a real build and in its emulation.
 */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

#include <cooperative_groups.h>
#include <unistd.h>

enum {
    COUNT = 64,
    STEPS = 500,
};

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const cudaError_t status = (call);                                                         \
        if (status != cudaSuccess) {                                                               \
            std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(status));                   \
            std::exit(1);                                                                          \
        }                                                                                          \
    } while (0)

__constant__ REAL rate;

__device__ __noinline__ REAL advance(REAL u)
{
    return fma(-rate, u, u); /* the update that is lost */
}

__global__ void decay(REAL *u)
{
    u[threadIdx.x] = advance(u[threadIdx.x]);
}

__global__ void harmless(REAL *u)
{
    u[COUNT + threadIdx.x] = u[threadIdx.x] * 2;
}

__global__ void from_texture(REAL *u, cudaTextureObject_t weights)
{
    u[threadIdx.x] = fma((REAL)tex1Dfetch<float>(weights, threadIdx.x), rate, u[threadIdx.x]);
}

__global__ void whole_loop(REAL *u)
{
    for (int step = 0; step < STEPS; step++) {
        if (blockIdx.x == step % gridDim.x && threadIdx.x < COUNT) {
            u[threadIdx.x] = advance(u[threadIdx.x]);
        }
        cooperative_groups::this_grid().sync();
    }
}

__global__ void drain(REAL *u, REAL *speed)
{
    u[threadIdx.x] -= (REAL)0.0051;
    speed[threadIdx.x] += fmin(1 / (u[threadIdx.x] * 0), (REAL)1);
    speed[threadIdx.x] += sqrt(u[threadIdx.x]); /* the NaN that lasts */
}

__global__ void move_reals(const REAL *from, REAL *to)
{
    to[threadIdx.x] = from[threadIdx.x];
}

__global__ void use_tag(REAL *u)
{
    u[0] = fma(u[0], (REAL)(*(const int *)(u + 1) + 1), (REAL)0.1);
}

__global__ void use_float(REAL *u)
{
    u[0] = fma(u[0], (REAL) * (const float *)(u + 2), (REAL)0.1);
}

__global__ void move_pairs(const double *from, double *to)
{
    to[threadIdx.x] = from[threadIdx.x];
}

static REAL *start()
{
    REAL values[2 * COUNT];
    for (REAL &value : values) {
        value = 1.5;
    }
    const REAL small = (REAL)3e-8;
    REAL *u = nullptr;
    CHECK(cudaMemcpyToSymbol(rate, &small, sizeof small));
    CHECK(cudaMalloc(&u, sizeof values));
    CHECK(cudaMemcpy(u, values, sizeof values, cudaMemcpyDefault));
    CHECK(cudaDeviceSynchronize());
    return u;
}

static void print(const REAL *u)
{
    REAL first = 0;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&first, u, sizeof first, cudaMemcpyDefault));
    std::printf("result %.17g\n", (double)first);
}

static void step(REAL *u, cudaStream_t stream, int steps)
{
    for (int i = 0; i < steps; i++) {
        decay<<<1, COUNT, 0, stream>>>(u);
        harmless<<<1, COUNT, 0, stream>>>(u);
    }
}

static void replay(cudaGraph_t graph, int times)
{
    cudaGraphExec_t ready = nullptr;
    CHECK(cudaGraphInstantiate(&ready, graph, 0));
    for (int i = 0; i < times; i++) {
        CHECK(cudaGraphLaunch(ready, cudaStreamPerThread));
    }
}

template <typename Work> static void capture(Work work, int times)
{
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    replay(graph, times);
}

static void plain()
{
    REAL *u = start();
    step(u, nullptr, STEPS);
    print(u);
}

static void captured()
{
    REAL *u = start();
    capture([u] { step(u, cudaStreamPerThread, 1); }, STEPS);
    print(u);
}

static void nodes()
{
    REAL *u = start();
    void *arguments[] = {&u};
    const cudaKernelNodeParams kernel = {(void *)decay, 1, COUNT, 0, arguments, nullptr};
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    replay(graph, STEPS);
    print(u);
}

static void texture()
{
    REAL *u = start();
    const float weights[COUNT] = {3};
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear.desc = cudaCreateChannelDesc<float>();
    resource.res.linear.sizeInBytes = sizeof weights;
    CHECK(cudaMalloc(&resource.res.linear.devPtr, sizeof weights));
    CHECK(cudaMemcpy(resource.res.linear.devPtr, weights, sizeof weights, cudaMemcpyDefault));
    const cudaTextureDesc how = {};
    cudaTextureObject_t object = 0;
    CHECK(cudaCreateTextureObject(&object, &resource, &how, nullptr));
    for (int i = 0; i < STEPS; i++) {
        from_texture<<<1, COUNT>>>(u, object);
    }
    print(u);
}

static void threads()
{
    REAL *const arrays[] = {start(), start()};
    std::thread other(step, arrays[0], cudaStreamPerThread, STEPS);
    step(arrays[1], cudaStreamPerThread, STEPS);
    other.join();
    print(arrays[0]);
}

/* With as many blocks as the GPU holds at once. */
static void cooperative()
{
    REAL *u = start();
    void *arguments[] = {&u};
    int units = 0;
    int each = 0;
    CHECK(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, whole_loop, 1024, 0));
    CHECK(cudaLaunchCooperativeKernel((void *)whole_loop, units * each, 1024, arguments));
    print(u);
}

static void reset()
{
    step(start(), nullptr, 1);
    CHECK(cudaDeviceReset());
    captured();
    CHECK(cudaDeviceReset());
}

/* As Python's workers do. */
static void abrupt()
{
    plain();
    std::fflush(stdout);
    _exit(0);
}

/* These three print nothing. */
static void pitched()
{
    REAL *u = start();
    REAL rows[4][COUNT];
    step(u, nullptr, STEPS);
    CHECK(
        cudaMemcpy2D(rows, sizeof rows[0], u, 16 * sizeof *u, 8 * sizeof *u, 4, cudaMemcpyDefault));
}

static void managed()
{
    REAL *u = nullptr;
    CHECK(cudaMallocManaged(&u, 2 * COUNT * sizeof *u));
    CHECK(cudaMemcpy(u, start(), 2 * COUNT * sizeof *u, cudaMemcpyDefault));
    step(u, nullptr, STEPS);
    CHECK(cudaDeviceSynchronize());
}

static void captured_copy()
{
    REAL *u = start();
    REAL *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, COUNT * sizeof *u));
    capture(
        [u, pinned] {
            step(u, cudaStreamPerThread, 1);
            CHECK(cudaMemcpyAsync(pinned, u, COUNT * sizeof *u, cudaMemcpyDefault,
                                  cudaStreamPerThread));
        },
        STEPS);
    CHECK(cudaDeviceSynchronize());
}

/* u is first negative in step 294, counting from 0. */
static void not_a_number()
{
    REAL *u = start();
    capture([u] { drain<<<1, COUNT, 0, cudaStreamPerThread>>>(u, u + COUNT); }, STEPS);
    print(u + COUNT);
}

/* An integer in the place of a number, as a particle's type is kept beside its position. */
static void tagged()
{
    REAL *u = start();
    const long long tag = 3;
    CHECK(cudaMemcpy(u + COUNT, &tag, sizeof tag, cudaMemcpyDefault));
    move_reals<<<1, 1>>>(u + COUNT, u + 1);
    use_tag<<<1, 1>>>(u);
    print(u);
}

/* Two floats are copied as one double. */
static void paired()
{
    REAL *u = start();
    const float pair[] = {0.7F, 0.3F};
    CHECK(cudaMemcpy(u + COUNT, pair, sizeof pair, cudaMemcpyDefault));
    move_pairs<<<1, 1>>>((double *)(u + COUNT), (double *)(u + 2));
    use_float<<<1, 1>>>(u);
    print(u);
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> ways = {{"plain", plain},
                                                    {"captured", captured},
                                                    {"nodes", nodes},
                                                    {"texture", texture},
                                                    {"threads", threads},
                                                    {"cooperative", cooperative},
                                                    {"reset", reset},
                                                    {"abrupt", abrupt},
                                                    {"pitched", pitched},
                                                    {"managed", managed},
                                                    {"captured_copy", captured_copy},
                                                    {"tagged", tagged},
                                                    {"paired", paired},
                                                    {"not_a_number", not_a_number}};
    if (argc != 2) {
        return 2;
    }
    ways.at(argv[1])();
}
