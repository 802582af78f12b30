#include "replay/bisection.h"

#include <math.h>

/* Some sites, by their places in the order. */
typedef struct {
    guint first;
    guint end;
} Group;

static bool attempt(Bisection *bisection, const bool *chosen, double *result, GError **error)
{
    Attempt made = {0};
    if (!bisection->try(bisection->data, chosen, &made, error)) {
        return false;
    }
    bisection->budget -= made.cost;
    bisection->attempts++;
    *result = made.error;
    return true;
}

static int compare_effects(const void *left, const void *right)
{
    const double a = fmax(((const Culprit *)left)->alone, -1);
    const double b = fmax(((const Culprit *)right)->alone, -1);
    return (a > b) - (a < b);
}

static int compare_worst_first(const void *left, const void *right)
{
    return compare_effects(right, left);
}

/* Those that are not yet known, until only `reserve` of the budget is left. */
static bool try_each_alone(Bisection *bisection, GArray *list, int reserve, GError **error)
{
    g_autofree bool *chosen = g_new0(bool, bisection->sites + 1);
    for (guint i = 0; i < list->len && bisection->budget > reserve; i++) {
        Culprit *culprit = &g_array_index(list, Culprit, i);
        chosen[culprit->site] = true;
        if (isnan(culprit->alone) && !attempt(bisection, chosen, &culprit->alone, error)) {
            return false;
        }
        chosen[culprit->site] = false;
    }
    return true;
}

static void choose(bool *chosen, const GArray *order, Group group, bool value)
{
    for (guint i = group.first; i < group.end; i++) {
        chosen[g_array_index(order, Culprit, i).site] = value;
    }
}

static bool halve(Bisection *bisection, const GArray *order, int reserve, GError **error)
{
    g_autofree bool *chosen = g_new0(bool, bisection->sites + 1);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_append_vals(stack, &(Group){0, order->len}, order->len > 0);
    while (stack->len > 0) {
        const Group group = g_array_index(stack, Group, stack->len - 1);
        const guint middle = (group.first + group.end) / 2;
        double result = 0;
        g_array_set_size(stack, stack->len - 1);
        if (bisection->budget <= reserve) {
            bisection->undecided += group.end - group.first;
            continue;
        }
        choose(chosen, order, group, true);
        if (!attempt(bisection, chosen, &result, error)) {
            return false;
        }
        if (result <= bisection->threshold) {
            bisection->remaining = result;
            continue;
        }
        choose(chosen, order, group, false);
        if (middle == group.first) {
            g_array_append_val(bisection->culprits, g_array_index(order, Culprit, middle));
        } else {
            g_array_append_vals(stack, (Group[]){{middle, group.end}, {group.first, middle}}, 2);
        }
    }
    return true;
}

bool bisection_run(Bisection *bisection, GError **error)
{
    const int budget = bisection->budget;
    g_autofree bool *none = g_new0(bool, bisection->sites + 1);
    bisection->culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    if (!attempt(bisection, none, &bisection->floor, error)) {
        return false;
    }
    bisection->remaining = bisection->floor;
    if (!(bisection->floor <= bisection->threshold)) {
        return true;
    }
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Culprit));
    for (guint site = 0; site < bisection->sites; site++) {
        g_array_append_vals(order, &(Culprit){site, (double)NAN}, 1);
    }
    /* Unsorted, early sites would use up the allowed error, and later ones get the blame. */
    const bool ranked = bisection->sites <= (guint)budget / 3;
    if (ranked && !try_each_alone(bisection, order, budget / 2, error)) {
        return false;
    }
    g_array_sort(order, compare_effects);
    if (!halve(bisection, order, ranked ? 0 : budget / 4, error) ||
        !try_each_alone(bisection, bisection->culprits, 0, error)) {
        return false;
    }
    g_array_sort(bisection->culprits, compare_worst_first);
    return true;
}

void bisection_clear(Bisection *bisection)
{
    g_clear_pointer(&bisection->culprits, g_array_unref);
}
