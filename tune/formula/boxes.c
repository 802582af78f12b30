/*
 * A box is bisected along one input. To choose it, each input in turn is fixed at a random value
 * and the box is bounded again: the input whose fixing leaves the smallest bound is the one to
 * divide. Boxes in doubt wait in three priority queues at once, one for each Order.
 */
#include "tune/formula/boxes.h"

static size_t size_of_box(const Model *model)
{
    return sizeof(Box) + model->inputs * sizeof(Range);
}

Box *box_new(const Model *model)
{
    Box *box = g_malloc0(size_of_box(model));
    for (guint i = 0; i < model->inputs; i++) {
        box->ranges[i] = model->axes[i].range;
    }
    return box;
}

Size box_excess(const Bound *bound, const Tolerance *tolerance)
{
    const Size relative = (Size)tolerance->relative;
    if (bound->is_empty || bound->relative <= relative) {
        return 0;
    }
    return fmaxl(fminl(bound->absolute - relative * fminl(bound->least, LDBL_MAX),
                       isinf(bound->relative)
                           ? HUGE_VALL
                           : size_times(bound->relative - relative, bound->greatest)),
                 0);
}

Size box_share(const Bound *bound, const Tolerance *tolerance)
{
    if (bound->is_empty) {
        return 0;
    }
    const Size relative = (Size)tolerance->relative;
    const Size absolute = (Size)tolerance->absolute;
    return fminl(
        size_over(bound->absolute, absolute + relative * bound->least),
        size_over(bound->relative, relative + absolute / fmaxl(bound->greatest, LDBL_MIN)));
}

bool box_is_point(const Model *model, const Box *box)
{
    bool point = true;
    for (guint i = 0; i < model->inputs; i++) {
        point = point && box->ranges[i].low == box->ranges[i].high;
    }
    return point;
}

bool box_is_one_input(const Model *model, const Box *box)
{
    bool one = true;
    for (guint i = 0; one && i < model->inputs; i++) {
        one = axis_is_one_number(&model->axes[i], box->ranges[i]);
    }
    return one;
}

/* What would be left of a box's doubt if one of its ranges were a single value. */
typedef struct {
    Size share;
    Size width;
    guint cuts;
} Estimate;

static Estimate look_ahead(Bounder *bounder, const Box *box, guint input,
                           const Tolerance *tolerance, Random *random)
{
    const Model *model = bounder->walk.model;
    Range ranges[LIMIT_VARIABLES];
    memcpy(ranges, box->ranges, model->inputs * sizeof *ranges);
    const double x = axis_draw_evenly(&model->axes[input], ranges[input], random);
    ranges[input] = (Range){x, x};
    const Bound bound = bound_box(bounder, ranges, random);
    return (Estimate){box_share(&bound, tolerance), bound.width, box->cuts[input]};
}

static bool is_better(Estimate a, Estimate b)
{
    return a.share != b.share   ? a.share < b.share
           : a.width != b.width ? a.width < b.width
                                : a.cuts < b.cuts;
}

/* A range that is one number to the device is divided only when all are. */
static guint choose_input(Bounder *bounder, const Box *box, const Tolerance *tolerance,
                          Random *random)
{
    const Model *model = bounder->walk.model;
    const bool all_one = box_is_one_input(model, box);
    guint open[LIMIT_VARIABLES] = {0};
    guint count = 0;
    for (guint i = 0; i < model->inputs; i++) {
        if (all_one ? box->ranges[i].low < box->ranges[i].high
                    : !axis_is_one_number(&model->axes[i], box->ranges[i])) {
            open[count++] = i;
        }
    }
    guint chosen = open[0];
    Estimate best = {HUGE_VALL, HUGE_VALL, G_MAXUINT};
    for (guint k = 0; count > 1 && k < count; k++) {
        const Estimate estimate = look_ahead(bounder, box, open[k], tolerance, random);
        if (is_better(estimate, best)) {
            best = estimate;
            chosen = open[k];
        }
    }
    return chosen;
}

void box_split(Bounder *bounder, const Box *box, const Tolerance *tolerance, Random *random,
               Box *halves[2])
{
    const Model *model = bounder->walk.model;
    const guint input = choose_input(bounder, box, tolerance, random);
    Range parts[2];
    axis_split(&model->axes[input], box->ranges[input], parts);
    for (int i = 0; i < 2; i++) {
        halves[i] = g_memdup2(box, size_of_box(model));
        halves[i]->ranges[input] = parts[i];
        halves[i]->cuts[input]++;
        halves[i]->depth++;
        halves[i]->bound = bound_box(bounder, halves[i]->ranges, random);
    }
}

void box_queue_init(BoxQueue *queue)
{
    for (Order order = 0; order < ORDER_COUNT; order++) {
        queue->orders[order] = g_sequence_new(NULL);
    }
}

void box_queue_clear(BoxQueue *queue)
{
    for (Box *box = box_queue_pop(queue, 0); box; box = box_queue_pop(queue, 0)) {
        g_free(box);
    }
    for (Order order = 0; order < ORDER_COUNT; order++) {
        g_sequence_free(queue->orders[order]);
    }
}

static int compare_boxes(const void *left, const void *right, void *data)
{
    const Box *a = left;
    const Box *b = right;
    const Order order = (Order)GPOINTER_TO_UINT(data);
    const Size first = order == ORDER_SEEN ? a->seen : a->share;
    const Size second = order == ORDER_SEEN ? b->seen : b->share;
    if (first != second) {
        return first > second ? -1 : 1;
    }
    if (a->depth != b->depth) {
        return (a->depth > b->depth) == (order == ORDER_DEEPEST) ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void box_queue_push(BoxQueue *queue, Box *box)
{
    for (Order order = 0; order < ORDER_COUNT; order++) {
        box->places[order] = g_sequence_insert_sorted(queue->orders[order], box, compare_boxes,
                                                      GUINT_TO_POINTER(order));
    }
}

Box *box_queue_pop(BoxQueue *queue, Order order)
{
    if (g_sequence_is_empty(queue->orders[order])) {
        return NULL;
    }
    Box *box = g_sequence_get(g_sequence_get_begin_iter(queue->orders[order]));
    for (Order each = 0; each < ORDER_COUNT; each++) {
        g_sequence_remove(box->places[each]);
    }
    return box;
}
