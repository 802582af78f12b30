/*
 * Branch and bound. A box of inputs is cleared if the bound on its error is within the tolerance.
 * Otherwise one of its points is run on the device, and it is divided. A zero, a pole, an overflow
 * or a branch that may flip leaves its box with no good bound, so the division closes in on each
 * of those, and the points tried there show what really happens. A box that has shrunk to one input
 * of the device is settled by that input's result, so a format with few numbers in the range ends
 * up tried at all those that are in doubt.
 *
 * The hunt ends when no box is left, which proves the tolerance, or when its budget is spent. Once
 * a point has missed, the goal becomes an absolute tolerance that would admit it; with nothing
 * to prove, it is twice the worst error so far. Budgets count operations, so a hunt repeats
 * exactly.
 */
#include "tune/formula/hunt.h"

#include "core/interrupt.h"
#include "core/parallel.h"
#include "tune/formula/sweep.h"

enum {
    SHARES = 16, /* of a round, among the cores */
    BOXES_FROM_AN_ORDER = 32,
    CORNER_LIMIT = 256,
    SCATTERED_POINTS = 256,
    NEARBY_POINTS = 32,
    NEARBY_ROUNDS = 8,
};

/* In the prover's units, at the standard effort. */
#define PROOF_BUDGET 3e7
#define REMEDY_BUDGET 3e6 /* for the absolute tolerance that would admit a miss */
#define SEARCH_BUDGET 1e6 /* for the worst point, with nothing to prove */
#define ROUND_COST 1e4
#define SWEPT_NUMBER_COST 0.25

/* A goal that follows the errors stays this far above them, where a bound can reach it. */
#define GOAL_MARGIN 2

/* One thread's piece of a round: a box to divide, or else a point to solve. */
typedef struct {
    Box *parent;
    Box *halves[2];
    Point points[2];
} Job;

typedef struct {
    Runner *runner;
    const Settings *settings;
    Evidence *evidence;
    Model model;
    Bounder bounders[SHARES];
    BoxQueue queue;
    GPtrArray *stuck; /* single points in doubt, whose truth could not be found */
    Tolerance goal;
    GArray *jobs;
    Random random;
    bool is_proved;     /* and what is left to do is to find the worst point */
    double work_before; /* this search began */
    double swept;       /* numbers */
    guint rounds;
    guint boxes;
} Hunt;

static guint count_inputs(const Hunt *hunt)
{
    return hunt->model.query->formula->inputs->len;
}

static bool has_missed(const Hunt *hunt)
{
    const Deviation *deviation = &hunt->evidence->deviation;
    return tolerance_is_given(&deviation->tolerance) && deviation->misses > 0;
}

static void update_goal(Hunt *hunt)
{
    const Deviation *deviation = &hunt->evidence->deviation;
    hunt->goal = deviation->tolerance;
    if (has_missed(hunt)) {
        hunt->goal.absolute = (double)fminl(
            fmaxl(GOAL_MARGIN * deviation->largest_excess, (Size)TOLERANCE_LEAST), (Size)DBL_MAX);
    } else if (hunt->is_proved) {
        const double share = (double)fminl(GOAL_MARGIN * hunt->evidence->nearest.size, 1);
        hunt->goal = (Tolerance){share * hunt->goal.relative, share * hunt->goal.absolute, false};
    } else if (!tolerance_is_given(&hunt->goal)) {
        hunt->goal.relative = (double)fminl(GOAL_MARGIN * deviation->largest_error, (Size)DBL_MAX);
    }
}

static double work_done(const Hunt *hunt)
{
    double work = hunt->rounds * ROUND_COST + hunt->swept * SWEPT_NUMBER_COST;
    for (guint i = 0; i < SHARES; i++) {
        work += bounder_work(&hunt->bounders[i]);
    }
    return work;
}

static bool is_proving(const Hunt *hunt)
{
    return tolerance_is_given(&hunt->evidence->deviation.tolerance) && !has_missed(hunt) &&
           !hunt->is_proved;
}

