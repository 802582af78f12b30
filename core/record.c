#include "core/record.h"

#include <math.h>
#include <string.h>

#include "core/text.h"

#define DUMP_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(8))

void record_setup(void)
{
    json_set_alloc_funcs(g_malloc, g_free);
}

/* "/key=value,key=value", sorted, so that the id does not depend on the order they were set in. */
static void append_params(GString *id, json_t *params)
{
    g_autoptr(GList) keys = NULL;
    for (void *entry = json_object_iter(params); entry;
         entry = json_object_iter_next(params, entry)) {
        keys =
            g_list_insert_sorted(keys, (char *)json_object_iter_key(entry), (GCompareFunc)strcmp);
    }
    for (const GList *key = keys; key; key = key->next) {
        const json_t *value = json_object_get(params, key->data);
        g_autofree char *dumped = json_dumps(value, DUMP_FLAGS);
        g_string_append_printf(id, "%c%s=%s", key == keys ? '/' : ',', (const char *)key->data,
                               json_is_string(value) ? json_string_value(value) : dumped);
    }
}

json_t *record_new(const char *suite, const char *name, const char *format, const char *variant,
                   json_t *params)
{
    g_autoptr(GString) id = g_string_new(NULL);
    g_string_printf(id, "%s/%s/%s/%s", suite, name, format, variant);
    append_params(id, params);

    json_t *record = json_object();
    record_set_text(record, "kind", "result");
    record_set_text(record, "id", id->str);
    record_set_text(record, "suite", suite);
    record_set_text(record, "name", name);
    record_set_text(record, "format", format);
    record_set_text(record, "variant", variant);
    json_object_set_new(record, "params", json_deep_copy(params));
    return record;
}

void record_set_status(json_t *record, const char *status, const char *reason)
{
    record_set_text(record, "status", status);
    record_set_text(record, "reason", reason);
}

void record_set_text(json_t *record, const char *field, const char *text)
{
    if (text) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        json_object_set_new(record, field, json_string(valid));
    }
}

void record_set_texts(json_t *record, const char *field, const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++) {
        json_array_append_new(list, json_string(texts->pdata[i]));
    }
    json_object_set_new(record, field, list);
}

void record_set_integer(json_t *record, const char *field, long long value)
{
    json_object_set_new(record, field, json_integer(value));
}

void record_set_number(json_t *record, const char *field, double value)
{
    if (isfinite(value)) {
        json_object_set_new(record, field, json_real(value));
    }
}

void record_set_flag(json_t *record, const char *field, bool value)
{
    if (value) {
        json_object_set_new(record, field, json_true());
    }
}

json_t *record_member(json_t *record, const char *field)
{
    if (!json_object_get(record, field)) {
        json_object_set_new(record, field, json_object());
    }
    return json_object_get(record, field);
}

const char *record_text(const json_t *record, const char *field)
{
    const char *text = json_string_value(json_object_get(record, field));
    return text ? text : "";
}

const char *record_param(const json_t *record, const char *name)
{
    return record_text(json_object_get(record, "params"), name);
}

double record_number(const json_t *record, const char *field)
{
    const json_t *value = json_object_get(record, field);
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

bool record_flag(const json_t *record, const char *field)
{
    const json_t *value = json_object_get(record, field);
    return json_is_true(value);
}

char *record_join(const json_t *record, const char *field)
{
    const json_t *array = json_object_get(record, field);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        text_list_add(list, item ? item : "");
    }
    return g_string_free(list, FALSE);
}

bool record_has(const json_t *record, const char *field, const char *text)
{
    return strcmp(record_text(record, field), text) == 0;
}

char *record_line(const json_t *record)
{
    g_autofree char *dumped = json_dumps(record, DUMP_FLAGS);
    return g_strconcat(dumped, "\n", NULL);
}
