/* A launch on its device: builds it in some mode, runs it, times it and judges its outputs. */
#ifndef REPLAY_HARNESS_H
#define REPLAY_HARNESS_H

#include "core/statistics.h"
#include "reference/tolerance.h"
#include "replay/carry.h"
#include "replay/launch.h"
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
} ReplaySettings;

/* How well the unmodified replay reproduces the recording. */
typedef struct {
    bool is_faithful;   /* identical, or but for last bits that atomics or another device explain */
    double atol_needed; /* to bring it within a tenth of the tolerance; 0 if it is */
    double error;       /* normwise */
    char *note;         /* why it is not identical, or NULL */
    const char *remedy;
} Fidelity;

typedef struct {
    const RecordedLaunch *launch;
    const ReplaySettings *settings;
    Worker *worker;
    Capture *carried; /* what the worker starts from, if not the launch's own */
    Mode mode;        /* of the code that is loaded */
    int timeout_seconds;
    double last_seconds; /* of the last run */

    /* What the ieee replay settles. */
    Fidelity fidelity;
    size_t sub_group;
    GPtrArray *references; /* the GBytes of each allocation, as it left them */
    GPtrArray *outputs;    /* those of the launch's views that are written */
    double seconds;
} Harness;

bool harness_open(Harness *harness, const RecordedLaunch *launch, const ReplaySettings *settings,
                  GError **error);
void harness_clear(Harness *harness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harness, harness_clear)

/*
 * Has later runs start from the errors that earlier launches passed on, or for NULL from the
 * recording. Code must be built again afterwards.
 */
bool harness_start_from(Harness *harness, const Carry *carry, GError **error);

/* Adds the outputs of the last run to what is passed on. */
bool harness_pass_on(Harness *harness, Carry *carry, GError **error);

/* A view that the last run changed though it is no output, or NULL. Only an untraced store can. */
bool harness_find_stray(Harness *harness, const View **stray, GError **error);

/* Rewrites and loads the code, pinned to the harness's sub-group size. Give it an empty
 * `rewritten`.
 */
bool harness_build(Harness *harness, RewriteOptions options, Rewritten *rewritten, GError **error);

/* Runs a sample. `chosen` is for masked code, or NULL. The worker has the control block. */
bool harness_run(Harness *harness, int sample, const bool *chosen, GError **error);

/* Of code that has run before. */
bool harness_time(Harness *harness, Summary *time, GError **error);

/* Makes what the last run left the references. */
bool harness_adopt(Harness *harness, GError **error);

/* A Score for each output, of the first samples; it stops early if one raises the alarm. */
GPtrArray *harness_judge(Harness *harness, int samples, const bool *chosen, GError **error);

/* The largest score_error among those. */
double harness_error(const GPtrArray *scores, const Tolerance *tolerance);

int harness_samples(const Harness *harness, const Mode *mode);

#endif
