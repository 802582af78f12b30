#include "report/fleet/lineup.h"

#include <math.h>

#include "core/text.h"
#include "report/draw/table.h"
#include "report/fleet/diagnosis.h"

enum {
    BASE_COLUMNS = 3,
    RUN_COLUMNS = 3,
};

static const Lapse *find_lapse(const Comparison *comparison, GQuark id)
{
    for (guint i = 0; i < comparison->lapses->len; i++) {
        if (lapse_row(&g_array_index(comparison->lapses, Lapse, i))->id == id) {
            return &g_array_index(comparison->lapses, Lapse, i);
        }
    }
    return NULL;
}

static void add_line(Table *table, const Mark *base, const GPtrArray *comparisons)
{
    table_begin_line(table, "", false);
    table_text(table, g_quark_to_string(base->id));
    table_figure(table, mark_figure(base, MARK_GOPS));
    table_tenths(table, mark_figure(base, MARK_BITS), "");
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *comparison = comparisons->pdata[i];
        const Mark *run = marks_find(comparison->member->marks, base->id);
        const Lapse *lapse = find_lapse(comparison, base->id);
        const double speed =
            mark_figure(run, MARK_GOPS) /
            mark_figure(marks_find(comparison->baseline->marks, base->id), MARK_GOPS);
        table_tenths(table, isfinite(speed) ? 100 * speed : (double)NAN, "%");
        table_tenths(table, mark_figure(run, MARK_BITS), "");
        table_cell(table, "%s", lapse ? diagnosis_lapse_name(lapse->kind) : "");
    }
}

void lineup_print(FILE *output, const GPtrArray *comparisons)
{
    const GArray *marks = ((const Comparison *)comparisons->pdata[0])->baseline->marks;
    Column columns[BASE_COLUMNS + RUN_COLUMNS * LINEUP_LIMIT + 1] = {
        {"row", CELL_TEXT}, {"base Gop/s", CELL_NUMBER}, {"bits", CELL_NUMBER}};
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < comparisons->len; i++) {
        const Member *member = ((const Comparison *)comparisons->pdata[i])->member;
        g_autofree char *name = g_path_get_basename(member->path);
        Column *own = columns + BASE_COLUMNS + RUN_COLUMNS * i;
        g_ptr_array_add(headings, text_one_line(name));
        own[0] = (Column){headings->pdata[i], CELL_NUMBER};
        own[1] = (Column){"bits", CELL_NUMBER};
        own[2] = (Column){"", CELL_TEXT};
    }
    g_autoptr(Table) table = table_new("Each run's rate over the base's", "", columns);
    for (guint i = 0; i < marks->len; i++) {
        const Mark *base = &g_array_index(marks, Mark, i);
        bool shown = !base->point && base->status == MARK_OK;
        for (guint k = 0; k < comparisons->len; k++) {
            const Lapse *lapse = find_lapse(comparisons->pdata[k], base->id);
            shown = shown ||
                    (lapse && (lapse->kind == LAPSE_SLOWER || lapse->kind == LAPSE_LESS_ACCURATE));
        }
        if (shown) {
            add_line(table, base, comparisons);
        }
    }
    table_print(output, table, true);
}