/* Nothing is worse than a result that is not finite. */
static bool should_go_on(const Hunt *hunt)
{
    const double effort =
        sqrt((double)hunt->settings->effort->operands / (double)effort_standard.operands);
    const double budget = is_proving(hunt)   ? PROOF_BUDGET
                          : has_missed(hunt) ? REMEDY_BUDGET
                                             : SEARCH_BUDGET;
    return hunt->evidence->worst.is_finite && work_done(hunt) - hunt->work_before < effort * budget;
}

/* A corner is where rounding an input does most, and the inside is where a zero may be. */
static void draw_in_box(const Hunt *hunt, const Box *box, Random *random, double *x)
{
    const bool corner = random_coin(random);
    for (guint i = 0; i < count_inputs(hunt); i++) {
        const Range range = box->ranges[i];
        x[i] = !corner               ? axis_draw_pattern(&hunt->model.axes[i], range, random)
               : random_coin(random) ? range.low
                                     : range.high;
    }
}

static void do_job(const Hunt *hunt, Bounder *bounder, Job *job, Random *random)
{
    if (!job->parent) {
        evaluator_solve(&bounder->evaluator, &job->points[0]);
        return;
    }
    box_split(bounder, job->parent, &hunt->goal, random, job->halves);
    for (int i = 0; i < 2; i++) {
        if (box_share(&job->halves[i]->bound, &hunt->goal) > 1) {
            draw_in_box(hunt, job->halves[i], random, job->points[i].x);
            evaluator_solve(&bounder->evaluator, &job->points[i]);
        }
    }
}

static void do_share(void *data, guint share)
{
    Hunt *hunt = data;
    for (guint i = share; i < hunt->jobs->len; i += SHARES) {
        Random random = random_stream(hunt->settings->seed, (uint64_t)hunt->rounds << 32 | i);
        do_job(hunt, &hunt->bounders[share], &g_array_index(hunt->jobs, Job, i), &random);
    }
    prover_free_caches();
}

static void keep_if_in_doubt(Hunt *hunt, Box *box)
{
    box->serial = hunt->boxes++;
    box->share = box_share(&box->bound, &hunt->goal);
    if (box->share <= 1) {
        g_free(box);
    } else if (box_is_point(&hunt->model, box)) {
        g_ptr_array_add(hunt->stuck, box);
    } else {
        box_queue_push(&hunt->queue, box);
    }
}

/* `reading` is NULL if its point was not run. */
static void settle_box(Hunt *hunt, Box *box, const Point *point, const Reading *reading)
{
    box->seen = reading ? reading->share : 0;
    if (reading && box_is_one_input(&hunt->model, box) &&
        hunt->evidence->format->bits < LDBL_MANT_DIG) {
        bound_take_result(&box->bound, reading->result);
    }
    if (box_is_point(&hunt->model, box) &&
        (reading ? reading->is_known : point_is_outside(point))) {
        box->bound.is_empty = true;
    }
    keep_if_in_doubt(hunt, box);
}

static GArray *points_to_run(const Hunt *hunt)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint k = 0; k < 2 * hunt->jobs->len; k++) {
        const Point *point = &g_array_index(hunt->jobs, Job, k / 2).points[k % 2];
        g_array_append_vals(points, point, point_has_truth(point));
    }
    return points;
}

static void take_results(Hunt *hunt, const Results *results)
{
    for (guint k = 0, index = 0; k < 2 * hunt->jobs->len; k++) {
        Job *job = &g_array_index(hunt->jobs, Job, k / 2);
        const Point *point = &job->points[k % 2];
        const bool ran = point_has_truth(point);
        const Reading reading =
            ran ? evidence_add(hunt->evidence, point, results, index++) : (Reading){0};
        if (job->halves[k % 2]) {
            settle_box(hunt, g_steal_pointer(&job->halves[k % 2]), point, ran ? &reading : NULL);
        }
    }
    update_goal(hunt);
}

