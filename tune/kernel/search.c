#include "tune/kernel/search.h"

#include <math.h>
#include <string.h>

enum {
    EXHAUSTIVE_UP_TO = 256
};

typedef struct {
    Search *search;
    GArray *batch;
    guint count;
} Round;

void search_init(Search *search, GArray *formats, const GPtrArray *types)
{
    *search =
        (Search){formats, types, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void search_clear(Search *search)
{
    g_array_unref(search->formats);
    g_hash_table_unref(search->tried);
}

double search_size(const Search *search)
{
    return pow(search->formats->len, search->types->len);
}

static const Format *format_at(const Search *search, guint index)
{
    return &g_array_index(search->formats, Format, index);
}

static void offer(const Round *round, const Assignment *assignment)
{
    if (round->batch->len < round->count &&
        g_hash_table_add(round->search->tried, assignment_text(assignment, round->search->types))) {
        g_array_append_vals(round->batch, assignment, 1);
    }
}

/* Each type in turn moved by `step` places among the formats. */
static void offer_neighbours(const Round *round, const Assignment *start, int step)
{
    const Search *search = round->search;
    for (guint type = 0; type < search->types->len; type++) {
        for (int i = MAX(-step, 0); i < (int)search->formats->len - MAX(step, 0); i++) {
            if (strcmp(format_at(search, (guint)i)->name, start->formats[type].name) == 0) {
                Assignment moved = *start;
                moved.formats[type] = *format_at(search, (guint)(i + step));
                offer(round, &moved);
            }
        }
    }
}

static void offer_all(const Round *round)
{
    const Search *search = round->search;
    const guint count = MAX(search->formats->len, 1);
    for (guint number = 0; number < (guint)search_size(search); number++) {
        Assignment assignment = assignment_uniform(format_at(search, 0));
        for (guint type = 0, rest = number; type < search->types->len; type++) {
            assignment.formats[type] = *format_at(search, rest % count);
            rest /= count;
        }
        offer(round, &assignment);
    }
}

GArray *search_next(Search *search, const GArray *starts, guint count)
{
    Round round = {search, g_array_new(FALSE, FALSE, sizeof(Assignment)), G_MAXUINT};
    for (guint i = 0; i < search->formats->len; i++) {
        const Assignment uniform = assignment_uniform(format_at(search, i));
        offer(&round, &uniform);
    }
    if (round.batch->len > 0) {
        return round.batch;
    }
    round.count = count;
    for (int step = 1; starts->len > 0 && step < (int)search->formats->len; step++) {
        offer_neighbours(&round, &g_array_index(starts, Assignment, 0), -step);
        offer_neighbours(&round, &g_array_index(starts, Assignment, 0), step);
    }
    for (guint i = 1; i < starts->len; i++) {
        for (int step = 1; step <= 2; step++) {
            offer_neighbours(&round, &g_array_index(starts, Assignment, i), -step);
            offer_neighbours(&round, &g_array_index(starts, Assignment, i), step);
        }
    }
    if (search_size(search) <= EXHAUSTIVE_UP_TO) {
        offer_all(&round);
    }
    return round.batch;
}
