#include "replay/live/births.h"

#include "replay/live/places.h"
#include "replay/live/store.h"

static uint64_t stamp_of(const LaunchRow *row)
{
    return (uint64_t)row->epoch << 32 | (uint32_t)row->grid;
}

static uint64_t pair_at(const uint32_t *words)
{
    return (uint64_t)words[1] << 32 | words[0];
}

static void set_pair(uint32_t *words, uint64_t value)
{
    words[0] = (uint32_t)value;
    words[1] = (uint32_t)(value >> 32);
}

/* A JIT compiler's PTX can differ from run to run, so names come from the source. */
static GPtrArray *name_sites(const json_t *sites)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) counts = json_object();
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        g_autofree char *line = place_of_line(site);
        g_autofree char *stem = g_strconcat(line, "\n", record_text(site, "instruction"), NULL);
        const json_int_t before = json_integer_value(json_object_get(counts, stem));
        json_object_set_new_nocheck(counts, stem, json_integer(before + 1));
        g_ptr_array_add(names, g_strdup_printf("%s %lld", stem, before));
    }
    return names;
}

static char *name_birth(const GPtrArray *names, size_t site, BirthKind kind)
{
    return g_strdup_printf("%s %d", (const char *)names->pdata[site], kind);
}

/* The words of one of a log's `controls`, up to the sites'. */
static uint32_t *read_block(const json_t *control)
{
    uint32_t *words = g_new0(uint32_t, WATCH_SITES);
    const json_t *pairs = json_object_get(control, "words");
    for (size_t i = 0; i + 1 < json_array_size(pairs); i += 2) {
        const size_t index = (size_t)json_integer_value(json_array_get(pairs, i));
        if (index < WATCH_SITES) {
            words[index] = (uint32_t)json_integer_value(json_array_get(pairs, i + 1));
        }
    }
    return words;
}

static const uint32_t *entry_at(const uint32_t *words, guint index)
{
    return words + WATCH_LOG + (size_t)index * ENTRY_WORDS;
}

static int process_of(const json_t *control)
{
    return (int)json_integer_value(json_object_get(control, "process"));
}

static guint find_launch(const GArray *launches, int process, uint64_t stamp)
{
    FOR_EACH (const LaunchRow, row, launches) {
        if (row->process == process && stamp_of(row) == stamp) {
            return row_index;
        }
    }
    return launches->len;
}

/* Each block is logged again whenever it has news, so most entries come many times. */
static bool is_new(GHashTable *seen, const json_t *control, const uint32_t *entry)
{
    return entry[ENTRY_NAME] != 0 &&
           g_hash_table_add(seen, g_strdup_printf("%s %d %u %u %u", record_text(control, "build"),
                                                  process_of(control), entry[ENTRY_NAME],
                                                  entry[ENTRY_STAMP], entry[ENTRY_STAMP + 1]));
}

static int by_stamp(const void *first, const void *second)
{
    return (stamp_of(first) > stamp_of(second)) - (stamp_of(first) < stamp_of(second));
}

/* Streams overlap, so a process's launches take the places that it has by time, in their own order.
 */
static void order_process(GArray *launches, int process)
{
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(LaunchRow));
    FOR_EACH (const LaunchRow, row, launches) {
        g_array_append_vals(own, row, row->process == process);
    }
    g_array_sort(own, by_stamp);
    guint next = 0;
    FOR_EACH (LaunchRow, row, launches) {
        *row = row->process == process ? g_array_index(own, LaunchRow, next++) : *row;
    }
}

GArray *births_list_launches(const RunLog *log)
{
    GArray *launches = g_array_copy(log->rows);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(log->controls); i++) {
        const json_t *control = json_array_get(log->controls, i);
        g_autofree uint32_t *words = read_block(control);
        for (guint k = 0; k < WATCH_MOST_BIRTHS; k++) {
            const uint32_t *entry = entry_at(words, k);
            const LaunchRow row = {0, entry[ENTRY_STAMP], entry[ENTRY_STAMP + 1],
                                   .process = process_of(control)};
            if (is_new(seen, control, entry) &&
                find_launch(launches, row.process, stamp_of(&row)) == launches->len) {
                g_array_append_val(launches, row);
            }
        }
    }
    int processes = 0;
    FOR_EACH (const LaunchRow, row, launches) {
        processes = MAX(processes, row->process + 1);
    }
    while (processes-- > 0) {
        order_process(launches, processes);
    }
    return launches;
}

static void free_birth(void *data)
{
    Birth *birth = data;
    g_free(birth->name);
    json_decref(birth->site);
    g_free(birth);
}

