/* A module's floating-point instructions, as a graph. */
#ifndef REWRITE_PTX_SITES_H
#define REWRITE_PTX_SITES_H

#include "rewrite/graph.h"
#include "rewrite/ptx/module.h"

/* The input of an atomic's site that stands for what the cell holds so far. */
#define PTX_RUNNING_SUM "%fpmap_sum"

typedef struct {
    Graph graph;
    GPtrArray *handles;  /* the text of each: an input's operand, or a call's opcode */
    GHashTable *site_of; /* a Statement's Site */
} PtxSites;

void ptx_sites_init(PtxSites *sites, const PtxModule *module);
void ptx_sites_clear(PtxSites *sites);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtxSites, ptx_sites_clear)

#endif
