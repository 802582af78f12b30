/*
 * One thread reads the steady timer again and again, for `length` ticks or until `enough` are lost.
 * Two readings are well under a microsecond apart, unless the GPU took the kernel off to run
 * another process's. A step of more than `gap` ticks is counted as lost, and as at least `least`
 * ticks.
 */
#include "device/stopwatch.cuh"

extern "C" __global__ void sentinel(fpmap_u64 *result, fpmap_u64 length, fpmap_u64 enough,
                                    fpmap_u64 gap, fpmap_u64 least)
{
    const fpmap_u64 start = stopwatch_read().ticks;
    fpmap_u64 last = start;
    fpmap_u64 lost = 0;
    /* The timer reads 0 for ever where the compiler has no way to reach it. */
    while (start != 0 && last - start < length && lost < enough) {
        const fpmap_u64 now = stopwatch_read().ticks;
        if (now > last + gap) {
            lost += now - last > least ? now - last : least;
        }
        last = now;
    }
    *result = lost;
}
