#include "composite/formula/sample.h"

#include <float.h>
#include <math.h>

#include "composite/formula/region.h"
#include "core/interrupt.h"
#include "core/parallel.h"
#include "core/text.h"

enum {
    OPERANDS_FOR_A_POINT = 8, /* an effort's operands, to one point here */
    TRIES_FOR_A_POINT = 64,
    FIRST_BATCH = 32,
    SHARES = 16, /* of a batch, among the cores */
    TRIP_LIMIT = 2000,
    LOOP_REACH = 100,
};

/* In the prover's units: for one point, and on average for each that is wanted. */
#define POINT_WORK_LIMIT 3e5
#define MEAN_WORK_LIMIT 2500.0

typedef struct {
    double point[LIMIT_VARIABLES];
    bool allowed; /* by the precondition */
    Answer answer;
    mpfi_t truth; /* if that was found */
    char *reason; /* if it was not, for the first of a share */
    double work;
} Attempt;

typedef struct {
    const Query *query;
    uint64_t seed;
    long bits;
    guint first;
    guint count;
    Attempt *attempts;
} Batch;

void sample_init_prover(Prover *prover, const Query *query)
{
    prover_init(prover, query->formula);
    if (query_is_sampled(query)) {
        prover->trip_limit = TRIP_LIMIT;
        prover->work_limit = POINT_WORK_LIMIT;
    }
}

/* The first two are the lowest and the highest corner, where those are finite. */
static void draw_point(const Query *query, uint64_t seed, guint index, double *point)
{
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        const FormulaSlot *slot =
            formula_slot(query->formula, formula_input_slot(query->formula, i));
        const Range range = query->variables[i].range;
        const double end = index == 0 ? range.low : range.high;
        Random random = random_stream(seed, (uint64_t)g_str_hash(slot->name) << 32 | index);
        point[i] = query->variables[i].value ? 0
                   : index < 2 && isfinite(end) && !slot->is_whole
                       ? end
                       : region_draw(range, slot->is_whole, &random);
    }
}

static void try_point(Prover *prover, const Given *inputs, long bits, Attempt *attempt)
{
    const Node *precondition = prover->formula->precondition;
    const double before = prover->work;
    const Quantity *allowed = precondition ? prover_ask(prover, precondition, inputs, 0) : NULL;
    attempt->allowed = !precondition || (allowed && !mpfi_is_zero(allowed->interval));
    const Quantity *truth =
        attempt->allowed ? prover_ask(prover, prover->formula->body, inputs, bits) : NULL;
    attempt->answer = prover->answer;
    attempt->work = prover->work - before;
    if (truth) {
        mpfi_init2(attempt->truth, bits);
        mpfi_set(attempt->truth, truth->interval);
    }
}

static void try_share(void *data, guint share)
{
    const Batch *batch = data;
    g_auto(Prover) prover;
    g_auto(Place) place;
    sample_init_prover(&prover, batch->query);
    place_init(&place, batch->query, DBL_MANT_DIG);
    bool explained = false;
    for (guint i = share; i < batch->count; i += SHARES) {
        Attempt *attempt = &batch->attempts[i];
        draw_point(batch->query, batch->seed, batch->first + i, attempt->point);
        place_set(&place, batch->query, attempt->point);
        try_point(&prover, place.given, batch->bits, attempt);
        if (attempt->allowed && attempt->answer != ANSWER_FOUND && !explained) {
            attempt->reason = prover_explain(&prover);
            explained = true;
        }
    }
    prover_free_caches();
}

typedef struct {
    guint wanted;
    guint tried;
    double work;
    char *reasons[ANSWER_COUNT];
} Harvest;

static void gather(Query *query, const Batch *batch, Harvest *harvest)
{
    for (guint i = 0; i < batch->count; i++) {
        Attempt *attempt = &batch->attempts[i];
        const bool found = attempt->allowed && attempt->answer == ANSWER_FOUND;
        const bool needed = query->truths->len < harvest->wanted;
        harvest->work += attempt->work;
        query->left_out[attempt->answer] += needed && attempt->allowed && !found;
        if (found && needed) {
            g_array_append_vals(query->points, attempt->point, query->formula->inputs->len);
            g_array_append_vals(query->truths, attempt->truth, 1);
        } else if (found) {
            mpfi_clear(attempt->truth);
        }
        if (!harvest->reasons[attempt->answer]) {
            harvest->reasons[attempt->answer] = g_steal_pointer(&attempt->reason);
        }
        g_free(attempt->reason);
    }
    harvest->tried += batch->count;
}

