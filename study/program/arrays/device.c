#include "study/program/arrays/device.h"

#include <inttypes.h>
#include <string.h>

#include "study/program/arrays/infer.h"
#include "study/program/arrays/pairing.h"

/* The last places have an output each, and the rest share the first. */
enum {
    MOST_OUTPUTS = 64
};

#define TYPE_REMEDY "Give it, as in --output device:f64"

struct DeviceFacts {
    const Copies *copies;
    const AnswerSpec *spec;
    GArray *pairings; /* of CopyPairing, with each other unmodified run */
    bool *depends;    /* for each place */
    guint shared;     /* how many places share the first output, less one */
    TypeVotes *votes; /* for each output, from all its copies in all runs */
    bool jitters;
    bool counts_vary; /* unmodified runs make different numbers of copies... */
    bool places_vary; /* ...or from different places, or lost some */
};

static GArray *pairings_new(void)
{
    GArray *pairings = g_array_new(FALSE, FALSE, sizeof(CopyPairing));
    g_array_set_clear_func(pairings, (GDestroyNotify)copy_pairing_clear);
    return pairings;
}

DeviceFacts *device_new(const Copies *first, const AnswerSpec *spec)
{
    const guint outputs = MIN(first->places, MOST_OUTPUTS);
    DeviceFacts *facts = g_new(DeviceFacts, 1);
    *facts = (DeviceFacts){first,
                           spec,
                           pairings_new(),
                           g_new0(bool, first->places),
                           first->places - outputs,
                           .votes = g_new0(TypeVotes, outputs)};
    return facts;
}

static guint output_of(const DeviceFacts *facts, const Copy *copy)
{
    return MAX(copy->place, facts->shared) - facts->shared;
}

static NumberArray array_of(const Copy *copy)
{
    return (NumberArray){copy->bytes, copy->size, NULL};
}

/* Whether any array differs. */
static bool note_changes(DeviceFacts *facts, const CopyPairing *pairing)
{
    bool differs = false;
    FOR_EACH (const Copy, copy, facts->copies->kept) {
        const Copy *other = pairing->partners[copy_index];
        const NumberArray first = array_of(copy);
        const NumberArray second = other ? array_of(other) : first;
        if (other && !array_is_same(&first, &second)) {
            differs = facts->depends[copy->place] = true;
            if (first.size == second.size && !facts->spec->device_type) {
                type_votes_add(&facts->votes[output_of(facts, copy)], &first, &second);
            }
        }
    }
    return differs;
}

void device_add_unmodified(DeviceFacts *facts, const Copies *other)
{
    const CopyPairing pairing = copy_pairing_new(facts->copies, other);
    g_array_append_val(facts->pairings, pairing);
    facts->jitters |= note_changes(facts, &pairing);
    facts->counts_vary |= other->made != facts->copies->made;
    facts->places_vary |= other->incomplete || (other->made != facts->copies->made &&
                                                other->places != facts->copies->places);
}

/* A run that was cut short has an earlier state in its last copies, whatever its arithmetic. */
void device_observe(DeviceFacts *facts, const Copies *other, bool ended_well)
{
    if (ended_well || other->made == facts->copies->made) {
        g_auto(CopyPairing) pairing = copy_pairing_new(facts->copies, other);
        note_changes(facts, &pairing);
    }
}

bool device_jitters(const DeviceFacts *facts)
{
    return facts->jitters;
}

bool device_depends(const DeviceFacts *facts)
{
    return facts->copies->places > 0 && memchr(facts->depends, true, facts->copies->places) != NULL;
}

typedef struct {
    const DeviceFacts *facts;
    Findings *findings;
    GArray *pairings; /* with each sample */
    bool last_only;   /* of each place, since the runs made different numbers of copies */
    bool is_sure;
    ArrayRuns runs;   /* of the copy at hand */
    bool is_narrowed; /* a sample has it in half the bytes */
    Scorecard *cards;
} DeviceJudge;

static bool gather_unmodified(DeviceJudge *judge, const Copy *copy, guint index)
{
    g_array_set_size(judge->runs.unmodified, 0);
    FOR_EACH (const CopyPairing, pairing, judge->facts->pairings) {
        const Copy *other = pairing->partners[index];
        if (other && other->size != copy->size) {
            findings_doubt(judge->findings, "Give the program a fixed seed",
                           "the length of copy %" PRIu64
                           " from the device differs between unmodified runs",
                           copy->sequence + 1);
            return false;
        }
        if (other) {
            g_array_append_vals(judge->runs.unmodified,
                                &(NumberArray){other->bytes, other->size, NULL}, 1);
        }
    }
    return true;
}

