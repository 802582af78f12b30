/* A launch on its device: builds it under a treatment, runs it, times it and judges its outputs. */
#ifndef REPLAY_TESTBED_H
#define REPLAY_TESTBED_H

#include "core/statistics.h"
#include "replay/subject.h"
#include "replay/views.h"
#include "replay/worker.h"

/* What the user asked of every launch. */
typedef struct {
    const GArray *modes; /* of Mode, without ieee */
    const char *device;
    uint64_t seed;
    int samples;
    double tolerance; /* these three are 0 unless they were chosen */
    int sub_group;
    int timeout_seconds;
    bool blame;
} Inquiry;

typedef struct {
    const Subject *subject;
    const Inquiry *inquiry;
    Worker *worker;
    int timeout_seconds;
    double last_seconds; /* of the last run */

    /* What the ieee replay settles. */
    size_t sub_group;
    GPtrArray *references; /* the GBytes of each allocation, as it left them */
    GPtrArray *outputs;    /* those of the subject's views that are written */
    double seconds;
} Testbed;

bool testbed_open(Testbed *testbed, const Subject *subject, const Inquiry *inquiry, GError **error);
void testbed_clear(Testbed *testbed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Testbed, testbed_clear)

/* Rewrites and loads the code, pinned to the testbed's sub-group size. Give it an empty
 * `rewritten`.
 */
bool testbed_build(Testbed *testbed, Treatment treatment, Rewritten *rewritten, GError **error);

/* Runs a sample. `chosen` is for masked code, or NULL. The worker has the control block. */
bool testbed_run(Testbed *testbed, int sample, const bool *chosen, GError **error);

/* Of code that has run before. */
bool testbed_time(Testbed *testbed, Summary *time, GError **error);

/* Makes what the last run left the references. */
bool testbed_adopt(Testbed *testbed, GError **error);

/* A Score for each output, of the first samples; it stops early if one raises the alarm. */
GPtrArray *testbed_judge(Testbed *testbed, int samples, const bool *chosen, GError **error);

/* The largest among those. */
double testbed_error(const GPtrArray *scores);

int testbed_samples(const Testbed *testbed, const Mode *mode);

#endif
