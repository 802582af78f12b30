/* A kernel of ours, and then a dot product by cuBLAS, which cannot be rewritten. */
#include <cstdio>

#include <cublas_v2.h>

enum {
    COUNT = 256
};

__global__ void fill(double *x)
{
    x[threadIdx.x] = 1.0 / (threadIdx.x + 1);
}

int main()
{
    double *x = nullptr;
    double dot = 0;
    cublasHandle_t blas = nullptr;
    if (cudaMalloc(&x, COUNT * sizeof *x) != cudaSuccess ||
        cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) {
        return 1;
    }
    fill<<<1, COUNT>>>(x);
    const cublasStatus_t status = cublasDdot(blas, COUNT, x, 1, x, 1, &dot);
    std::printf("dot %.17g\n", dot);
    return status != CUBLAS_STATUS_SUCCESS;
}