/* A rebuilt program's struct may shrink by any amount, and threads may have changed places. */
static void object_to_length(DeviceJudge *judge, const Copy *copy, const Copy *other)
{
    g_autofree char *reason =
        g_strdup_printf("copy %" PRIu64 " from the device has %zu bytes, and had %zu",
                        copy->sequence + 1, other->size, copy->size);
    if (!judge->is_sure || (judge->facts->spec->rebuilt && other->size < copy->size)) {
        findings_doubt(judge->findings, "Print the answer, or write it to a file for --output",
                       "%s", reason);
    } else {
        findings_fail(judge->findings, FAILURE_LENGTH, NULL, "%s", reason);
    }
}

static bool gather_samples(DeviceJudge *judge, const Copy *copy, guint index)
{
    g_array_set_size(judge->runs.samples, 0);
    judge->is_narrowed = false;
    FOR_EACH (const CopyPairing, pairing, judge->pairings) {
        const Copy *other = pairing->partners[index];
        const bool is_narrowed = other && judge->facts->spec->rebuilt &&
                                 copy->size % sizeof(double) == 0 && 2 * other->size == copy->size;
        if (other && other->size != copy->size && !is_narrowed) {
            object_to_length(judge, copy, other);
            return false;
        }
        if (other) {
            g_array_append_vals(judge->runs.samples,
                                &(NumberArray){other->bytes, other->size, NULL}, 1);
        }
        judge->is_narrowed |= is_narrowed;
    }
    return judge->runs.samples->len > 0;
}

/* Of the type that is found by the copy's own changes, by those of its place, or by its values. */
static TypeCandidates infer_type(const DeviceJudge *judge, const Copy *copy)
{
    const ArrayRuns *runs = &judge->runs;
    const GArray *lists[] = {runs->unmodified, runs->samples};
    TypeVotes votes = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (const NumberArray, other, lists[i]) {
            type_votes_add(&votes, &runs->reference, other);
        }
    }
    const TypeCandidates own = type_votes_decide(&votes, copy->size);
    const TypeCandidates of_place =
        type_votes_decide(&judge->facts->votes[output_of(judge->facts, copy)], copy->size);
    const bool is_too_small =
        copy->size <= 2 * sizeof(double) && copy->place >= judge->facts->shared;
    if (own.count != 2 && !(is_too_small && own.count == 0)) {
        return own;
    }
    type_votes_add(&votes, &runs->reference, NULL);
    const TypeCandidates by_values = type_votes_decide(&votes, copy->size);
    return by_values.count == 1 ? by_values : of_place.count == 1 ? of_place : own;
}

/* A struct of a double and an int is also halved when its double becomes a float. */
static bool is_all_floating(const Copy *copy)
{
    const NumberArray array = array_of(copy);
    TypeVotes votes = {0};
    type_votes_add(&votes, &array, NULL);
    const TypeCandidates candidates = type_votes_decide(&votes, copy->size);
    return candidates.count > 0 && !format_is_integer(candidates.types[0]);
}

static TypeCandidates candidates_for(const DeviceJudge *judge, const Copy *copy)
{
    const Format *given = judge->facts->spec->device_type;
    const Format *f64 = &format_table[FORMAT_F64];
    if (judge->is_narrowed) {
        return (TypeCandidates){{f64}, given ? given == f64 : is_all_floating(copy)};
    }
    return given && copy->size % given->size == 0 ? (TypeCandidates){{given}, 1}
                                                  : infer_type(judge, copy);
}

static Scorecard score_as(DeviceJudge *judge, const Format *type)
{
    ArrayRuns *runs = &judge->runs;
    runs->reference.type = type;
    FOR_EACH (NumberArray, array, runs->unmodified) {
        array->type = type;
    }
    FOR_EACH (NumberArray, array, runs->samples) {
        array->type = array->size == runs->reference.size ? type : &format_table[FORMAT_F32];
    }
    Scorecard card = scorecard_new(&judge->findings->criteria);
    array_runs_score(runs, &card);
    return card;
}

/* One that is the same in all the runs needs no type. */
static void score_unchanged(DeviceJudge *judge, const Copy *copy, Scorecard *card)
{
    const TypeCandidates known =
        type_votes_decide(&judge->facts->votes[output_of(judge->facts, copy)], copy->size);
    const Format *type = judge->facts->spec->device_type ? judge->facts->spec->device_type
                         : known.count > 0               ? known.types[0]
                                                         : &format_table[FORMAT_U8];
    const Scorecard own = score_as(judge, type);
    scorecard_merge(card, &own);
}

