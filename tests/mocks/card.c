/*
 * Stands in for the CUDA back end: a card that is the CPU with little memory. Kernels really run,
 * in a GPU's shapes and sizes, if `nvrtc` beside it is the C++ compiler. Those of reduce.cuh come
 * out wrong, since compiled for the CPU they expect blocks of one thread.
 *
 * It has $CARD_MIB, of which $CARD_FREE_MIB are free. With $CARD_IS_OLD its driver loads no code.
 * With $CARD_IS_SHARED it has a steady timer, and if that is "yes" the sentinel loses half its
 * time.
 */
#include <malloc.h>
#include <omp.h>
#include <stdint.h>

#include "device/cpu/backend.h"

static double held;
static double started;
static void *sentinel;

static double bytes_in(const char *variable, double usual)
{
    const char *mebibytes = g_getenv(variable);
    return mebibytes ? g_ascii_strtod(mebibytes, NULL) * (1 << 20) : usual;
}

static double total_bytes(void)
{
    return bytes_in("CARD_MIB", 1 << 30);
}

static bool card_describe(int index, DeviceInfo *info, GError **error)
{
    const bool described = cpu_backend.describe(index, info, error);
    g_strlcpy(info->name, "Small card", sizeof info->name);
    info->memory_bytes = total_bytes();
    info->shared_bytes = 48 << 10;
    info->threads_per_unit = 256;
    info->timer_hz = g_getenv("CARD_IS_SHARED") ? 1e9 : 0;
    return described;
}

static bool card_open(int index, GError **error)
{
    return g_getenv("CARD_IS_FULL") ? FAIL(error, FAULT_NO_MEMORY, "out of memory")
                                    : cpu_backend.open(index, error);
}

static bool card_load(const void *image, size_t size, void **module, GError **error)
{
    return g_getenv("CARD_IS_OLD") ? FAIL(error, FAULT_RUN, "device kernel image is invalid")
                                   : cpu_backend.load(image, size, module, error);
}

static bool card_find_kernel(void *module, const char *name, void **kernel, GError **error)
{
    const bool found = cpu_backend.find_kernel(module, name, kernel, error);
    sentinel = g_str_equal(name, "sentinel") ? *kernel : sentinel;
    return found;
}

static bool card_enqueue(const Launch *launch, GError **error)
{
    if (launch->kernel != sentinel || g_strcmp0(g_getenv("CARD_IS_SHARED"), "yes") != 0) {
        return cpu_backend.enqueue(launch, error);
    }
    **(uint64_t **)launch->arguments[0] = *(const uint64_t *)launch->arguments[1] / 2;
    g_usleep(2000);
    return true;
}

static bool card_allocate(size_t size, void **memory, GError **error)
{
    if (held + (double)size > bytes_in("CARD_FREE_MIB", total_bytes())) {
        return FAIL(error, FAULT_NO_MEMORY, "out of memory");
    }
    const bool allocated = cpu_backend.allocate(size, memory, error);
    held += allocated ? (double)malloc_usable_size(*memory) : 0;
    return allocated;
}

static bool card_release(void *memory, GError **error)
{
    held -= (double)malloc_usable_size(memory);
    return cpu_backend.release(memory, error);
}

/* The CPU's own clock counts kernels alone, and a GPU's counts copies too. */
static bool card_start_clock(GError **error G_GNUC_UNUSED)
{
    started = omp_get_wtime();
    return true;
}

static bool card_stop_clock(double *seconds, GError **error G_GNUC_UNUSED)
{
    *seconds = omp_get_wtime() - started;
    return true;
}

/* It is a copy made at load time, so it cannot be the constant that device/backend.h declares. */
Backend card __asm__("fpmap_backend");

__attribute__((constructor)) static void build_card(void)
{
    card = cpu_backend;
    card.describe = card_describe;
    card.open = card_open;
    card.load = card_load;
    card.find_kernel = card_find_kernel;
    card.enqueue = card_enqueue;
    card.allocate = card_allocate;
    card.release = card_release;
    card.start_clock = card_start_clock;
    card.stop_clock = card_stop_clock;
}
