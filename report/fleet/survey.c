#include "report/fleet/survey.h"

#include <string.h>

#include "core/text.h"

enum {
    PASSING_SHOWN = 64, /* past this many runs, only those that do not pass are listed */
    RUNS_NAMED = 10,    /* in a sentence */
    LAPSES_SHOWN = 5,   /* of each kind, for a run */
    RUNS_WITH_LAPSES_SHOWN = 50,
};

static GPtrArray *new_comparisons(guint count)
{
    GPtrArray *comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free);
    g_ptr_array_set_size(comparisons, (gint)count);
    return comparisons;
}

GArray *survey_median(const GPtrArray *members)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < members->len; i++) {
        const Member *member = members->pdata[i];
        if (member->measured > 0) {
            g_ptr_array_add(all, member->marks);
        }
    }
    return marks_median(all);
}

GPtrArray *survey_against(const GPtrArray *bases, const GArray *marks, const GPtrArray *members,
                          double band)
{
    GPtrArray *comparisons = new_comparisons(members->len);
    for (guint i = 0; i < members->len; i++) {
        const Baseline baseline = {marks, band,
                                   fleet_share_operands(bases->pdata[0], members->pdata[i])};
        comparisons->pdata[i] = comparison_new(&baseline, members->pdata[i]);
    }
    return comparisons;
}

GPtrArray *survey_among(const GPtrArray *members)
{
    GPtrArray *comparisons = new_comparisons(members->len);
    for (guint first = 0; first < members->len; first++) {
        g_autoptr(GPtrArray) alike = g_ptr_array_new();
        g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint i = first; !comparisons->pdata[first] && i < members->len; i++) {
            if (!comparisons->pdata[i] &&
                fleet_are_alike(members->pdata[first], members->pdata[i])) {
                g_ptr_array_add(alike, members->pdata[i]);
                g_array_append_val(places, i);
            }
        }
        g_autoptr(GArray) marks = survey_median(alike);
        const Baseline baseline = {marks, COMPARISON_BAND, true};
        for (guint k = 0; k < alike->len; k++) {
            comparisons->pdata[g_array_index(places, guint, k)] =
                comparison_new(&baseline, alike->pdata[k]);
        }
    }
    return comparisons;
}

bool survey_has_peers(const GPtrArray *comparisons)
{
    for (guint i = 0; i < comparisons->len; i++) {
        const Member *member = ((const Comparison *)comparisons->pdata[i])->member;
        for (guint k = 0; k < i; k++) {
            if (fleet_are_alike(member, ((const Comparison *)comparisons->pdata[k])->member)) {
                return true;
            }
        }
    }
    return false;
}

Table *survey_table(const GPtrArray *comparisons, const char *title, const char *about)
{
    static const Column columns[] = {
        {"run", CELL_TEXT},       {"host", CELL_TEXT},
        {"device", CELL_TEXT},    {"rows", CELL_NUMBER},
        {"typical", CELL_NUMBER}, {"worst", CELL_NUMBER},
        {"verdict", CELL_LONG},   {0},
    };
    Table *table = table_new(title, about, columns);
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        const Member *member = comparison->member;
        if (comparisons->len > PASSING_SHOWN && comparison_passes(comparison)) {
            continue;
        }
        g_autofree char *verdict = comparison_verdict(comparison);
        g_autofree char *excuse =
            g_strdup_printf("; %zu outside the band only by their spread", comparison->excused);
        table_begin_line(table, "", !comparison_passes(comparison));
        table_text(table, member->path);
        table_text(table, record_text(member->header, "host"));
        table_cell(table, "%s %s", fleet_device(member, "name"), fleet_device(member, "id"));
        table_cell(table, "%zu", comparison->compared);
        table_tenths(table, 100 * comparison->typical, "%");
        table_tenths(table, 100 * comparison->worst, "%");
        table_cell(table, "%s%s%s%s", verdict, comparison->excused > 0 ? excuse : "",
                   member->loss ? "; " : "", member->loss ? member->loss : "");
    }
    return table;
}

static void add_lapses(Table *table, const Comparison *comparison)
{
    size_t seen[LAPSE_COUNT] = {0};
    for (guint i = 0; i < comparison->lapses->len; i++) {
        const Lapse *lapse = &g_array_index(comparison->lapses, Lapse, i);
        const size_t place = seen[lapse->kind]++;
        if (place > LAPSES_SHOWN) {
            continue;
        }
        g_autofree char *description = comparison_describe(lapse);
        table_begin_line(table, "", false);
        table_text(table, comparison->member->path);
        table_text(table, comparison_lapse_names[lapse->kind]);
        if (place < LAPSES_SHOWN) {
            table_text(table, g_quark_to_string(lapse->id));
            table_text(table, description);
        } else {
            table_cell(table, "and %zu more", comparison->counts[lapse->kind] - place);
            table_cell(table, "%s", "");
        }
    }
}

