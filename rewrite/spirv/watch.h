/*
 * Traced SPIR-V (rewrite/watch.h). A watched instruction gets a new id, and its own id goes to what
 * the recorder makes of each lane of its result.
 */
#ifndef REWRITE_SPIRV_WATCH_H
#define REWRITE_SPIRV_WATCH_H

#include "rewrite/rewrite.h"
#include "rewrite/spirv/translate.h"

typedef struct SpirvWatch SpirvWatch;

/* After rewrite_graph. It gives `rewritten` its own sites, and notes what it cannot watch. */
SpirvWatch *spirv_watch_new(const SpirvModule *module, Rewritten *rewritten);
void spirv_watch_free(SpirvWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpirvWatch, spirv_watch_free)

/* The id that the instruction which made `id` is to have. `watch` may be NULL. */
Id spirv_watch_rename(SpirvWatch *watch, Builder *builder, Id id);

/* After that instruction, if it was renamed. */
void spirv_watch_put(SpirvWatch *watch, Translator *translator, const Instruction *original);

/* After the last function: adds the recorders. */
void spirv_watch_finish(const SpirvWatch *watch, Translator *translator);

#endif
