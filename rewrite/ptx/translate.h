/* Steps as PTX. Each has a register of its own, which is declared where it is set. */
#ifndef REWRITE_PTX_TRANSLATE_H
#define REWRITE_PTX_TRANSLATE_H

#include "rewrite/ptx/sites.h"

typedef struct {
    GString *text;
    const PtxSites *sites;
    const Steps *steps;
    StepId *last_use; /* of each step: 0 if it is not needed, and the most there is for a result */
    GString *functions;   /* those that outline.h has defined... */
    GHashTable *outlined; /* ...and their numbers, by their text */
    bool outlines;        /* the function at hand calls them */
    size_t counters;      /* of calls: a power of two */
    bool by_launch;       /* each launch has random numbers of its own */
    bool in_call;         /* the function at hand is no kernel */
    bool counted;         /* some function has counted its calls */
} Translation;

void translation_init(Translation *translation, const PtxSites *sites);
void translation_clear(Translation *translation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Translation, translation_clear)

/* Declares a function's slots, and sets them up. */
void translate_start(Translation *translation);
void translate_end(Translation *translation);

const char *translate_type(StepType type);
void translate_step(Translation *translation, StepId id);

/* Those that are needed. */
void translate_steps(Translation *translation, StepRange range);

/* What takes the place of an instruction. */
void translate_site(Translation *translation, const Statement *statement, const Site *site);

#endif
