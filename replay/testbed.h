/* A launch on its device: builds it under a treatment, runs it, times it and judges its outputs. */
#ifndef REPLAY_TESTBED_H
#define REPLAY_TESTBED_H

#include "core/statistics.h"
#include "reference/tolerance.h"
#include "replay/carry.h"
#include "replay/subject.h"
#include "replay/views.h"
#include "replay/worker.h"

/* What the user asked of every launch. */
typedef struct {
    const GArray *modes; /* of Mode, without ieee */
    const char *device;
    uint64_t seed;
    int samples;
    Tolerance tolerance; /* these three are 0 unless they were chosen */
    int sub_group;
    int timeout_seconds;
    bool blame;
} Inquiry;

/* How well the unmodified replay reproduces the recording. */
typedef struct {
    bool is_faithful; /* identical, or but for last bits that atomics or another device explain */
    double atol_needed; /* to bring it within a tenth of the tolerance; 0 if it is */
    double error;     /* normwise */
    char *note;       /* why it is not identical, or NULL */
    const char *remedy;
} Fidelity;

typedef struct {
    const Subject *subject;
    const Inquiry *inquiry;
    Worker *worker;
    Capture *carried; /* what the worker starts from, if not the subject's own */
    Mode mode;        /* of the code that is loaded */
    int timeout_seconds;
    double last_seconds; /* of the last run */

    /* What the ieee replay settles. */
    Fidelity fidelity;
    size_t sub_group;
    GPtrArray *references; /* the GBytes of each allocation, as it left them */
    GPtrArray *outputs;    /* those of the subject's views that are written */
    double seconds;
} Testbed;

bool testbed_open(Testbed *testbed, const Subject *subject, const Inquiry *inquiry, GError **error);
void testbed_clear(Testbed *testbed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Testbed, testbed_clear)

/*
 * Has later runs start from the errors that earlier launches passed on, or for NULL from the
 * recording. Code must be built again afterwards.
 */
bool testbed_start_from(Testbed *testbed, const Carry *carry, GError **error);

/* Adds the outputs of the last run to what is passed on. */
bool testbed_pass_on(Testbed *testbed, Carry *carry, GError **error);

/* A view that the last run changed though it is no output, or NULL. Only an untraced store can. */
bool testbed_find_stray(Testbed *testbed, const View **stray, GError **error);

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

/* The largest score_error among those. */
double testbed_error(const GPtrArray *scores, const Tolerance *tolerance);

int testbed_samples(const Testbed *testbed, const Mode *mode);

#endif
