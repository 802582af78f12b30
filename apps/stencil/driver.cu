/* Steps a grid with the tuned kernel and with the plain one, and compares them: PROGRAM [STEPS] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <utility>
#include <vector>

#if defined(__HIP__)
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

static void check(GPU(Error_t) status, const char *what)
{
    if (status != GPU(Success)) {
        fprintf(stderr, "%s: %s\n", what, GPU(GetErrorString)(status));
        exit(3);
    }
}

#define CHECK(call) check(call, #call)

constexpr int PITCH = (NX + GRID_ROW_MULTIPLE - 1) / GRID_ROW_MULTIPLE * GRID_ROW_MULTIPLE;
constexpr long long CELLS = (long long)NZ * NY * PITCH;
constexpr long long MARGIN = (long long)GRID_MARGIN_ROWS * PITCH;
constexpr Grid GRID = {NZ, NY, NX, PITCH, CELLS + MARGIN};

static Stored *allocate(int arrays)
{
    Stored *memory = nullptr;
    CHECK(GPU(Malloc)((void **)&memory, (arrays * GRID.stride + MARGIN) * sizeof(Stored)));
    return memory + MARGIN;
}

__global__ void define(Stored *array, int which)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const long long row = (long long)blockIdx.z * NY + blockIdx.y;
    const double index[] = {(double)blockIdx.z, (double)blockIdx.y, (double)x};
    const double length[] = {NZ, NY, NX};
    if (x < NX) {
        array[row * PITCH + x] =
            stored_from(initial(which, index, length, grid_noise(SEED, row * NX + x)));
    }
}

static const dim3 cell_blocks((NX + 127) / 128, NY, NZ);

/* Returns the seconds that it took. Steps that do not fill a pass are the plain kernel's. */
static double advance(Stored *&field, Stored *&spare, const Stored *coefficients, int steps,
                      bool use_tuned)
{
    GPU(Event_t) started, stopped;
    float milliseconds = 0;
    CHECK(GPU(EventCreate)(&started));
    CHECK(GPU(EventCreate)(&stopped));
    define<<<cell_blocks, 128>>>(field, 0);
    CHECK(GPU(EventRecord)(started));
    for (; use_tuned && steps >= STEPS; steps -= STEPS, std::swap(field, spare)) {
        tuned<<<TUNED_BLOCKS, TUNED_THREADS, SHARED_BYTES>>>((Unit *)spare, (const Unit *)field,
                                                             (const Unit *)coefficients, GRID,
                                                             Planes{0, NZ, CHUNK});
    }
    for (; steps > 0; steps--, std::swap(field, spare)) {
        plain<<<cell_blocks, 128>>>(spare, field, coefficients, GRID, Planes{0, NZ, 1});
    }
    CHECK(GPU(GetLastError)());
    CHECK(GPU(EventRecord)(stopped));
    CHECK(GPU(EventSynchronize)(stopped));
    CHECK(GPU(EventElapsedTime)(&milliseconds, started, stopped));
    return 1e-3 * milliseconds;
}

int main(int argc, char **argv)
{
    const int steps = argc > 1 ? atoi(argv[1]) : 20 * STEPS;
    if (steps < 1) {
        fprintf(stderr, "usage: %s [STEPS]\n", argv[0]);
        return 2;
    }
    Stored *field = allocate(1);
    Stored *spare = allocate(1);
    Stored *coefficients = allocate(ARRAYS - 1);
    for (int array = 1; array < ARRAYS; array++) {
        define<<<cell_blocks, 128>>>(coefficients + (array - 1) * GRID.stride, array);
    }
    if (SHARED_BYTES > 48 << 10) {
        CHECK(GPU(FuncSetAttribute)((const void *)tuned,
                                    GPU(FuncAttributeMaxDynamicSharedMemorySize), SHARED_BYTES));
    }
    std::vector<Stored> results[2];
    for (const bool use_tuned : {false, true}) {
        advance(field, spare, coefficients, STEPS, use_tuned);
        const double seconds = advance(field, spare, coefficients, steps, use_tuned);
        printf("%s: %.1f Gcell/s\n", use_tuned ? "tuned" : "plain",
               1e-9 * NZ * NY * NX * steps / seconds);
        results[use_tuned].resize(CELLS);
        CHECK(GPU(Memcpy)(results[use_tuned].data(), field, CELLS * sizeof(Stored),
                          GPU(MemcpyDeviceToHost)));
    }
    for (long long row = 0; row < CELLS; row += PITCH) {
        if (memcmp(&results[0][row], &results[1][row], NX * sizeof(Stored)) != 0) {
            printf("they differ in row %lld\n", row / PITCH);
            return 1;
        }
    }
    printf("after %d steps they are equal, bit for bit\n", steps);
    return 0;
}
