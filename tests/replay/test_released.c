/* Recordings of examples/hacc as released versions wrote them. They are never made again. */
#include "examples/hacc/particles.h"
#include "replay/recording/recording.h"
#include "tests/support/check.h"

enum {
    PARTICLES = 16,
    ARRAYS = 7, /* x, y, z and mass, and then the three accelerations */
};

static const Allocation *array_of(const Capture *capture, guint index)
{
    const KernelArgument *passed = &g_array_index(capture->arguments, KernelArgument, 1 + index);
    int found = (int)passed->allocation;
    if (passed->kind == ARGUMENT_VALUE) {
        uint64_t address = 0;
        memcpy(&address, g_bytes_get_data(passed->value, NULL), sizeof address);
        found = capture_find_address(capture, address);
    }
    assert_in_range(found, 0, ARRAYS - 1);
    return &g_array_index(capture->allocations, Allocation, found);
}

/* Action equals reaction, so the forces that were recorded must cancel. */
static void check_recording(const char *folder, CodeKind kind)
{
    g_autoptr(GPtrArray) launches = NULL;
    g_autoptr(Capture) capture = NULL;
    require_ok((launches = recording_list(folder, &error)));
    assert_int_equal(launches->len, 1);
    require_ok((capture = recording_read(launches->pdata[0], &error)));
    assert_int_equal(capture->kind, kind);
    assert_int_equal(capture->readbacks, READBACKS_UNKNOWN);
    require_contains(capture->kernel, "force");
    assert_int_equal(capture->arguments->len, ARRAYS + 3);
    assert_true(capture_threads(capture) >= PARTICLES);

    float inputs[4][PARTICLES];
    particles_fill(PARTICLES, inputs[0], inputs[1], inputs[2], inputs[3]);
    for (guint i = 0; i < 4; i++) {
        assert_memory_equal(g_bytes_get_data(array_of(capture, i)->before, NULL), inputs[i],
                            sizeof inputs[i]);
    }
    for (guint axis = 4; axis < ARRAYS; axis++) {
        const float *accelerations = g_bytes_get_data(array_of(capture, axis)->after, NULL);
        double sum = 0;
        double size = 0;
        for (int i = 0; i < PARTICLES; i++) {
            sum += (double)(inputs[3][i] * accelerations[i]);
            size += fabs((double)accelerations[i]);
        }
        require(size > 0 && fabs(sum) < 1e-6 * size, "%g of %g is left", sum, size);
    }
}

TEST(version_1_opens_whole)
{
    check_recording("tests/replay/version-1/cuda", CODE_PTX);
    check_recording("tests/replay/version-1/opencl", CODE_OPENCL_C);
}

RUN_TESTS(cmocka_unit_test(version_1_opens_whole))
