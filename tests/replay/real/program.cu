/* program KERNEL FIRST STEP P LAUNCHES prints y and n. Build it with -DREAL=float or double. */
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>

#include "kernels.h"

enum {
    COUNT = 256
};

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

int main(int argc, char **argv)
{
    const std::map<std::string, decltype(&window)> kernels = {
        {"window", window}, {"clip", clip},       {"whole", whole},  {"cell", cell},
        {"count", count},   {"total", total},     {"decay", decay},  {"grow", grow},
        {"wave", wave},     {"rescale", rescale}, {"square", square}};
    if (argc != 6) {
        return 2;
    }
    REAL *x, *y;
    int *n;
    check(cudaMallocManaged(&x, COUNT * sizeof *x));
    check(cudaMallocManaged(&y, COUNT * sizeof *y));
    check(cudaMallocManaged(&n, COUNT * sizeof *n));
    for (int i = 0; i < COUNT; i++) {
        x[i] = y[i] = (REAL)(std::atof(argv[2]) + i * std::atof(argv[3]));
        n[i] = -1;
    }
    const auto kernel = kernels.at(argv[1]);
    REAL p = (REAL)std::atof(argv[4]);
    for (int launch = 0; launch < std::atoi(argv[5]); launch++) {
        if (launch > 0 && kernel == grow) {
            std::swap(x, y);
        }
        kernel<<<1, COUNT>>>(x, y, n, p);
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
        p = kernel == rescale ? y[0] - 1 : p;
    }
    for (int i = 0; i < COUNT; i++) {
        std::printf("%.17g %d\n", (double)y[i], n[i]);
    }
}
