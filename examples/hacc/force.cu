/*
 * HACC's short-range force, as an ordinary CUDA program.
 *
 *   nvcc -O2 -arch=sm_90 -lineinfo force.cu -o force && ./force [PARTICLES]
 */
#include <vector>

#include "particles.h"

/* Newton's force, less a polynomial fit to what the long-range grid gives. */
__global__ void force(int count, const float *x, const float *y, const float *z, const float *mass,
                      float *ax, float *ay, float *az, float cutoff_squared,
                      float softening_squared)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) {
        return;
    }
    float sum_x = 0, sum_y = 0, sum_z = 0;
    for (int j = 0; j < count; j++) {
        const float dx = x[j] - x[i];
        const float dy = y[j] - y[i];
        const float dz = z[j] - z[i];
        const float s = dx * dx + dy * dy + dz * dz;
        const float t = s + softening_squared;
        const float newton = rsqrtf(t * t * t);
        float grid = -1.47177e-6f;
        grid = grid * s + 6.05491e-5f;
        grid = grid * s - 0.00109313f;
        grid = grid * s + 0.0114808f;
        grid = grid * s - 0.0750978f;
        grid = grid * s + 0.269327f;
        const float pull = s > 0 && s < cutoff_squared ? mass[j] * (newton - grid) : 0;
        sum_x += pull * dx;
        sum_y += pull * dy;
        sum_z += pull * dz;
    }
    ax[i] = sum_x;
    ay[i] = sum_y;
    az[i] = sum_z;
}

static void check(cudaError_t result)
{
    if (result != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    enum {
        X,
        Y,
        Z,
        MASS,
        AX,
        AY,
        AZ,
        ARRAYS
    };
    const int count = particles_count(argc, argv);
    const size_t size = count * sizeof(float);
    std::vector<std::vector<float>> host(ARRAYS, std::vector<float>(count));
    particles_fill(count, host[X].data(), host[Y].data(), host[Z].data(), host[MASS].data());

    float *device[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        check(cudaMalloc(&device[i], size));
        check(cudaMemcpy(device[i], host[i].data(), size, cudaMemcpyHostToDevice));
    }
    const int block = 256;
    force<<<(count + block - 1) / block, block>>>(count, device[X], device[Y], device[Z],
                                                  device[MASS], device[AX], device[AY], device[AZ],
                                                  CUTOFF * CUTOFF, SOFTENING * SOFTENING);
    check(cudaGetLastError());
    for (int i = 0; i < ARRAYS; i++) {
        check(cudaMemcpy(host[i].data(), device[i], size, cudaMemcpyDeviceToHost));
        check(cudaFree(device[i]));
    }
    particles_report(count, host[AX].data(), host[AY].data(), host[AZ].data());
    return 0;
}
