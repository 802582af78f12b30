/* Traced PTX (rewrite/watch.h). stretch.h has the method. */
#ifndef REWRITE_PTX_WATCH_WATCH_H
#define REWRITE_PTX_WATCH_WATCH_H

#include "rewrite/ptx/translate.h"
#include "rewrite/rewrite.h"

typedef struct Watch Watch;

/* After rewrite_graph. It gives `rewritten` its own sites, and notes what it cannot watch. */
Watch *watch_new(const PtxModule *module, const PtxSites *sites, Rewritten *rewritten);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

/* Whether a function has any site. `watch` may be NULL. */
bool watch_covers(const Watch *watch, const Item *function);

/*
 * Writes a statement of such a function, or its `replacement` if that is not NULL. Give it each in
 * turn.
 */
void watch_put(Watch *watch, Translation *translation, const Item *function, guint index,
               const Site *replacement);

#endif
