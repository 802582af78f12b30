#include "report/draw/page.h"

#include <string.h>

#include "core/text.h"
#include "report/draw/sheet.h"

enum {
    FIGURES_UNFOLDED = 12, /* under one heading */
    FIGURES_BEFORE_FOLD = 4,
    LINES_UNFOLDED = 150,
    PHONE_FIGURE_WIDTH = 570, /* the most that can shrink to a phone's, and still be read */
};

/* Appends markup with every argument escaped. */
static void add(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add(Page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page->text, markup);
}

void page_init(Page *page, const char *title)
{
    *page = (Page){g_string_new(NULL), .links = g_string_new(NULL)};
    add(page,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>fpmap: %s</title>\n",
        title);
    g_string_append_printf(page->text, "<style>\n%s</style>\n</head>\n<body>\n", sheet_text);
}

void page_clear(Page *page)
{
    g_string_free(page->text, TRUE);
    g_string_free(page->links, TRUE);
}

void page_begin_article(Page *page, const char *title, const char *subtitle)
{
    add(page, "<article>\n<h1>%s</h1>\n<p class=\"quiet\">%s</p>\n<nav>\n", title, subtitle);
    page->links_at = page->text->len;
    page->articles++;
    add(page, "</nav>\n");
}

void page_end_article(Page *page)
{
    g_string_insert(page->text, (gssize)page->links_at, page->links->str);
    g_string_truncate(page->links, 0);
    add(page, "</article>\n");
}

void page_end(Page *page)
{
    add(page, "</body>\n</html>\n");
}

static void add_about(Page *page, const char *about)
{
    if (*about) {
        add(page, "<p class=\"quiet\">%s</p>\n", about);
    }
}

void page_chapter(Page *page, const char *heading, const char *about)
{
    g_autofree char *slug = text_slug(heading);
    g_autofree char *id =
        page->articles > 1 ? g_strdup_printf("%s-%d", slug, page->articles) : g_strdup(slug);
    g_autofree char *link = g_markup_printf_escaped("<a href=\"#%s\">%s</a>\n", id, heading);
    g_string_append(page->links, link);
    add(page, "<h2 id=\"%s\">%s</h2>\n", id, heading);
    add_about(page, about);
}

void page_alarm(Page *page, const char *text)
{
    if (*text) {
        add(page, "<p class=\"failed\">%s</p>\n", text);
    }
}

void page_paragraph(Page *page, const char *text)
{
    if (*text) {
        add(page, "<p>%s</p>\n", text);
    }
}

void page_list(Page *page, const GPtrArray *sentences)
{
    for (guint i = 0; i < sentences->len; i++) {
        g_string_append(page->text, i == 0 ? "<ul>\n" : "");
        add(page, "<li>%s</li>\n", (const char *)sentences->pdata[i]);
        g_string_append(page->text, i + 1 == sentences->len ? "</ul>\n" : "");
    }
}

static bool is_used(const Rows *rows, const char *word)
{
    FOR_EACH (const json_t, row, rows->rows) {
        if ((record_has(row, "name", word) || record_has(row, "variant", word) ||
             record_has(row, "outcome", word)) &&
            record_has(row, "status", "ok")) {
            return true;
        }
    }
    return false;
}

void page_terms(Page *page, const Term *terms, const Rows *rows)
{
    bool opened = false;
    for (const Term *term = terms; term && term->word; term++) {
        if (!rows || is_used(rows, term->word)) {
            g_string_append(page->text, opened ? "" : "<dl>\n");
            add(page, "<dt>%s</dt><dd>%s</dd>\n", term->word, term->meaning);
            opened = true;
        }
    }
    g_string_append(page->text, opened ? "</dl>\n" : "");
}

/* As an image, an SVG can run no script, and its ids cannot clash with another's. */
static void add_figure(Page *page, const Plot *plot)
{
    static const char *const files[][2] = {
        {"pdf", "PDF"}, {"svg", "SVG"}, {"dat", "data"}, {"gp", "script"}};
    if (!plot->svg) {
        add(page,
            "<p>%s is not drawn. Copy this folder to a machine with gnuplot, and run "
            "<code>fpmap report</code> on it, or <code>gnuplot %s.gp</code> in figures/.</p>\n",
            plot->title, plot->name);
        return;
    }
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(plot->svg, NULL), g_bytes_get_size(plot->svg));
    add(page,
        "<figure><div class=\"scroll\"><img alt=\"%s\" "
        "src=\"data:image/svg+xml;base64,%s\"></div>\n"
        "<figcaption>figures/%s:",
        plot->title, encoded, plot->name);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        add(page, " <a href=\"figures/%s.%s\">%s</a>", plot->name, files[i][0], files[i][1]);
    }
    add(page, "</figcaption></figure>\n");
}

