#include "rewrite/summary.h"

#include "rewrite/arithmetic.h"
#include "rewrite/fast_math.h"
#include "rewrite/functions.h"

json_t *summary_new(void)
{
    return json_pack("{s:i,s:i,s:[]}", "instructions", 0, "rewritten", 0, "uninstrumented");
}

static void add_count(json_t *object, const char *field, double more)
{
    record_set_integer(object, field, (long long)(record_number(object, field) + more));
}

static void add_left(json_t *summary, const json_t *entry)
{
    json_t *left = json_object_get(summary, "uninstrumented");
    for (size_t i = 0; i < json_array_size(left); i++) {
        json_t *known = json_array_get(left, i);
        if (record_has(known, "instruction", record_text(entry, "instruction")) &&
            record_has(known, "reason", record_text(entry, "reason"))) {
            add_count(known, "count", record_number(entry, "count"));
            return;
        }
    }
    json_array_append_new(left, json_deep_copy(entry));
}

void summary_add(json_t *total, const json_t *part)
{
    const json_t *left = json_object_get(part, "uninstrumented");
    add_count(total, "instructions", record_number(part, "instructions"));
    add_count(total, "rewritten", record_number(part, "rewritten"));
    for (size_t i = 0; i < json_array_size(left); i++) {
        add_left(total, json_array_get(left, i));
    }
}

static json_t *summary_of(json_t *functions, const char *name)
{
    if (!json_object_get(functions, name)) {
        json_object_set_new_nocheck(functions, name, summary_new());
    }
    return json_object_get(functions, name);
}

/* Whether an instruction that was left would have given other results under the mode. */
static bool is_unemulated(const Mode *mode, Binary format)
{
    return arithmetic_narrows(mode, format) ||
           (mode->noise != NOISE_NONE && format.exponent_bits > 0);
}

static json_t *describe_left(const Left *left, const Mode *mode)
{
    json_t *entry = json_object();
    record_set_text(entry, "instruction", left->instruction);
    record_set_text(entry, "reason", left->reason);
    record_set_integer(entry, "exponent_bits", left->format.exponent_bits);
    record_set_integer(entry, "fraction_bits", left->format.fraction_bits);
    if (*left->file) {
        record_set_text(entry, "file", left->file);
        record_set_integer(entry, "line", left->line);
    }
    record_set_integer(entry, "count", 1);
    record_set_flag(entry, "unemulated", is_unemulated(mode, left->format));
    return entry;
}

json_t *summary_of_functions(const Graph *graph, const Mode *mode)
{
    json_t *functions = json_object();
    FOR_EACH (const Site, site, graph->sites) {
        json_t *summary = summary_of(functions, site->function);
        add_count(summary, "instructions", 1);
        add_count(summary, "rewritten", site->altered);
        record_set_flag(summary, "uses_library", functions_seem_inlined(site));
        record_set_flag(summary, "may_fuse", fast_math_could_fuse(site));
        record_set_flag(summary, "rounds_copies", site->copies && site->altered);
        record_set_flag(summary, "has_atomics", site->role == ROLE_ATOMIC && site->altered);
    }
    FOR_EACH (const Left, left, graph->left) {
        g_autoptr(json_t) entry = describe_left(left, mode);
        add_left(summary_of(functions, left->function), entry);
    }
    return functions;
}
