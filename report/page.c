#include "report/page.h"

#include <string.h>

enum {
    FOLDED_ABOVE = 12 /* figures under one heading */
};

static const char style_sheet[] =
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;\n"
    "       max-width: 72rem; margin: 0 auto; padding: 1rem; }\n"
    "h1 { font-size: 1.7rem; margin-bottom: 0; overflow-wrap: anywhere; }\n"
    "h2 { font-size: 1.25rem; margin: 2.2rem 0 .3rem; border-bottom: 1px solid #ddd; }\n"
    "h3 { font-size: 1.05rem; margin: 1.4rem 0 .2rem; }\n"
    "p, li { max-width: 52rem; overflow-wrap: anywhere; } li { margin: .3rem 0; }\n"
    ".quiet { color: #555; margin-top: .2rem; } .failed { color: #b00020; }\n"
    ".figures { display: grid; gap: .5rem;\n"
    "           grid-template-columns: repeat(auto-fill, minmax(min(30rem, 100%), 1fr)); }\n"
    ".figures img { width: 100%; } .scroll { overflow-x: auto; }\n"
    ".scroll img { width: 100%; min-width: 44rem; }\n"
    "table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: .15rem .7rem; text-align: left; white-space: nowrap;\n"
    "         border-bottom: 1px solid #eee; vertical-align: top; }\n"
    ".number { text-align: right; } td.bars { font-family: monospace; }\n"
    "td.long { white-space: normal; overflow-wrap: anywhere; min-width: 14rem; }\n"
    ".swatch { display: inline-block; width: .7em; height: .7em; margin-right: .4em; }\n"
    "summary { cursor: pointer; color: #555; margin: .4rem 0; }\n";

/* Appends markup with every argument escaped. */
static void add(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

GString *page_begin(const char *title)
{
    GString *page = g_string_new(NULL);
    add(page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>fpmap: %s</title>\n",
        title);
    g_string_append_printf(page, "<style>\n%s</style>\n</head>\n<body>\n", style_sheet);
    return page;
}

void page_end(GString *page)
{
    add(page, "</body>\n</html>\n");
}

void page_findings(GString *page, const char *title, const char *subtitle,
                   const GPtrArray *findings)
{
    add(page, "<h1>%s</h1>\n<p class=\"quiet\">%s</p>\n<h2>What was found</h2>\n<ul>\n", title,
        subtitle);
    for (guint i = 0; i < findings->len; i++) {
        add(page, "<li>%s</li>\n", (const char *)findings->pdata[i]);
    }
    add(page, "</ul>\n");
}

/* As an image, an SVG can run no script, and its ids cannot clash with another's. */
static void add_figure(GString *page, const Plot *plot)
{
    if (!plot->svg) {
        add(page,
            "<p>%s is not drawn. Copy this folder to a machine with gnuplot, and run "
            "<code>fpmap report</code> on it, or <code>gnuplot %s.gp</code> in figures/.</p>\n",
            plot->title, plot->name);
        return;
    }
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(plot->svg, NULL), g_bytes_get_size(plot->svg));
    add(page, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n", plot->title, encoded);
}

void page_gallery(GString *page, const Gallery *gallery)
{
    if (gallery->plots->len == 0) {
        return;
    }
    const bool folded = gallery->plots->len > FOLDED_ABOVE;
    add(page, "<h2>%s</h2>\n<p class=\"quiet\">%s</p>\n", gallery->heading, gallery->how_to_read);
    if (folded) {
        add(page, "<details><summary>%u figures</summary>\n", gallery->plots->len);
    }
    add(page, "<div class=\"%s\">\n", gallery->side_by_side ? "figures" : "scroll");
    for (guint i = 0; i < gallery->plots->len; i++) {
        add_figure(page, gallery->plots->pdata[i]);
    }
    g_string_append(page, folded ? "</div></details>\n" : "</div>\n");
}

static const char *class_of(CellKind kind)
{
    return kind == CELL_NUMBER ? "number"
           : kind == CELL_LONG ? "long"
           : kind == CELL_BARS ? "bars"
                               : "text";
}

static void add_line(GString *page, const Table *table, const Line *line)
{
    add(page, "<tr class=\"%s\">", line->failed ? "failed" : "measured");
    for (guint i = 0; i < line->cells->len; i++) {
        const CellKind kind = table->columns[i].kind;
        const char *cell = line->cells->pdata[i];
        if (kind == CELL_FORMAT) {
            g_autofree char *format = g_strndup(cell, strcspn(cell, " ")); /* as in "f16 packed" */
            add(page, "<td><span class=\"swatch\" style=\"background: #%06x\"></span>%s</td>",
                rows_colour(format), cell);
        } else if (kind != CELL_GROUP) {
            add(page, "<td class=\"%s\">%s</td>", class_of(kind), cell);
        }
    }
    add(page, "</tr>\n");
}

/* Adds the lines from `first` on that are in its group, and returns where the next group starts. */
static guint add_group(GString *page, const Table *table, guint first)
{
    const char *group = ((const Line *)table->lines->pdata[first])->group;
    add(page, "<div class=\"scroll\"><table>\n<tr>");
    for (const Column *column = table->columns; column->heading; column++) {
        if (column->kind != CELL_GROUP) {
            add(page, "<th class=\"%s\">%s</th>", class_of(column->kind), column->heading);
        }
    }
    add(page, "</tr>\n");
    guint next = first;
    while (next < table->lines->len &&
           strcmp(((const Line *)table->lines->pdata[next])->group, group) == 0) {
        add_line(page, table, table->lines->pdata[next++]);
    }
    add(page, "</table></div>\n");
    return next;
}

void page_table(GString *page, const Table *table, const Part *part, const Rows *rows)
{
    if (table->lines->len == 0) {
        return;
    }
    add(page, "<h2>%s</h2>\n<p class=\"quiet\">%s</p>\n", table->title, table->about);
    for (guint next = 0; next < table->lines->len;) {
        const char *group = ((const Line *)table->lines->pdata[next])->group;
        if (*group) {
            add(page, "<h3>%s</h3>\n", group);
        }
        next = add_group(page, table, next);
        g_autoptr(Table) details = part && part->details ? part->details(rows, group) : NULL;
        if (details && details->lines->len > 0) {
            add(page, "<details><summary>%s</summary>\n", details->title);
            add_group(page, details, 0);
            add(page, "</details>\n");
        }
    }
    add(page, "<p>");
    for (guint i = 0; i < table->notes->len; i++) {
        add(page, "[%u] %s<br>\n", i + 1, (const char *)table->notes->pdata[i]);
    }
    add(page, "</p>\n");
}

static void add_facts(GString *page, const json_t *facts)
{
    json_t *object = (json_t *)facts;
    for (void *entry = json_object_iter(object); entry;
         entry = json_object_iter_next(object, entry)) {
        const json_t *value = json_object_iter_value(entry);
        const char *name = json_object_iter_key(entry);
        g_autofree char *dumped = record_line(value);
        if (!json_is_object(value) && strcmp(name, "kind") != 0) {
            add(page, "<tr><th>%s</th><td class=\"long\">%s</td></tr>\n", name,
                json_is_string(value) ? json_string_value(value) : g_strchomp(dumped));
        }
    }
}

void page_facts(GString *page, const Run *run)
{
    add(page, "<h2>The run</h2>\n<div class=\"scroll\"><table>\n");
    add_facts(page, run_device(run));
    add_facts(page, run->header);
    add_facts(page, json_object_get(run->header, "versions"));
    add(page, "</table></div>\n");
}
