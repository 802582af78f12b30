#include "report/page.h"

#include <string.h>

#include "core/text.h"
#include "report/findings.h"
#include "report/table.h"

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
    ".number { text-align: right; }\n"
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

void page_findings(GString *page, const Rows *rows)
{
    add(page, "<h1>Speed and accuracy on %s</h1>\n", record_text(run_device(rows->run), "name"));
    add(page, "<p class=\"quiet\">Measured by fpmap on %.10s. Errors are judged by MPFR.</p>\n",
        record_text(rows->run->header, "date"));
    add(page, "<h2>What was found</h2>\n<ul>\n");
    g_autoptr(GPtrArray) findings = findings_of(rows);
    for (guint i = 0; i < findings->len; i++) {
        add(page, "<li>%s</li>\n", (const char *)findings->pdata[i]);
    }
    add(page, "</ul>\n");
}

void page_figures_begin(GString *page, const FigureKind *kind)
{
    add(page, "<h2>%s</h2>\n<p class=\"quiet\">%s</p>\n<div class=\"%s\">\n", kind->heading,
        kind->how_to_read, kind->per_name ? "figures" : "scroll");
}

/* As an image, an SVG can run no script, and its ids cannot clash with another's. */
void page_figure(GString *page, const Plot *plot, GBytes *svg)
{
    if (!svg) {
        add(page,
            "<p>%s is not drawn. Copy this folder to a machine with gnuplot, and run "
            "<code>fpmap report</code> on it, or <code>gnuplot %s.gp</code> in figures/.</p>\n",
            plot->title, plot->name);
        return;
    }
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
    add(page, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n", plot->title, encoded);
}

void page_figures_end(GString *page)
{
    add(page, "</div>\n");
}

static const char *class_of(int column)
{
    return table_columns[column].numeric ? "number" : "text";
}

static void add_table(GString *page, const Rows *rows, const Table *table, const char *name)
{
    add(page, "<h3>%s</h3>\n<div class=\"scroll\"><table>\n<tr>", name);
    for (int column = TABLE_FORMAT_COLUMN; column < TABLE_COLUMNS; column++) {
        add(page, "<th class=\"%s\">%s</th>", class_of(column), table_columns[column].heading);
    }
    add(page, "</tr>\n");
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
        const char *const *cells = table->lines->pdata[i];
        if (!record_has(row, "name", name)) {
            continue;
        }
        add(page,
            "<tr class=\"%s\"><td><span class=\"swatch\" style=\"background: "
            "#%06x\"></span>%s</td>",
            record_has(row, "status", "failed") ? "failed" : "measured",
            rows_colour(record_text(row, "format")), cells[TABLE_FORMAT_COLUMN]);
        for (int column = TABLE_FORMAT_COLUMN + 1; column < TABLE_COLUMNS; column++) {
            add(page, "<td class=\"%s\">%s</td>", class_of(column), cells[column]);
        }
        add(page, "</tr>\n");
    }
    add(page, "</table></div>\n");
}

static const char *const classes[] = {"random", "cancelling", "wide", "special"};

static void add_class_row(GString *page, const json_t *row)
{
    add(page, "<tr><td>%s</td><td>%s</td>", record_text(row, "format"),
        record_text(row, "variant"));
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        const json_t *errors = json_object_get(json_object_get(row, "classes"), classes[i]);
        const double wrong = record_number(errors, "wrong");
        add(page, "<td class=\"number\">%s", text_figure(record_number(errors, "max_ulp")).text);
        if (wrong > 0) {
            add(page, " (%s wrong)", text_count(wrong).text);
        }
        add(page, "</td>");
    }
    add(page, "<td class=\"long\"><code>");
    const json_t *input = json_object_get(row, "worst_input");
    for (size_t i = 0; i < json_array_size(input); i++) {
        const char *operand = json_string_value(json_array_get(input, i));
        add(page, "%s%s", i > 0 ? ", " : "", operand ? operand : "");
    }
    add(page, "</code></td></tr>\n");
}

static void add_class_table(GString *page, const Rows *rows, const char *name)
{
    add(page,
        "<details><summary>Largest error in ulps for each class of operand, and the worst "
        "input</summary>\n<div class=\"scroll\"><table>\n<tr><th>format</th><th>variant</th>");
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        add(page, "<th class=\"number\">%s</th>", classes[i]);
    }
    add(page, "<th>worst ordinary input</th></tr>\n");
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
        if (record_has(row, "name", name) && json_object_get(row, "classes")) {
            add_class_row(page, row);
        }
    }
    add(page, "</table></div></details>\n");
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

void page_details(GString *page, const Rows *rows)
{
    g_auto(Table) table;
    table_init(&table, rows);
    add(page,
        "<h2>Tables</h2>\n<p class=\"quiet\">Cycles and ns are latency. Bits are -log2 of the "
        "largest relative error; correct rounding is at most 0.5 ulp. A wrong result is a NaN, an "
        "infinity or a sign of zero that MPFR does not give.</p>\n");
    for (guint i = 0; i < rows->names->len; i++) {
        add_table(page, rows, &table, rows->names->pdata[i]);
        add_class_table(page, rows, rows->names->pdata[i]);
    }
    add(page, "<p>");
    for (guint i = 0; i < table.notes->len; i++) {
        add(page, "[%u] %s<br>\n", i + 1, (const char *)table.notes->pdata[i]);
    }
    add(page, "</p>\n<h2>The run</h2>\n<div class=\"scroll\"><table>\n");
    add_facts(page, run_device(rows->run));
    add_facts(page, rows->run->header);
    add_facts(page, json_object_get(rows->run->header, "versions"));
    add(page, "</table></div>\n");
}
