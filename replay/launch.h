/* A recorded launch, with what its code says. PTX and SPIR-V look the same from here on. */
#ifndef REPLAY_LAUNCH_H
#define REPLAY_LAUNCH_H

#include "replay/coverage.h"
#include "replay/recording/capture.h"
#include "rewrite/rewrite.h"
#include "rewrite/usage.h"

typedef struct {
    Capture *capture;
    char *name;   /* readable */
    char *folder; /* that it was read from */
    Coverage coverage;
    GBytes *code;
    Usage usage;
    json_t *sites;
    bool uses_library; /* it may have math functions on doubles */
    bool may_fuse;     /* or products of doubles that a compiler may fuse into sums */
    GArray *views;     /* of View: all that an argument or a variable leads to, written or not */
    char *refusal;     /* why it cannot be replayed, or NULL */
} RecordedLaunch;

/* Takes the capture. Code that cannot be read is a refusal, and a tool that is missing an error. */
RecordedLaunch *launch_new(Capture *capture, GError **error);
void launch_free(RecordedLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordedLaunch, launch_free)

/* A kernel's name as its author wrote it, where the symbol shows that. */
char *launch_name(const char *kernel);

/* "cuda" or "opencl". */
const char *launch_backend(const Capture *capture);

bool launch_rewrite(const RecordedLaunch *launch, const RewriteOptions *options,
                    Rewritten *rewritten, GError **error);

/* Whether a mode changes any of its instructions, or the format of anything that it stores. */
bool launch_is_changed_by(const RecordedLaunch *launch, const Mode *mode);

/* Whether it computes in f64, or stores it. */
bool launch_has_doubles(const RecordedLaunch *launch);

#endif