/* Runs all the numbers of each new box that is in doubt and has few, which tightens its bound. */
static bool sweep_boxes(Hunt *hunt, GError **error)
{
    g_autoptr(GPtrArray) boxes = g_ptr_array_new();
    guint count = 0;
    for (guint k = 0; is_proving(hunt) && k < 2 * hunt->jobs->len; k++) {
        Box *box = g_array_index(hunt->jobs, Job, k / 2).halves[k % 2];
        if (box && box_share(&box->bound, &hunt->goal) > 1 && sweep_count(&hunt->model, box) > 0) {
            g_ptr_array_add(boxes, box);
            count += sweep_count(&hunt->model, box);
        }
    }
    if (count == 0) {
        return true;
    }
    g_autoptr(GByteArray) inputs = sweep_encode(&hunt->model, boxes, count);
    g_auto(Results) results = {0};
    const bool ran = runner_run_encoded(hunt->runner, inputs->data, (int)count, &results, error);
    for (guint k = 0, first = 0; ran && k < boxes->len; k++) {
        sweep_judge(&hunt->model, boxes->pdata[k], &results, first);
        first += sweep_count(&hunt->model, boxes->pdata[k]);
    }
    hunt->swept += count;
    return ran;
}

static void clear_job(void *pointer)
{
    Job *job = pointer;
    g_free(job->parent);
    for (int i = 0; i < 2; i++) {
        g_free(job->halves[i]);
        point_clear(&job->points[i]);
    }
}

/* Does the jobs, and runs their points on the device. */
static bool finish_round(Hunt *hunt, GError **error)
{
    parallel_for(MIN(hunt->jobs->len, SHARES), do_share, hunt);
    g_autoptr(GArray) points = points_to_run(hunt);
    g_auto(Results) results = {0};
    const bool ran = interrupt_check(error) && sweep_boxes(hunt, error) &&
                     (points->len == 0 || runner_run(hunt->runner, points, &results, error));
    if (ran) {
        take_results(hunt, &results);
    }
    g_array_set_size(hunt->jobs, 0);
    hunt->rounds++;
    return ran;
}

static Job *add_job(Hunt *hunt)
{
    g_array_set_size(hunt->jobs, hunt->jobs->len + 1);
    return &g_array_index(hunt->jobs, Job, hunt->jobs->len - 1);
}

/* All of them, or with many inputs the lowest, the highest and a random choice. */
static void add_corners(Hunt *hunt)
{
    guint corners = 1;
    for (guint i = 0; i < count_inputs(hunt); i++) {
        const Range range = hunt->model.axes[i].range;
        corners = MIN(corners << (range.low < range.high), 2 * CORNER_LIMIT);
    }
    for (guint k = 0; k < MIN(corners, CORNER_LIMIT); k++) {
        uint64_t choice = corners <= CORNER_LIMIT ? k
                          : k < 2                 ? 0 - (uint64_t)k
                                                  : random_next(&hunt->random);
        double *x = add_job(hunt)->points[0].x;
        for (guint i = 0; i < count_inputs(hunt); i++) {
            const Range range = hunt->model.axes[i].range;
            x[i] = choice & 1 ? range.high : range.low;
            choice >>= range.low < range.high;
        }
    }
}

/* By bit pattern, so that each binade gets its share; some inputs of each are spread evenly. */
static void add_scattered_points(Hunt *hunt)
{
    for (guint k = 0; k < SCATTERED_POINTS; k++) {
        double *x = add_job(hunt)->points[0].x;
        for (guint i = 0; i < count_inputs(hunt); i++) {
            const Axis *axis = &hunt->model.axes[i];
            x[i] = count_inputs(hunt) > 1 && random_coin(&hunt->random)
                       ? axis_draw_evenly(axis, axis->range, &hunt->random)
                       : axis_draw_pattern(axis, axis->range, &hunt->random);
        }
    }
}

static void add_nearby_points(Hunt *hunt)
{
    for (guint k = 0; k < NEARBY_POINTS; k++) {
        const double *centre = (k % 2 ? &hunt->evidence->worst : &hunt->evidence->nearest)->x;
        double *x = add_job(hunt)->points[0].x;
        for (guint i = 0; i < count_inputs(hunt); i++) {
            x[i] = axis_draw_near(&hunt->model.axes[i], centre[i], &hunt->random);
        }
    }
}

static void add_boxes(Hunt *hunt)
{
    for (guint k = 0; k < ORDER_COUNT * BOXES_FROM_AN_ORDER;) {
        Box *box = box_queue_pop(&hunt->queue, k % ORDER_COUNT);
        if (!box) {
            return;
        }
        if (box_share(&box->bound, &hunt->goal) <= 1) {
            g_free(box);
        } else {
            add_job(hunt)->parent = box;
            k++;
        }
    }
}

