#include "report/csv.h"

#include <string.h>

/*
 * Nested fields get dotted names, such as params.threads and classes.wide.max_ulp. `code` stays
 * whole, or every mnemonic would be a column.
 */
static void flatten(json_t *flat, const char *prefix, json_t *object)
{
    for (void *entry = json_object_iter(object); entry;
         entry = json_object_iter_next(object, entry)) {
        g_autofree char *name = g_strconcat(prefix, json_object_iter_key(entry), NULL);
        json_t *value = json_object_iter_value(entry);
        if (json_is_object(value) && strcmp(name, "code") != 0) {
            g_autofree char *inner = g_strconcat(name, ".", NULL);
            flatten(flat, inner, value);
        } else {
            json_object_set(flat, name, value);
        }
    }
}

/* A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text. */
static void append_text(GString *csv, const char *text)
{
    const bool formula = *text && strchr("=+-@\t\r", text[strspn(text, " ")]);
    const bool quoted = strpbrk(text, ",\"\r\n;\t") != NULL;
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(csv, "%s%s%s%s", quoted ? "\"" : "", formula ? "'" : "", cell->str,
                           quoted ? "\"" : "");
}

static void append_value(GString *csv, const json_t *value)
{
    if (json_is_string(value)) {
        append_text(csv, json_string_value(value));
        return;
    }
    g_autofree char *dumped = record_line(value);
    g_strchomp(dumped);
    if (json_is_array(value) || json_is_object(value)) {
        append_text(csv, dumped);
    } else {
        g_string_append(csv, dumped);
    }
}

/* The values of `flat`, or for NULL the columns' names. */
static void append_line(GString *csv, json_t *columns, const json_t *flat)
{
    const char *separator = "";
    for (void *entry = json_object_iter(columns); entry;
         entry = json_object_iter_next(columns, entry), separator = ",") {
        const char *name = json_object_iter_key(entry);
        g_string_append(csv, separator);
        if (!flat) {
            append_text(csv, name);
        } else if (json_object_get(flat, name)) {
            append_value(csv, json_object_get(flat, name));
        }
    }
    g_string_append(csv, "\r\n");
}

/* The columns of `shared` come last, and are the same on every line. */
static GString *tabulate(const GPtrArray *records, const char *device, json_t *shared)
{
    g_autoptr(json_t) lines = json_array();
    g_autoptr(json_t) columns = json_object();
    for (guint i = 0; i < records->len; i++) {
        json_t *flat = json_object();
        flatten(flat, "", records->pdata[i]);
        json_object_del(flat, "kind");
        record_set_text(flat, "device", device);
        json_object_update_missing(columns, flat);
        json_object_update_missing(flat, shared);
        json_array_append_new(lines, flat);
    }
    json_object_update_missing(columns, shared);
    GString *csv = g_string_new(NULL);
    append_line(csv, columns, NULL);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        append_line(csv, columns, json_array_get(lines, i));
    }
    return csv;
}

GString *csv_of(const Run *run)
{
    g_autoptr(GPtrArray) results = run_results(run);
    const json_t *versions = json_object_get(run->header, "versions");
    g_autoptr(json_t) software = json_object();
    record_set_text(software, "driver", record_text(run_device(run), "driver"));
    record_set_text(software, "compiler", record_text(versions, "compiler"));
    return tabulate(results, record_text(run_device(run), "name"), software);
}

GString *csv_of_records(const GPtrArray *records)
{
    g_autoptr(json_t) nothing = json_object();
    return tabulate(records, NULL, nothing);
}