static void add_figures(Page *page, const Gallery *gallery, guint first, guint end)
{
    const Plot *plot = gallery->plots->pdata[first];
    add(page, "<div class=\"%s\">\n", plot->width <= PHONE_FIGURE_WIDTH ? "figures" : "wide");
    for (guint i = first; i < end; i++) {
        add_figure(page, gallery->plots->pdata[i]);
    }
    add(page, "</div>\n");
}

void page_gallery(Page *page, const Gallery *gallery)
{
    const guint count = gallery->plots->len;
    const guint shown = count > FIGURES_UNFOLDED ? FIGURES_BEFORE_FOLD : count;
    if (count == 0) {
        return;
    }
    add(page, "<h3>%s</h3>\n", gallery->heading);
    add_about(page, gallery->how_to_read);
    add_figures(page, gallery, 0, shown);
    if (shown < count) {
        add(page, "<details><summary>%u more figures</summary>\n", count - shown);
        add_figures(page, gallery, shown, count);
        add(page, "</details>\n");
    }
}

static const char *class_of(CellKind kind)
{
    static const char *const classes[] = {
        [CELL_TEXT] = "text",     [CELL_NUMBER] = "number", [CELL_FORMAT] = "format",
        [CELL_GROUP] = "text",    [CELL_LONG] = "long",     [CELL_BARS] = "bars",
        [CELL_MARKED] = "marked",
    };
    return classes[kind];
}

static void add_marked(Page *page, const char *cell)
{
    g_autofree char *escaped = g_markup_escape_text(cell, -1);
    g_autoptr(GString) markup = g_string_new(escaped);
    g_string_replace(markup, TABLE_MARK_START, "<mark>", 0);
    g_string_replace(markup, TABLE_MARK_END, "</mark>", 0);
    g_string_append_printf(page->text, "<td class=\"marked\">%s</td>", markup->str);
}

static void add_line(Page *page, const Table *table, const Line *line)
{
    add(page, "<tr class=\"%s\">", line->failed ? "failed" : "measured");
    for (guint i = 0; i < line->cells->len; i++) {
        const CellKind kind = table->columns[i].kind;
        const char *cell = line->cells->pdata[i];
        if (kind == CELL_FORMAT) {
            g_autofree char *format = g_strndup(cell, strcspn(cell, " ")); /* as in "f16 packed" */
            add(page,
                "<td class=\"format\"><span class=\"swatch\" style=\"background: #%06x\"></span>"
                "%s</td>",
                rows_colour(format), cell);
        } else if (kind == CELL_MARKED) {
            add_marked(page, cell);
        } else if (kind != CELL_GROUP) {
            add(page, "<td class=\"%s\">%s</td>", class_of(kind), cell);
        }
    }
    add(page, "</tr>\n");
}

/* Adds the lines from `first` on that are in its group, and returns where the next group starts. */
static guint add_group(Page *page, const Table *table, guint first)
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

static void add_groups(Page *page, const Table *table, const Section *section)
{
    for (guint next = 0; next < table->lines->len;) {
        const char *group = ((const Line *)table->lines->pdata[next])->group;
        if (*group) {
            add(page, "<h4>%s</h4>\n", group);
        }
        next = add_group(page, table, next);
        g_autoptr(Table) details = section && section->chapter->details
                                       ? section->chapter->details(&section->rows, group)
                                       : NULL;
        if (details && details->lines->len > 0) {
            add(page, "<details><summary>%s</summary>\n", details->title);
            add_group(page, details, 0);
            add(page, "</details>\n");
        }
    }
}

void page_section_table(Page *page, const Table *table, const Section *section, bool for_reference)
{
    const bool folded = for_reference || table->lines->len > LINES_UNFOLDED;
    if (table->lines->len == 0) {
        return;
    }
    if (folded) {
        add(page, "<details><summary>Table: %s</summary>\n", table->title);
    } else {
        add(page, "<h3>%s</h3>\n", table->title);
    }
    add_about(page, table->about);
    add_groups(page, table, section);
    for (guint i = 0; i < table->notes->len; i++) {
        g_string_append(page->text, i == 0 ? "<p class=\"quiet\">" : "<br>\n");
        add(page, "[%u] %s", i + 1, (const char *)table->notes->pdata[i]);
    }
    g_string_append(page->text, table->notes->len > 0 ? "</p>\n" : "");
    g_string_append(page->text, folded ? "</details>\n" : "");
}

void page_table(Page *page, const Table *table, bool for_reference)
{
    page_section_table(page, table, NULL, for_reference);
}

static void add_facts(Page *page, const json_t *facts)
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

void page_facts(Page *page, const Run *run)
{
    add(page, "<div class=\"scroll\"><table>\n");
    add_facts(page, run_device(run));
    add_facts(page, run->header);
    add_facts(page, json_object_get(run->header, "versions"));
    add(page, "</table></div>\n");
}
