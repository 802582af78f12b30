/*
 * Keeps a typical launch of each of the kernels that cost the most, in one run of the program.
 *
 * A kernel's first launch is often a warm-up, or works on zeros, and nobody knows which will be its
 * last. So its threads are counted, and the launch that multiplies that count by four since the
 * last one captured is captured too, and replaces it. What is left at the end is from the last
 * three quarters of the kernel's work, at the price of a few captures. Counting threads and not
 * launches makes a large launch the likelier choice, as where a multigrid solver has many small.
 *
 * When the size limit is reached, a kernel displaces those that have taken less time.
 */
#ifndef REPLAY_RECORDING_TYPICAL_H
#define REPLAY_RECORDING_TYPICAL_H

#include "replay/recording/capture.h"
#include "replay/recording/selection.h"
#include "replay/recording/tally.h"

/* Counts a launch's threads, and says whether to capture it. */
bool typical_is_due(TalliedKernel *kernel, uint64_t threads);

/*
 * Saves such a capture unless the kernel's earlier one is better, which is no failure. The tally
 * should have its time by now.
 */
bool typical_keep(Tally *tally, const Selection *selection, const Capture *capture, GError **error);

#endif