static void judge_copy(DeviceJudge *judge, const Copy *copy)
{
    Scorecard *card = &judge->cards[output_of(judge->facts, copy)];
    if (!array_runs_differ(&judge->runs)) {
        score_unchanged(judge, copy, card);
        return;
    }
    const TypeCandidates candidates = candidates_for(judge, copy);
    Scorecard cards[2];
    for (guint i = 0; i < candidates.count; i++) {
        cards[i] = score_as(judge, candidates.types[i]);
    }
    if (candidates.count == 0 ||
        scorecard_verdict(&cards[0]) != scorecard_verdict(&cards[candidates.count - 1])) {
        findings_doubt(
            judge->findings, TYPE_REMEDY,
            "copy %" PRIu64
            " from the device, of %s bytes, differs, and the type of its elements is not clear",
            copy->sequence + 1, text_count((double)copy->size).text);
        judge->findings->has_unmeasured = true;
    } else if (!judge->is_sure && scorecard_verdict(&cards[0]) == VERDICT_NOT_MET) {
        findings_doubt(judge->findings, "Print the answer, or write it to a file for --output",
                       "copy %" PRIu64
                       " from the device differs, but threads may have copied in another order",
                       copy->sequence + 1);
        judge->findings->has_unmeasured = true;
    } else {
        scorecard_merge(card, &cards[0]);
    }
}

static void add_sample(DeviceJudge *judge, const Copies *sample)
{
    const Copies *first = judge->facts->copies;
    const CopyPairing pairing = copy_pairing_new(first, sample);
    g_array_append_val(judge->pairings, pairing);
    judge->last_only |= sample->made != first->made;
    judge->is_sure &= pairing.is_sure;
    if (first->incomplete || sample->incomplete) {
        findings_doubt(judge->findings,
                       "Run a smaller problem, or set TMPDIR to a folder with more room",
                       "some copies from the device could not be saved");
    } else if (judge->facts->places_vary) {
        findings_doubt(judge->findings, "Print the answer, or write it to a file for --output",
                       "unmodified runs copy different arrays back from the device");
    } else if (sample->made != first->made && sample->places != first->places) {
        findings_fail(judge->findings,
                      sample->places < first->places ? FAILURE_MISSING : FAILURE_LENGTH, NULL,
                      "it copies %u arrays back from the device, and copied %u", sample->places,
                      first->places);
    }
}

static char *place_of(const ValuePair *pair, const void *context G_GNUC_UNUSED)
{
    return g_strdup_printf("element %zu of copy %" PRIu64, pair->index, pair->copy + 1);
}

static void add_outputs(const DeviceJudge *judge)
{
    const DeviceFacts *facts = judge->facts;
    for (guint i = 0; i < facts->copies->places - facts->shared; i++) {
        g_autofree char *name = i == 0 && facts->shared > 0
                                    ? g_strdup_printf("device arrays 1 to %u", facts->shared + 1)
                                    : g_strdup_printf("device array %u", facts->shared + i + 1);
        findings_add_output(judge->findings,
                            &(OutputLabel){OUTPUT_DEVICE, name, false, place_of, NULL},
                            &judge->cards[i]);
    }
}

void device_compare(const DeviceFacts *facts, const GPtrArray *samples, Findings *findings)
{
    g_autoptr(GArray) pairings = pairings_new();
    g_autofree Scorecard *cards = g_new(Scorecard, MOST_OUTPUTS);
    for (guint i = 0; i < MOST_OUTPUTS; i++) {
        cards[i] = scorecard_new(&findings->criteria);
    }
    DeviceJudge judge = {facts, findings,         pairings, facts->counts_vary,
                         true,  array_runs_new(), false,    cards};
    FOR_EACH (const Copies, sample, samples) {
        add_sample(&judge, sample);
    }
    FOR_EACH (const Copy, copy, facts->copies->kept) {
        judge.runs.reference = array_of(copy);
        judge.runs.depends = facts->depends[copy->place];
        judge.runs.copy = copy->sequence;
        if (judge.runs.depends && (copy->is_last || !judge.last_only) &&
            gather_unmodified(&judge, copy, copy_index) &&
            gather_samples(&judge, copy, copy_index)) {
            judge_copy(&judge, copy);
        }
    }
    add_outputs(&judge);
    array_runs_clear(&judge.runs);
}

char *device_find_not_finite(const Copies *copies, const Format *type, bool only_nan)
{
    FOR_EACH (const Copy, copy, copies->kept) {
        NumberArray array = array_of(copy);
        TypeVotes votes = {0};
        type_votes_add(&votes, &array, NULL);
        const TypeCandidates candidates =
            type ? (TypeCandidates){{type}, 1} : type_votes_decide(&votes, copy->size);
        for (guint i = 0; i < candidates.count; i++) {
            array.type = candidates.types[i];
            const size_t index = array_find_not_finite(&array, only_nan);
            if (index != SIZE_MAX) {
                return g_strdup_printf("device array %u (element %zu of copy %" PRIu64 ") is %Lg",
                                       copy->place + 1, index, copy->sequence + 1,
                                       array_element(&array, index));
            }
        }
    }
    return NULL;
}

void device_free(DeviceFacts *facts)
{
    if (facts) {
        g_array_unref(facts->pairings);
        g_free(facts->depends);
        g_free(facts->votes);
        g_free(facts);
    }
}
