/* Launches that are hard to record. Each argument names a case, which prints a sum of its output.
 */
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const cudaError_t result = call;                                                           \
        if (result != cudaSuccess) {                                                               \
            printf("line %d: %s\n", __LINE__, cudaGetErrorString(result));                         \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

constexpr int N = 1024;

static float *fill(float *array, float first)
{
    float values[N];
    for (int i = 0; i < N; i++) {
        values[i] = first + i / 7.0f;
    }
    CHECK(cudaMemcpy(array, values, sizeof values, cudaMemcpyDefault));
    CHECK(cudaDeviceSynchronize());
    return array;
}

static float *make(float first)
{
    float *array;
    CHECK(cudaMalloc(&array, N * sizeof(float)));
    return fill(array, first);
}

static double sum(const float *array)
{
    float values[N];
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(values, array, sizeof values, cudaMemcpyDefault));
    double total = 0;
    for (float value : values) {
        total += value;
    }
    return total;
}

struct Link {
    const Link *next;
    const float *values;
};

struct Bundle {
    char tag;
    const Link *list;
    float *out;
    const float **seen;
};

__global__ void chase(Bundle bundle)
{
    for (const Link *link = bundle.list; link; link = link->next) {
        bundle.out[threadIdx.x] += link->values[threadIdx.x] * bundle.tag;
        bundle.seen[threadIdx.x] = link->values;
    }
}

static double run_pointers()
{
    Bundle bundle = {3, nullptr, make(0), nullptr};
    CHECK(cudaMalloc(&bundle.seen, N * sizeof(float *)));
    for (int i = 0; i < 3; i++) {
        const Link link = {bundle.list, make(i) + 16};
        CHECK(cudaMalloc(&bundle.list, sizeof link));
        CHECK(cudaMemcpy((void *)bundle.list, &link, sizeof link, cudaMemcpyHostToDevice));
    }
    chase<<<1, 256>>>(bundle);
    return sum(bundle.out);
}

__constant__ float weights[4];
__device__ float table[4] = {1, 2, 3, 4};
__device__ float *within = table + 1;
__device__ const float *elsewhere;
__device__ float totals[N];
__managed__ float bias;

__global__ void weigh(float *out)
{
    const int i = threadIdx.x;
    totals[i] += weights[i % 4] * within[i % 3] + elsewhere[i] + bias;
    out[i] = totals[i] * table[i % 4];
}

static double run_variables()
{
    const float values[4] = {0.1f, 0.2f, 0.3f, 0.4f};
    const float *other = make(5);
    float *out = make(0);
    CHECK(cudaMemcpyToSymbol(weights, values, sizeof values));
    CHECK(cudaMemcpyToSymbol(table, values, 2 * sizeof(float)));
    CHECK(cudaMemcpyToSymbol(elsewhere, &other, sizeof other));
    bias = 0.7f;
    weigh<<<1, N>>>(out);
    weigh<<<1, N>>>(out);
    return sum(out);
}

namespace blas
{
template <int FACTOR> __global__ void axpy(float *y, const float *x)
{
    y[threadIdx.x] += x[threadIdx.x] / FACTOR;
}
} // namespace blas

static double run_managed()
{
    float *managed, *pinned, *pooled;
    CHECK(cudaMallocManaged(&managed, N * sizeof(float)));
    CHECK(cudaMallocHost(&pinned, N * sizeof(float)));
    CHECK(cudaMallocAsync(&pooled, N * sizeof(float), 0));
    blas::axpy<3><<<1, N>>>(fill(managed, 1), fill(pinned, 2));
    blas::axpy<5><<<1, N>>>(pinned, fill(pooled, 3));
    return sum(managed) + sum(pinned);
}

__global__ void reverse(float *array, int stride)
{
    extern __shared__ float staged[];
    staged[threadIdx.x * stride] = array[threadIdx.x] * 1.1f;
    __syncthreads();
    array[threadIdx.x] += staged[(N - 1 - threadIdx.x) * stride];
}

static double run_shared()
{
    const int stride = 15;
    const int size = N * stride * sizeof(float);
    float *array = make(1);
    CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, size));
    reverse<<<1, N, size>>>(array, stride);
    return sum(array);
}

__global__ void together(float *array, float *staged)
{
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    staged[grid.thread_rank()] = array[grid.thread_rank()] * 1.1f;
    grid.sync();
    array[grid.thread_rank()] += staged[N - 1 - grid.thread_rank()];
}

static double run_cooperative()
{
    float *array = make(1);
    float *staged = make(0);
    void *arguments[] = {&array, &staged};
    CHECK(cudaLaunchCooperativeKernel((void *)together, 8, N / 8, arguments));
    return sum(array);
}

__global__ void ranked(float *array)
{
#if __CUDA_ARCH__ >= 900
    array[blockIdx.x] += 0.3f * cooperative_groups::this_cluster().block_rank();
#else
    array[blockIdx.x] += 0.3f;
#endif
}

static double run_cluster()
{
    float *array = make(1);
    int has_clusters = 0;
    CHECK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    const cudaLaunchConfig_t config = {N, 1, 0, 0, &cluster, has_clusters ? 1U : 0U};
    CHECK(cudaLaunchKernelEx(&config, ranked, array));
    return sum(array);
}

static double run_threads()
{
    float *arrays[] = {make(1), make(2)};
    const float *x = make(3);
    const auto work = [x](float *y) {
        for (int i = 0; i < 3; i++) {
            blas::axpy<7><<<1, N, 0, cudaStreamPerThread>>>(y, x);
        }
        CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    };
    std::thread other(work, arrays[0]);
    work(arrays[1]);
    other.join();
    return sum(arrays[0]) + sum(arrays[1]);
}

static double run_graph()
{
    float *y = make(1);
    const float *x = make(2);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    blas::axpy<9><<<1, N, 0, stream>>>(y, x);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    CHECK(cudaGraphLaunch(ready, stream));
    blas::axpy<11><<<1, N, 0, stream>>>(y, x);
    return sum(y);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        double (*run)();
    } cases[] = {{"pointers", run_pointers}, {"variables", run_variables},
                 {"managed", run_managed},   {"shared", run_shared},
                 {"cluster", run_cluster},   {"cooperative", run_cooperative},
                 {"threads", run_threads},   {"graph", run_graph}};
    for (int i = 1; i < argc; i++) {
        for (const auto &one : cases) {
            if (strcmp(argv[i], one.name) == 0) {
                printf("%s %a\n", one.name, one.run());
            }
        }
    }
    return 0;
}
