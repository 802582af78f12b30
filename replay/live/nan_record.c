#include "replay/live/nan_record.h"

#include <math.h>
#include <string.h>

#include "replay/live/machine_code.h"
#include "replay/live/places.h"
#include "replay/live/reach.h"
#include "replay/live/store.h"
#include "replay/recording/names.h"

enum {
    MOST_LISTED = 50
};

/* With the fewest digits that tell a float or a double from its neighbours. */
static char *spell(double value)
{
    if (isnan(value)) {
        return g_strdup("nan");
    }
    const bool is_float = (double)(float)value == value;
    for (int digits = 6;; digits++) {
        char *text = g_strdup_printf("%.*g", digits, value);
        const double read = g_ascii_strtod(text, NULL);
        if (read == value || (is_float && (double)(float)read == value)) {
            return text;
        }
        g_free(text);
    }
}

static void record_values(json_t *record, const Birth *birth)
{
    g_autoptr(GString) expression = g_string_new(record_text(birth->site, "formula"));
    g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < WATCH_OPERANDS; i++) {
        const char name[] = {'$', (char)('0' + i), '\0'};
        if (strstr(expression->str, name)) {
            g_ptr_array_add(operands, spell(birth->operands[i]));
            g_string_replace(expression, name, operands->pdata[operands->len - 1], 0);
        }
    }
    g_autofree char *result = spell(birth->result);
    record_set_texts(record, "operands", operands);
    record_set_text(record, "expression", expression->str);
    record_set_text(record, "result", result);
}

static const LaunchRow *row_of(const NanSearch *search, guint launch)
{
    const LaunchRow *row =
        launch < search->launches->len ? &g_array_index(search->launches, LaunchRow, launch) : NULL;
    return row && row->kernel ? row : NULL;
}

/* Failing the launch's kernel, the function that the site is in. */
static char *name_kernel(const Birth *birth, const NanSearch *search)
{
    const LaunchRow *row = row_of(search, birth->launch);
    FOR_EACH (const KernelLog, kernel, search->runs->log.kernels) {
        if (row && row->kernel == g_str_hash(kernel->name)) {
            return names_plain(kernel->name);
        }
    }
    return names_plain(record_text(birth->site, "function"));
}

void nan_record_birth(json_t *record, const Birth *birth, const NanSearch *search)
{
    static const char *const copied[] = {"file",        "line", "callers", "called_at",
                                         "instruction", "type", "library"};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++) {
        json_t *value = json_object_get(birth->site, copied[i]);
        if (value) {
            json_object_set(record, copied[i], value);
        }
    }
    g_autofree char *kernel = name_kernel(birth, search);
    g_autofree char *function = names_plain(record_text(birth->site, "function"));
    record_set_text(record, "kernel", kernel);
    record_set_text(record, "function", g_str_equal(function, kernel) ? NULL : function);
    if (row_of(search, birth->launch)) {
        record_set_integer(record, "launch", birth->launch);
    }
    record_set_integer(record, "thread", (long long)birth->thread);
    record_set_flag(record, "from_infinity", birth->kind == BIRTH_NAN_OF_INFINITY);
    record_values(record, birth);
}

static json_t *describe(const Birth *birth, const NanSearch *search)
{
    json_t *entry = json_object();
    nan_record_birth(entry, birth, search);
    return entry;
}

static bool is_before(const Birth *birth, const Birth *other)
{
    return birth->launch != other->launch ? birth->launch < other->launch
                                          : birth->order < other->order;
}

/* One on each line, up to `end` and not on its line; or all, for NULL. */
static void list_births(json_t *record, const char *field, const NanSearch *search,
                        const Birth *end)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *list = json_array();
    if (end) {
        g_hash_table_add(lines, place_of_line(end->site));
    }
    FOR_EACH (const Birth, birth, search->births) {
        if ((!end || is_before(birth, end)) && json_array_size(list) < MOST_LISTED &&
            g_hash_table_add(lines, place_of_line(birth->site))) {
            json_array_append_new(list, describe(birth, search));
        }
    }
    json_object_set_new(record, field, list);
}

void nan_record_all(json_t *record, const char *field, const NanSearch *search)
{
    list_births(record, field, search, NULL);
}

static void record_relatives(json_t *record, const Trail *trail, const NanSearch *search)
{
    const Birth *found = trail->birth;
    FOR_EACH (const Birth, birth, search->births) {
        if (g_str_equal(birth->name, found->name) && birth->launch < found->launch) {
            record_set_integer(record, "harmless_launch", birth->launch);
        }
    }
    FOR_EACH (const Birth, birth, trail->births) {
        if (found->kind == BIRTH_INFINITY && birth->kind == BIRTH_NAN_OF_INFINITY &&
            is_before(found, birth)) {
            json_object_set_new(record, "becomes", describe(birth, search));
            return;
        }
    }
}

void nan_record_trail(json_t *record, const Trail *trail, const NanSearch *search)
{
    nan_record_birth(record, trail->birth, search);
    record_relatives(record, trail, search);
    list_births(record, "harmless", search, trail->birth);
    if (trail->latest_launch > trail->birth->launch && !trail->is_unsteady) {
        record_set_integer(record, "latest_launch", trail->latest_launch);
    }
    record_set_flag(record, "launch_varies", trail->is_unsteady);
    record_set_flag(record, "rests_on_crash", trail->rests_on_crash);
}

/* Why that use of a kernel may hide a birth, or "". */
static char *find_gap(const char *kernel, const json_t *use, const json_t *inspected,
                      GError **error)
{
    if (!json_object_get(use, "build")) {
        const json_t *kinds =
            json_object_get(json_object_get(inspected, record_text(use, "module")), kernel);
        const bool computes =
            !kinds || json_integer_value(kinds) & (FLOATS_ROUNDED | DOUBLES_ROUNDED);
        const char *reason =
            *record_text(use, "reason") ? record_text(use, "reason") : "its launch was not seen";
        return g_strdup(computes ? reason : "");
    }
    g_autoptr(json_t) description = store_description(record_text(use, "build"), error);
    const json_t *left = json_object_get(reach_kernel_in(description, kernel), "uninstrumented");
    for (size_t i = 0; i < json_array_size(left); i++) {
        if (record_has(json_array_get(left, i), "reason", LEFT_UNWATCHED)) {
            return g_strdup_printf("its %s cannot be watched",
                                   record_text(json_array_get(left, i), "instruction"));
        }
    }
    return description ? g_strdup("") : NULL;
}

static bool add_unwatched(json_t *list, const KernelLog *kernel, const json_t *inspected,
                          GError **error)
{
    for (size_t i = 0; i < MAX(json_array_size(kernel->uses), 1); i++) {
        const json_t *use = json_array_get(kernel->uses, i);
        g_autofree char *gap = find_gap(kernel->name, use, inspected, error);
        if (!gap) {
            return false;
        }
        if (*gap) {
            g_autofree char *name = names_plain(kernel->name);
            json_t *entry = json_object();
            record_set_text(entry, "kernel", name);
            record_set_text(entry, "reason", gap);
            record_set_text(entry, "remedy",
                            *record_text(use, "remedy") ? record_text(use, "remedy") : NULL);
            json_array_append_new(list, entry);
            break;
        }
    }
    return true;
}

bool nan_record_unwatched(json_t *record, const RunLog *log, const json_t *inspected,
                          GError **error)
{
    json_t *list = json_array();
    json_object_set_new(record, "unwatched", list);
    FOR_EACH (const KernelLog, kernel, log->kernels) {
        if (!add_unwatched(list, kernel, inspected, error)) {
            return false;
        }
    }
    return true;
}
