#include "device/peak.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *architecture;
    int per_clock[PIPE_COUNT]; /* for one unit; 0 where it is unknown or differs between models */
} Chip;

/*
 * From gfx90a on, the f32 figure takes packed instructions, which the compiler makes of two chains:
 * v_fma_f32 alone reaches half of it.
 */
/* clang-format off */
static const Chip chips[] = {
    /*                                           tensor cores, dense */
    /*             f16  bf16  f32  f64  special    16  tf32     8   64 */
    {"sm_70",  {0,  64,    0,  64,  32,  16,      512,    0,    0,   0}},
    {"sm_75",  {0,   0,    0,  64,   2,  16,        0,    0,    0,   0}},
    {"sm_80",  {0, 128,   64,  64,  32,  16,     1024,  512,    0,  64}},
    {"sm_86",  {0,   0,    0, 128,   2,  16,        0,    0,    0,   0}},
    {"sm_89",  {0,   0,    0, 128,   2,  16,        0,    0,    0,   0}},
    {"sm_90",  {0, 128,  128, 128,  64,  16,     2048, 1024, 4096, 128}},
    {"sm_100", {0,   0,    0, 128,  64,  16,        0,    0,    0,   0}},
    {"sm_120", {0,   0,    0, 128,   2,  16,        0,    0,    0,   0}},
    {"gfx908", {0,   0,    0,  64,  32,   0,      512,    0,    0,   0}},
    {"gfx90a", {0,   0,    0, 128,  64,   0,      512,    0,    0, 128}},
    {"gfx942", {0,   0,    0, 128,  64,   0,     1024,  512, 2048, 128}},
};
/* clang-format on */

double peak_rate(const DeviceInfo *info, Pipe pipe, double clock_hz)
{
    /* AMD's names go on with features, as in gfx90a:sramecc+:xnack-. */
    const size_t length = strcspn(info->architecture, ":");
    for (size_t i = 0; i < G_N_ELEMENTS(chips); i++) {
        const Chip *chip = &chips[i];
        if (strlen(chip->architecture) == length &&
            strncmp(chip->architecture, info->architecture, length) == 0 &&
            chip->per_clock[pipe] > 0) {
            return clock_hz * info->units * chip->per_clock[pipe];
        }
    }
    return (double)NAN;
}

double peak_gflops(const DeviceInfo *info, Pipe pipe)
{
    return 2e-9 * peak_rate(info, pipe, info->clock_hz);
}