static bool try_corners_and_binades(Hunt *hunt, GError **error)
{
    add_corners(hunt);
    if (!finish_round(hunt, error)) {
        return false;
    }
    if (should_go_on(hunt)) {
        add_scattered_points(hunt);
    }
    return finish_round(hunt, error);
}

static bool divide_ranges(Hunt *hunt, GError **error)
{
    Box *whole = box_new(&hunt->model);
    whole->bound = bound_box(&hunt->bounders[0], whole->ranges, &hunt->random);
    whole->bound.is_empty |= box_is_point(&hunt->model, whole) && hunt->evidence->unknown == 0;
    hunt->work_before = work_done(hunt);
    update_goal(hunt);
    keep_if_in_doubt(hunt, whole);
    bool ran = true;
    while (ran && should_go_on(hunt) && !g_sequence_is_empty(hunt->queue.orders[0])) {
        add_boxes(hunt);
        ran = finish_round(hunt, error);
    }
    return ran;
}

static bool refine_worst(Hunt *hunt, GError **error)
{
    bool ran = true;
    hunt->work_before = work_done(hunt);
    for (int i = 0; ran && should_go_on(hunt) && i < NEARBY_ROUNDS; i++) {
        add_nearby_points(hunt);
        ran = finish_round(hunt, error);
    }
    return ran;
}

static void add_to_proof(const Hunt *hunt, const Box *box, Proof *proof)
{
    if (box_share(&box->bound, &hunt->goal) <= 1) {
        return;
    }
    if (proof->open++ == 0) {
        memcpy(proof->doubt, box->ranges, count_inputs(hunt) * sizeof(Range));
    }
    const Size absolute = (Size)hunt->goal.absolute;
    proof->absolute = fmaxl(proof->absolute, box_excess(&box->bound, &hunt->goal));
    proof->relative =
        fmaxl(proof->relative, fminl(box->bound.relative,
                                     size_over(box->bound.absolute - absolute, box->bound.least)));
}

static void conclude(Hunt *hunt, Proof *proof)
{
    *proof = (Proof){hunt->boxes, .absolute = (Size)hunt->goal.absolute,
                     .relative = (Size)hunt->goal.relative};
    for (Box *box = box_queue_pop(&hunt->queue, 0); box; box = box_queue_pop(&hunt->queue, 0)) {
        add_to_proof(hunt, box, proof);
        g_free(box);
    }
    proof->is_spent = proof->open > 0;
    for (guint i = 0; i < hunt->stuck->len; i++) {
        add_to_proof(hunt, hunt->stuck->pdata[i], proof);
    }
}

/* A loose tolerance is proved with few points, which say little of how large the error gets. */
static bool search(Hunt *hunt, Proof *proof, GError **error)
{
    if (!try_corners_and_binades(hunt, error) || !divide_ranges(hunt, error)) {
        return false;
    }
    conclude(hunt, proof);
    hunt->is_proved = is_proving(hunt) && proof->open == 0;
    return (!hunt->is_proved || divide_ranges(hunt, error)) && refine_worst(hunt, error);
}

bool hunt_query(Runner *runner, const Settings *settings, Evidence *evidence, Proof *proof,
                GError **error)
{
    g_autofree Hunt *state = g_new0(Hunt, 1);
    state->runner = runner;
    state->settings = settings;
    state->evidence = evidence;
    state->stuck = g_ptr_array_new_with_free_func(g_free);
    state->jobs = g_array_new(FALSE, TRUE, sizeof(Job));
    state->random = random_stream(settings->seed, UINT64_MAX);
    g_array_set_clear_func(state->jobs, clear_job);
    model_init(&state->model, evidence->query,
               arithmetic_of(runner->format, settings->modes, &runner->device->info));
    box_queue_init(&state->queue);
    for (guint i = 0; i < SHARES; i++) {
        bounder_init(&state->bounders[i], &state->model);
    }
    const bool ran = search(state, proof, error);
    for (guint i = 0; i < SHARES; i++) {
        bounder_clear(&state->bounders[i]);
    }
    box_queue_clear(&state->queue);
    model_clear(&state->model);
    g_array_unref(state->jobs);
    g_ptr_array_unref(state->stuck);
    return ran;
}
