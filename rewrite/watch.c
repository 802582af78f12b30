#include "rewrite/watch.h"

#include "rewrite/summary.h"

static json_t *describe(const Location *where)
{
    json_t *entry = json_object();
    record_set_text(entry, "instruction", where->instruction);
    if (where->file && *where->file) {
        record_set_text(entry, "file", where->file);
        record_set_integer(entry, "line", where->line);
    }
    return entry;
}

json_t *watch_add_site(json_t *sites, const Location *where, const char *type, const char *formula)
{
    json_t *site = describe(where);
    record_set_text(site, "function", where->function);
    record_set_integer(site, "place", where->place);
    record_set_text(site, "type", type);
    record_set_text(site, "formula", formula);
    json_array_append_new(sites, site);
    return site;
}

void watch_put_constant(GString *formula, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(formula,
                    value != value ? "nan" : g_ascii_formatd(text, sizeof text, "%g", value));
}

void watch_leave(Rewritten *rewritten, const Location *where)
{
    json_t *entry = describe(where);
    record_set_text(entry, "reason", LEFT_UNWATCHED);
    record_set_integer(entry, "count", 1);
    g_autoptr(json_t) part = summary_new();
    json_array_append_new(json_object_get(part, "uninstrumented"), entry);
    if (!json_object_get(rewritten->functions, where->function)) {
        json_object_set_new_nocheck(rewritten->functions, where->function, summary_new());
    }
    summary_add(json_object_get(rewritten->functions, where->function), part);
    summary_add(rewritten->summary, part);
}

void watch_adopt_sites(Rewritten *rewritten, json_t *sites)
{
    json_decref(rewritten->sites);
    rewritten->sites = sites;
    rewritten->control_words = WATCH_SITES + json_array_size(sites);
}
