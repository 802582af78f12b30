#include "rewrite/spirv/kernels.h"

#include "rewrite/functions.h"
#include "rewrite/summary.h"

/* A kernel's OpFunction, and those of all that it can call. */
static GPtrArray *reach(const SpirvModule *module, const Instruction *kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)kernel);
    for (guint i = 0; i < reached->len; i++) {
        for (const Instruction *at = reached->pdata[i]; at->op != SpvOpFunctionEnd; at++) {
            void *callee =
                at->op == SpvOpFunctionCall ? (void *)spirv_operand(module, at, 3) : NULL;
            if (callee && g_hash_table_add(seen, callee)) {
                g_ptr_array_add(reached, callee);
            }
        }
    }
    return reached;
}

/* The names of the functions that call the math library in double. */
static GHashTable *find_library_users(const Graph *graph)
{
    GHashTable *users = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Site, site, graph->sites) {
        if (functions_coarse_bits(site, COARSE_FRACTION_BITS) > 0) {
            g_hash_table_add(users, site->function);
        }
    }
    return users;
}

/* Functions of one name, as a kernel and the body that it wraps are, share one summary. */
static json_t *summarize(const SpirvModule *module, const Instruction *kernel,
                         const json_t *functions, GHashTable *library_users)
{
    json_t *summary = summary_new();
    json_t *names = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) reached = reach(module, kernel);
    FOR_EACH (const Instruction, function, reached) {
        const char *name = spirv_function_name(module, function->result);
        const json_t *part = json_object_get(functions, name);
        if (part && g_hash_table_add(seen, (char *)name)) {
            summary_add(summary, part);
            json_array_append_new(names, json_string_nocheck(name));
            record_set_flag(summary, "uses_library", g_hash_table_contains(library_users, name));
            record_set_flag(summary, "may_fuse", record_flag(part, "may_fuse"));
        }
    }
    json_object_set_new(summary, "functions", names);
    return summary;
}

void spirv_summarize_kernels(const SpirvModule *module, const Graph *graph, Rewritten *rewritten)
{
    g_autoptr(GHashTable) library_users = find_library_users(graph);
    rewritten->kernels = json_object();
    FOR_EACH (const Instruction, entry, module->entry_points) {
        const Instruction *kernel = spirv_operand(module, entry, 2);
        json_object_set_new(rewritten->kernels, spirv_string(entry, 3),
                            summarize(module, kernel, rewritten->functions, library_users));
    }
}
