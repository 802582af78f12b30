#include "tune/program/search/growth.h"

#include "core/statistics.h"
#include "tune/program/search/contenders.h"

enum {
    PIECES = 4 /* of a set that misses */
};

typedef struct {
    GPtrArray *changes;
    const Contender *contender; /* the start with those */
} Step;

typedef struct {
    PatchSearch *search;
    const Contender *start;
    GArray *passed; /* Steps */
} Growth;

static void clear_step(void *step)
{
    g_ptr_array_unref(((Step *)step)->changes);
}

static GArray *new_steps(void)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_set_clear_func(steps, clear_step);
    return steps;
}

static Contender *add_to_start(const Growth *growth, const GPtrArray *changes, const char *title)
{
    const Project *project = growth->start->project;
    g_autofree bool *chosen = g_memdup2(growth->start->chosen, project->changes->len + 1);
    FOR_EACH (const Change, change, changes) {
        chosen[change->index] = true;
    }
    return contenders_add(growth->search, project, chosen, title);
}

static GArray *plan_steps(const Growth *growth, GPtrArray *sets)
{
    GArray *steps = new_steps();
    FOR_EACH (GPtrArray, set, sets) {
        const Change *first = set->pdata[0];
        g_autofree char *title =
            set->len == 1 ? g_strdup_printf("with %s", first->name)
                          : g_strdup_printf("with %s, and %u more", first->name, set->len - 1);
        const Step step = {g_ptr_array_ref(set), add_to_start(growth, set, title)};
        g_array_append_val(steps, step);
    }
    g_ptr_array_set_size(sets, 0);
    return steps;
}

static void split(const GPtrArray *changes, GPtrArray *sets)
{
    const guint pieces = MIN(changes->len, PIECES);
    for (guint piece = 0; piece < pieces; piece++) {
        GPtrArray *set = g_ptr_array_new();
        for (guint i = piece * changes->len / pieces; i < (piece + 1) * changes->len / pieces;
             i++) {
            g_ptr_array_add(set, changes->pdata[i]);
        }
        g_ptr_array_add(sets, set);
    }
}

static void sort_out(const Growth *growth, const GArray *steps, GPtrArray *sets)
{
    FOR_EACH (const Step, step, steps) {
        const Contender *contender = step->contender;
        if (contender_is_met(contender)) {
            const Step passed = {g_ptr_array_ref(step->changes), contender};
            g_array_append_val(growth->passed, passed);
        } else if (step->changes->len > 1) {
            split(step->changes, sets);
        } else if (contender->trial.verdict == VERDICT_NOT_MET) {
            const Need need = {step->changes->pdata[0], contender};
            g_array_append_val(growth->search->needs, need);
        }
    }
}

typedef enum {
    JOIN_ALL, /* changes that convert to and fro alone may cease to together */
    JOIN_NO_SLOWER,
    JOIN_FASTER,
} Joining;

/* Of the first `count` steps that passed. */
static const Contender *join(const Growth *growth, Joining joining, guint count)
{
    static const char *const kinds[] = {"that pass", "that are no slower", "that are faster"};
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        const Step *step = &g_array_index(growth->passed, Step, i);
        const double with = step->contender->speedup;
        const double without = growth->start->speedup;
        if (joining == JOIN_ALL || (joining == JOIN_FASTER ? verdict_is_faster(with, without)
                                                           : !verdict_is_faster(without, with))) {
            g_ptr_array_extend(changes, step->changes, NULL, NULL);
        }
    }
    g_autofree char *title = g_strdup_printf("with %u changes %s", changes->len, kinds[joining]);
    Contender *contender = add_to_start(growth, changes, title);
    contender->is_for_speed = true;
    return contender;
}

static int compare_errors(const void *a, const void *b)
{
    return order_of(((const Step *)a)->contender->trial.error,
                    ((const Step *)b)->contender->trial.error);
}

/* Errors add up. While the whole misses, it leaves out ever more of the steps with the largest. */
static bool join_passed(const Growth *growth, GError **error)
{
    g_array_sort(growth->passed, compare_errors);
    const guint count = growth->passed->len;
    for (guint left_out = 0; left_out + 1 < count; left_out = 2 * left_out + 1) {
        const Contender *whole = join(growth, JOIN_ALL, count - left_out);
        join(growth, JOIN_NO_SLOWER, count - left_out);
        join(growth, JOIN_FASTER, count - left_out);
        if (!contenders_try(growth->search, error)) {
            return false;
        }
        if (whole->fate != FATE_UNBUILDABLE && whole->trial.verdict != VERDICT_NOT_MET) {
            break;
        }
    }
    return true;
}

bool growth_run(PatchSearch *search, const Contender *start, GPtrArray *sets, GError **error)
{
    g_autoptr(GArray) passed = new_steps();
    const Growth growth = {search, start, passed};
    while (sets->len > 0 && !search->is_spent) {
        g_autoptr(GArray) steps = plan_steps(&growth, sets);
        if (!contenders_try(search, error)) {
            return false;
        }
        sort_out(&growth, steps, sets);
        if (!search->is_spent && !join_passed(&growth, error)) {
            return false;
        }
    }
    g_ptr_array_set_size(sets, 0);
    return true;
}
