/* A recorded launch, with what its code says. PTX and SPIR-V look the same from here on. */
#ifndef REPLAY_SUBJECT_H
#define REPLAY_SUBJECT_H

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
    GArray *views;     /* of View: all that an argument or a variable leads to, written or not */
    char *refusal;     /* why it cannot be replayed, or NULL */
} Subject;

/* Takes the capture. Code that cannot be read is a refusal, and a tool that is missing an error. */
Subject *subject_new(Capture *capture, GError **error);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)

/* A kernel's name as its author wrote it, where the symbol shows that. */
char *subject_name(const char *kernel);

/* "cuda" or "opencl". */
const char *subject_backend(const Capture *capture);

bool subject_rewrite(const Subject *subject, const Treatment *treatment, Rewritten *rewritten,
                     GError **error);

/* Whether a mode changes any of its instructions, or the format of anything that it stores. */
bool subject_is_changed_by(const Subject *subject, const Mode *mode);

/* Whether it computes in f64, or stores it. */
bool subject_has_doubles(const Subject *subject);

/* The mode that changes nothing. */
Mode subject_ieee(void);

#endif