Table *survey_lapses(const GPtrArray *comparisons)
{
    static const Column columns[] = {
        {"run", CELL_TEXT}, {"lapse", CELL_TEXT}, {"row", CELL_TEXT}, {"how", CELL_LONG}, {0},
    };
    Table *table =
        table_new("Where they fall short",
                  "The worst few rows of each. fpmap compare --json lists them all.", columns);
    for (guint i = 0, shown = 0; i < comparisons->len && shown < RUNS_WITH_LAPSES_SHOWN; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        if (comparison->member->measured > 0 && comparison->lapses->len > 0) {
            add_lapses(table, comparison);
            shown++;
        }
    }
    return table;
}

static char *describe_models(const GPtrArray *comparisons)
{
    g_autoptr(json_t) models = json_object();
    for (guint i = 0; i < comparisons->len; i++) {
        const Member *member = ((const Comparison *)comparisons->pdata[i])->member;
        const char *name = member->header ? fleet_device(member, "name") : "no device";
        if (!json_object_get(models, name)) {
            json_object_set_new(models, name, json_array());
        }
        json_array_append_new(json_object_get(models, name), json_integer(i));
    }
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *places = NULL;
    json_object_foreach (models, name, places) {
        const Comparison *first = comparisons->pdata[json_integer_value(json_array_get(places, 0))];
        g_autofree char *item =
            json_array_size(places) == 1
                ? g_strdup_printf("%s (%s)", name, first->member->path)
                : g_strdup_printf("%s of %s", text_count((double)json_array_size(places)).text,
                                  name);
        text_list_add(text, item);
    }
    g_string_prepend(text, "The runs are: ");
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *describe_outlier(const Comparison *comparison)
{
    const Member *member = comparison->member;
    g_autofree char *verdict = comparison_verdict(comparison);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Outlier: %s", member->path);
    if (member->header) {
        g_string_append_printf(text, " (%s on %s)", fleet_device(member, "id"),
                               record_text(member->header, "host"));
    }
    g_string_append_printf(text, ": %s", verdict);
    if (member->loss) {
        g_string_append_printf(text, " (%s)", member->loss);
    }
    if (member->measured > 0) {
        const Lapse *lapse = &g_array_index(comparison->lapses, Lapse, 0);
        g_autofree char *description = comparison_describe(lapse);
        g_string_append_printf(text, "; for one, %s: %s", g_quark_to_string(lapse->id),
                               description);
    }
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

/* Where a node has lost a card, two of a job's ranks end up on one. */
static void find_shared_cards(GPtrArray *sentences, const GPtrArray *comparisons)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0, named = 0; i < comparisons->len && named < RUNS_NAMED; i++) {
        const Member *member = ((const Comparison *)comparisons->pdata[i])->member;
        const char *uuid = fleet_device(member, "uuid");
        const Member *owner = g_hash_table_lookup(owners, uuid);
        if (owner && *uuid && json_object_get(member->header, "rank")) {
            g_ptr_array_add(sentences, g_strdup_printf("%s and %s measured the same card.",
                                                       owner->path, member->path));
            named++;
        }
        g_hash_table_insert(owners, (char *)uuid, (Member *)member);
    }
}

GPtrArray *survey_findings(const GPtrArray *comparisons)
{
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(sentences, describe_models(comparisons));
    guint outliers = 0;
    for (guint i = 0; i < comparisons->len; i++) {
        if (!comparison_passes(comparisons->pdata[i]) && outliers++ < RUNS_NAMED) {
            g_ptr_array_add(sentences, describe_outlier(comparisons->pdata[i]));
        }
    }
    if (outliers > RUNS_NAMED) {
        g_ptr_array_add(sentences,
                        g_strdup_printf("The table has %u more outliers.", outliers - RUNS_NAMED));
    } else if (outliers == 0 && survey_has_peers(comparisons)) {
        g_ptr_array_add(sentences, g_strdup("No run stands out from the others of its model."));
    }
    find_shared_cards(sentences, comparisons);
    for (guint i = 0; i < sentences->len; i++) {
        g_autofree char *raw = sentences->pdata[i];
        sentences->pdata[i] = text_one_line(raw);
    }
    return sentences;
}
