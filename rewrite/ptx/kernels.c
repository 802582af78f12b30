#include "rewrite/ptx/kernels.h"

#include "rewrite/ptx/ptx.h"
#include "rewrite/summary.h"

enum {
    LARGEST_BLOCK = 1024,
    BLOCK_REGISTERS = 65536,
    LEAST_CAP = 24, /* ptxas allows no fewer registers */
    FULL_OCCUPANCY_CAP = 32,
};

static bool is_kernel(const Item *item)
{
    return item && item->kind == ITEM_KERNEL && item->statements;
}

bool kernels_choose(const PtxModule *module, const RewriteOptions *options, GError **error)
{
    if (module->kernel || !options->kernels) {
        return true;
    }
    FOR_EACH (Item, item, module->items) {
        item->spared = true;
    }
    for (size_t i = 0; i < options->kernel_count; i++) {
        Item *kernel = g_hash_table_lookup(module->named, options->kernels[i].name);
        if (!is_kernel(kernel)) {
            return FAIL(error, FAULT_INPUT, "the PTX has no kernel %.200s",
                        options->kernels[i].name);
        }
        g_autoptr(GPtrArray) reached = ptx_reach(module, kernel);
        FOR_EACH (Item, item, reached) {
            item->spared = false;
        }
    }
    return true;
}

/* The library's sine and cosine take their polynomials from tables, where others have literals. */
static bool is_library_table(const Item *item)
{
    return g_str_has_prefix(item->name, "__cudart_") && !g_str_has_suffix(item->name, "_f");
}

static json_t *summarize(const PtxModule *module, Item *kernel, const json_t *functions)
{
    json_t *summary = summary_new();
    json_t *names = json_array();
    g_autoptr(GPtrArray) reached = ptx_reach(module, kernel);
    FOR_EACH (const Item, item, reached) {
        const json_t *part = json_object_get(functions, item->name);
        if (part) {
            summary_add(summary, part);
            json_array_append_new(names, json_string_nocheck(item->name));
        }
        record_set_flag(summary, "uses_library",
                        record_flag(part, "uses_library") || is_library_table(item));
        record_set_flag(summary, "may_fuse", record_flag(part, "may_fuse"));
        record_set_flag(summary, "rounds_copies", record_flag(part, "rounds_copies"));
        record_set_flag(summary, "has_atomics", record_flag(part, "has_atomics"));
    }
    json_object_set_new(summary, "functions", names);
    return summary;
}

void kernels_summarize(const PtxModule *module, Rewritten *rewritten)
{
    rewritten->kernels = json_object();
    FOR_EACH (Item, item, module->items) {
        if (is_kernel(item) && !item->spared) {
            json_t *summary = summarize(module, item, rewritten->functions);
            rewritten->uses_library |= record_flag(summary, "uses_library");
            json_object_set_new_nocheck(rewritten->kernels, item->name, summary);
        }
    }
}

static bool reaches_any(const PtxModule *module, Item *kernel, GHashTable *items)
{
    g_autoptr(GPtrArray) reached = ptx_reach(module, kernel);
    FOR_EACH (const Item, item, reached) {
        if (g_hash_table_contains(items, item)) {
            return true;
        }
    }
    return false;
}

static LaunchedKernel find_launch(const RewriteOptions *options, const char *name)
{
    for (size_t i = 0; i < options->kernel_count; i++) {
        if (g_str_equal(options->kernels[i].name, name)) {
            return options->kernels[i];
        }
    }
    return (LaunchedKernel){0};
}

/* Left to itself, ptxas gives up half the occupancy to the code that runs only after a birth. */
static int traced_cap(LaunchedKernel launch)
{
    const int wanted = MAX(launch.usual_registers * 5 / 4, FULL_OCCUPANCY_CAP);
    return MIN((wanted + 7) / 8 * 8, ptx_register_cap(BLOCK_REGISTERS, launch.largest_block));
}

/*
 * Steps take registers, and a launch fails if its block then needs more than there are. That holds
 * too for a spared kernel that shares a function with another. One that states its own bounds is
 * safe. Whoever runs a lone kernel knows its block, and sets the cap.
 */
int kernels_register_cap(const PtxModule *module, Item *item, const RewriteOptions *options,
                         GHashTable *changed)
{
    if (module->kernel || !is_kernel(item) || ptx_has(item->head, "maxnreg") ||
        !reaches_any(module, item, changed)) {
        return 0;
    }
    const LaunchedKernel launch = find_launch(options, item->name);
    if (launch.registers > 0) {
        return CLAMP((launch.registers + 7) / 8 * 8, LEAST_CAP,
                     ptx_register_cap(BLOCK_REGISTERS, 1));
    }
    if (options->traced && launch.usual_registers > 0 && launch.largest_block > 0) {
        return traced_cap(launch);
    }
    if (ptx_has(item->head, "maxntid") || ptx_has(item->head, "reqntid")) {
        return 0;
    }
    return ptx_register_cap(BLOCK_REGISTERS,
                            launch.largest_block > 0 ? launch.largest_block : LARGEST_BLOCK);
}
