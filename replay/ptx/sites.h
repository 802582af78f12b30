/* A module's floating-point instructions, as a graph. */
#ifndef REPLAY_PTX_SITES_H
#define REPLAY_PTX_SITES_H

#include "replay/ptx/module.h"
#include "replay/rewrite/graph.h"

typedef struct {
    Graph graph;
    GPtrArray *handles;  /* the module's text for each: an input's operand, or a call's opcode */
    GHashTable *site_of; /* a Statement's Site */
} PtxSites;

void ptx_sites_init(PtxSites *sites, const PtxModule *module);
void ptx_sites_clear(PtxSites *sites);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtxSites, ptx_sites_clear)

#endif