static char *explain_emptiness(const Query *query, const Harvest *harvest)
{
    Answer commonest = ANSWER_FOUND;
    for (Answer answer = 0; answer < ANSWER_COUNT; answer++) {
        const bool more = query->left_out[answer] > query->left_out[commonest];
        commonest = more && harvest->reasons[answer] ? answer : commonest;
    }
    const char *reason = harvest->reasons[commonest];
    if (!query_is_sampled(query)) {
        return g_strdup_printf("at that point %s", reason ? reason : ":pre does not hold");
    }
    return g_strdup_printf("none of %s points %s%s", text_count(harvest->tried).text,
                           reason ? "has a value: " : "satisfies :pre", reason ? reason : "");
}

static char *find_empty_range(const Query *query)
{
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        const FormulaSlot *slot =
            formula_slot(query->formula, formula_input_slot(query->formula, i));
        const Range range = query->variables[i].range;
        if (!query->variables[i].value &&
            (slot->is_whole ? ceil(range.low) > floor(range.high) : range.low > range.high)) {
            return g_strdup_printf("no %s is in the range that %s is left with",
                                   slot->is_whole ? "whole number" : "double", slot->name);
        }
    }
    return NULL;
}

/*
 * Nearly every double is below 1 or astronomic, and neither is any good as a count of trips. So if
 * a few points show that loops run away, the open ends of the ranges are closed.
 */
static void close_ranges(Query *query, uint64_t seed)
{
    Attempt attempts[SHARES] = {0};
    Batch batch = {query, seed, DBL_MANT_DIG, 0, G_N_ELEMENTS(attempts), attempts};
    bool open = false;
    bool endless = false;
    for (guint i = 0; i < query->formula->inputs->len; i++) {
        const Range range = query->variables[i].range;
        open = open || (!query->variables[i].value && !isfinite(range.high - range.low));
    }
    if (!open || !node_holds(query->formula->body, NODE_WHILE)) {
        return;
    }
    parallel_for(batch.count, try_share, &batch);
    for (guint i = 0; i < batch.count; i++) {
        endless = endless || attempts[i].answer == ANSWER_ENDLESS;
        g_free(attempts[i].reason);
        if (attempts[i].allowed && attempts[i].answer == ANSWER_FOUND) {
            mpfi_clear(attempts[i].truth);
        }
    }
    for (guint i = 0; endless && i < query->formula->inputs->len; i++) {
        Range *range = &query->variables[i].range;
        *range = (Range){isinf(range->low) ? fmin(range->high, 0) - LOOP_REACH : range->low,
                         isinf(range->high) ? fmax(range->low, 0) + LOOP_REACH : range->high};
    }
}

void sample_query(Query *query, const Settings *settings, long bits)
{
    query->refusal = query->refusal ? query->refusal : find_empty_range(query);
    if (query->refusal) {
        return;
    }
    close_ranges(query, settings->seed);
    const bool sampled = query_is_sampled(query);
    Harvest harvest = {.wanted =
                           sampled ? (guint)settings->effort->operands / OPERANDS_FOR_A_POINT : 1};
    const guint tries = sampled ? harvest.wanted * TRIES_FOR_A_POINT : 1;
    const double budget = harvest.wanted * MEAN_WORK_LIMIT;
    while (query->truths->len < harvest.wanted && harvest.tried < tries && harvest.work < budget &&
           !interrupt_signal()) {
        /* As many again as have been tried, if that many are needed and can be afforded. */
        const double growth =
            fmin((harvest.wanted + 1.0) / (query->truths->len + 1), budget / (harvest.work + 1));
        const double more = harvest.tried * fmin(growth - 1, 1) + FIRST_BATCH;
        const guint count = MIN(MIN((guint)more, harvest.wanted), tries - harvest.tried);
        g_autofree Attempt *attempts = g_new0(Attempt, count);
        Batch batch = {query, settings->seed, bits, harvest.tried, count, attempts};
        parallel_for(MIN(count, SHARES), try_share, &batch);
        gather(query, &batch, &harvest);
    }
    /* What the formats give at a point is worth seeing, even with nothing to hold it against. */
    if (!sampled && query->left_out[ANSWER_UNDETERMINED] + query->left_out[ANSWER_BEYOND] > 0) {
        query->doubt = explain_emptiness(query, &harvest);
    } else if (query->truths->len == 0) {
        query->refusal = explain_emptiness(query, &harvest);
    }
    for (Answer answer = 0; answer < ANSWER_COUNT; answer++) {
        g_free(harvest.reasons[answer]);
    }
}
