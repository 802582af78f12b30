/*
 * HACC's short-range force in SYCL, with unified shared memory. Without -fp-model=precise Intel's
 * compiler uses fast math, and without -g the kernel has no source lines.
 *
 *   icpx -fsycl -O2 -fp-model=precise -g examples/hacc/force_sycl.cpp -o force
 *   ONEAPI_DEVICE_SELECTOR='opencl:*' ./force [PARTICLES]
 */
#include <sycl/sycl.hpp>

#include "particles.h"

class force;

constexpr size_t group = 64;

static float *allocate(sycl::queue &queue, int count)
{
    float *array = sycl::malloc_shared<float>(count, queue);
    if (!array) {
        throw std::bad_alloc();
    }
    std::fill_n(array, count, 0.0f);
    return array;
}

static void run(int count)
{
    sycl::queue queue;
    float *x = allocate(queue, count), *y = allocate(queue, count), *z = allocate(queue, count);
    float *mass = allocate(queue, count);
    float *ax = allocate(queue, count), *ay = allocate(queue, count), *az = allocate(queue, count);
    particles_fill(count, x, y, z, mass);

    const sycl::nd_range<1> range((count + group - 1) / group * group, group);
    queue.parallel_for<force>(range, [count, x, y, z, mass, ax, ay, az](sycl::nd_item<1> item) {
        const int i = item.get_global_id(0);
        if (i >= count) {
            return;
        }
        float sum_x = 0, sum_y = 0, sum_z = 0;
        for (int j = 0; j < count; j++) {
            const float dx = x[j] - x[i];
            const float dy = y[j] - y[i];
            const float dz = z[j] - z[i];
            const float s = dx * dx + dy * dy + dz * dz;
            const float t = s + SOFTENING * SOFTENING;
            const float newton = sycl::rsqrt(t * t * t);
            float grid = -1.47177e-6f;
            grid = grid * s + 6.05491e-5f;
            grid = grid * s - 0.00109313f;
            grid = grid * s + 0.0114808f;
            grid = grid * s - 0.0750978f;
            grid = grid * s + 0.269327f;
            const float pull = s > 0 && s < CUTOFF * CUTOFF ? mass[j] * (newton - grid) : 0;
            sum_x += pull * dx;
            sum_y += pull * dy;
            sum_z += pull * dz;
        }
        ax[i] = sum_x;
        ay[i] = sum_y;
        az[i] = sum_z;
    });
    queue.wait_and_throw();

    particles_report(count, ax, ay, az);
    for (float *array : {x, y, z, mass, ax, ay, az}) {
        sycl::free(array, queue);
    }
}

int main(int argc, char **argv)
{
    try {
        run(particles_count(argc, argv));
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
