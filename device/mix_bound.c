/*
 * A listing does not say which instructions a branch skips. To count one that never runs would
 * lower the bound and flatter the kernel, so all that the vendor's rare paths may hold is left out.
 */
#include "device/mix_bound.h"

#include <math.h>

#include "device/listing.h"
#include "device/peak.h"
#include "device/target.h"

enum {

    /* A division or a root branches over a call, and perhaps from there over its usual path. */
    BRANCHES_A_CALL = 2,

    /* Any other branch is taken to be that of f64's exp, over what it does far out of range. */
    SKIPPED_BY_BRANCH = 12,
    SKIPPED_ON_PIPE = 3,
};

static const struct {
    Pipe pipe;
    const char *name;
    const char *mnemonics;
} pipes[] = {
    {PIPE_F64, "f64 pipe", "DADD|DMUL|DFMA|DSETP"},
    {PIPE_F32, "f32 pipe", "FADD|FMUL|FFMA"},
    {PIPE_F16, "16-bit pipe", "HADD2|HMUL2|HFMA2"},
    {PIPE_SPECIAL, "special-function unit", "MUFU"},
};

/* Such a call has its branches, and moves for its operands, its result and its return address. */
static long count_around_calls(const json_t *mix)
{
    return listing_count(mix, "CALL") > 0 ? listing_count(mix, "CALL|BRA|MOV|IMAD\\.MOV") : 0;
}

MixBound mix_bound(const json_t *mix, const DeviceInfo *info, double clock_hz)
{
    if (!mix || target_of(info->architecture) != TARGET_NVIDIA ||
        isnan(peak_rate(info, PIPE_F32, clock_hz))) {
        return (MixBound){(double)NAN, ""};
    }
    const long forward = listing_count(mix, "BRA") - 1;
    const long others = MAX(forward - BRANCHES_A_CALL * listing_count(mix, "CALL"), 0);
    const double issued =
        listing_total(mix) - (double)(count_around_calls(mix) + others * SKIPPED_BY_BRANCH);
    MixBound bound = {clock_hz * info->units * PEAK_NVIDIA_ISSUE_SLOTS / fmax(issued, 1),
                      "issue slots"};
    for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++) {
        const long uses = listing_count(mix, pipes[i].mnemonics) - others * SKIPPED_ON_PIPE;
        const double rate = peak_rate(info, pipes[i].pipe, clock_hz);
        if (uses > 0 && rate / (double)uses < bound.trips_a_second) {
            bound = (MixBound){rate / (double)uses, pipes[i].name};
        }
    }
    return bound;
}