static Birth *read_entry(const uint32_t *entry, const json_t *sites, const GPtrArray *names)
{
    const size_t site = (entry[ENTRY_NAME] - 1) / BIRTH_KINDS;
    const BirthKind kind = (entry[ENTRY_NAME] - 1) % BIRTH_KINDS;
    Birth birth = {name_birth(names, site, kind), json_incref(json_array_get(sites, site)), kind,
                   .thread = pair_at(entry + ENTRY_THREAD)};
    const StepType type = record_flag(birth.site, "floats") ? STEP_F32 : STEP_F64;
    birth.result = steps_decode(type, pair_at(entry + ENTRY_RESULT));
    for (size_t i = 0; i < WATCH_OPERANDS; i++) {
        birth.operands[i] = steps_decode(type, pair_at(entry + ENTRY_OPERANDS + 2 * i));
    }
    return g_memdup2(&birth, sizeof birth);
}

static bool read_control(const json_t *control, const GArray *launches, GHashTable *seen,
                         GPtrArray *births, GError **error)
{
    g_autoptr(json_t) sites = store_sites(record_text(control, "build"), error);
    g_autoptr(GPtrArray) names = name_sites(sites);
    g_autofree uint32_t *words = read_block(control);
    for (guint i = 0; i < WATCH_MOST_BIRTHS; i++) {
        const uint32_t *entry = entry_at(words, i);
        if (is_new(seen, control, entry) && entry[ENTRY_NAME] <= BIRTH_KINDS * names->len) {
            Birth *birth = read_entry(entry, sites, names);
            birth->launch =
                find_launch(launches, process_of(control), pair_at(entry + ENTRY_STAMP));
            birth->order = i;
            g_ptr_array_add(births, birth);
        }
    }
    return sites != NULL;
}

static int by_time(const void *first, const void *second)
{
    const Birth *a = *(Birth *const *)first;
    const Birth *b = *(Birth *const *)second;
    return a->launch != b->launch ? (a->launch > b->launch) - (a->launch < b->launch)
                                  : (int)a->order - (int)b->order;
}

GPtrArray *births_read(const RunLog *log, const GArray *launches, GError **error)
{
    g_autoptr(GPtrArray) births = g_ptr_array_new_with_free_func(free_birth);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(log->controls); i++) {
        if (!read_control(json_array_get(log->controls, i), launches, seen, births, error)) {
            return NULL;
        }
    }
    g_ptr_array_sort(births, by_time);
    g_hash_table_remove_all(seen);
    for (guint i = 0; i < births->len;) {
        if (g_hash_table_add(seen, g_strdup(((const Birth *)births->pdata[i])->name))) {
            i++;
        } else {
            g_ptr_array_remove_index(births, i);
        }
    }
    return g_steal_pointer(&births);
}

/* For each process, `from` and `to` as the block has them; no `to` if it keeps nothing. */
static json_t *find_windows(const Cut *cut, const GArray *launches)
{
    json_t *windows = json_array();
    for (guint i = 0; i < launches->len && i <= cut->last; i++) {
        const LaunchRow *row = &g_array_index(launches, LaunchRow, i);
        while (json_array_size(windows) <= (size_t)row->process) {
            json_array_append_new(windows, json_object());
        }
        record_set_integer(json_array_get(windows, (size_t)row->process),
                           i < cut->first ? "from" : "to",
                           (long long)stamp_of(row) + (i < cut->first));
    }
    return windows;
}

json_t *births_order(const Cut *cut, const GArray *launches)
{
    json_t *order = json_object();
    json_t *kept = json_object();
    for (guint i = 0; i < cut->kept_count; i++) {
        json_object_set_new(kept, ((const Birth *)cut->kept->pdata[i])->name, json_true());
    }
    record_set_integer(order, "kinds", cut->kinds);
    record_set_flag(order, "endless", cut->last >= launches->len);
    json_object_set_new(order, "kept", kept);
    json_object_set_new(order, "windows", find_windows(cut, launches));
    return order;
}

void births_obey(const json_t *order, int process, const json_t *sites, uint32_t *words)
{
    const json_t *window = json_array_get(json_object_get(order, "windows"), (size_t)process);
    const json_t *to = json_object_get(window, "to");
    const bool endless = record_flag(order, "endless");
    words[WATCH_HEALS] = (uint32_t)json_integer_value(json_object_get(order, "kinds"));
    set_pair(words + WATCH_FROM, (uint64_t)json_integer_value(json_object_get(window, "from")));
    set_pair(words + WATCH_TO, endless ? UINT64_MAX : (uint64_t)json_integer_value(to));
    g_autoptr(GPtrArray) names = name_sites(to || endless ? sites : NULL);
    for (guint site = 0; site < names->len; site++) {
        for (BirthKind kind = 0; kind < BIRTH_KINDS; kind++) {
            g_autofree char *name = name_birth(names, site, kind);
            const bool kept = json_object_get(json_object_get(order, "kept"), name);
            words[WATCH_SITES + site] |= (uint32_t)kept << (WATCH_KEPT_SHIFT + kind);
        }
    }
}
