#include "study/program/baseline.h"

#include <string.h>

#include "study/program/contents.h"

enum {
    MOST_NAMED = 8, /* of the numbers that are set aside */
};

/* A probe is wanted for digits that would not do under a margin of this much, which is not known
 * yet. */
#define LIKELY_MARGIN 16

static guint channel_count(const Baseline *baseline)
{
    return baseline->first->channels->len;
}

static bool check_files(const Answer *answer, GError **error)
{
    FOR_EACH (const Channel, channel, answer->channels) {
        if (channel->problem) {
            return FAIL(error, FAULT_INPUT, "--output: in an unmodified run, %s %s", channel->name,
                        channel->problem);
        }
        if (channel->is_raw && format_bytes(channel->array.type, array_length(&channel->array)) <
                                   channel->array.size) {
            return FAIL(error, FAULT_INPUT,
                        "--output: %s has %zu bytes, which is no whole number of %s", channel->name,
                        channel->array.size, channel->array.type->name);
        }
    }
    return true;
}

static bool check_match(const Answer *answer, GError **error)
{
    const GRegex *match = answer->spec->match;
    return !match || answer_channel(answer, 0)->transcript->lines->len > 0 ||
           answer_channel(answer, 1)->transcript->lines->len > 0 ||
           FAIL(error, FAULT_INPUT, "--match: no line that the program prints matches '%s'",
                g_regex_get_pattern(match));
}

Baseline *baseline_new(Answer *first, GError **error)
{
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){first, g_ptr_array_new_with_free_func((GDestroyNotify)answer_free),
                           g_new0(ChannelFacts, first->channels->len),
                           .times = {first->seconds, 0, first->spec->rebuilt},
                           .first_ended = g_get_real_time()};
    g_ptr_array_add(baseline->runs, first);
    if (!check_files(first, error) || !check_match(first, error)) {
        return NULL;
    }
    FOR_EACH (const Channel, channel, first->channels) {
        baseline->channels[channel_index].printed =
            channel->transcript ? facts_new(channel->transcript) : NULL;
    }
    baseline->device = first->copies ? device_new(first->copies, first->spec) : NULL;
    return g_steal_pointer(&baseline);
}

/* time() reads a coarse clock, which can be a tick behind. */
void baseline_await_next_second(const Baseline *baseline)
{
    const gint64 tick = G_USEC_PER_SEC / 50;
    const gint64 next = (baseline->first_ended / G_USEC_PER_SEC + 1) * G_USEC_PER_SEC + tick;
    g_usleep((gulong)CLAMP(next - g_get_real_time(), 0, G_USEC_PER_SEC + tick));
}

static bool check_alike(const Answer *first, const Answer *answer, GError **error)
{
    if (!answer_ends_like(answer, first)) {
        g_autofree char *is = answer_describe_end(answer);
        g_autofree char *was = answer_describe_end(first);
        return FAIL(error, FAULT_RUN, "unmodified runs end differently: one %s, and another %s",
                    was, is);
    }
    FOR_EACH (const Channel, channel, answer->channels) {
        const Channel *before = answer_channel(first, channel_index);
        if (channel->array.type != before->array.type ||
            channel->array.size != before->array.size) {
            return FAIL(error, FAULT_INPUT,
                        "--output: unmodified runs give %s different types or "
                        "lengths; give the program a fixed seed",
                        channel->name);
        }
    }
    return true;
}

bool baseline_add(Baseline *baseline, Answer *answer, double seconds_added, GError **error)
{
    if ((answer_ends_like(answer, baseline->first) && !check_files(answer, error)) ||
        !check_alike(baseline->first, answer, error)) {
        answer_free(answer);
        return false;
    }
    g_ptr_array_add(baseline->runs, answer);
    baseline->times.seconds_added =
        seconds_added > 0 ? seconds_added : baseline->times.seconds_added;
    FOR_EACH (const Channel, channel, answer->channels) {
        ChannelFacts *facts = &baseline->channels[channel_index];
        if (facts->printed) {
            facts_add_unmodified(facts->printed, channel->transcript, seconds_added > 0,
                                 &baseline->times);
        } else if (!array_is_same(&channel->array,
                                  &answer_channel(baseline->first, channel_index)->array)) {
            facts->array_jitters = facts->array_depends = true;
        }
    }
    if (baseline->device && answer->copies) {
        device_add_unmodified(baseline->device, answer->copies);
    }
    return true;
}

typedef bool (*NumberTest)(const PrintedFacts *facts, guint number, const Tolerance *tolerance);

static bool any_number_in(const PrintedFacts *facts, NumberTest test, const Tolerance *tolerance)
{
    for (guint i = 0; facts && i < facts->transcript->numerals->len; i++) {
        if (test(facts, i, tolerance)) {
            return true;
        }
    }
    return false;
}

static bool any_number(const Baseline *baseline, NumberTest test, const Tolerance *tolerance)
{
    for (guint channel = 0; channel < channel_count(baseline); channel++) {
        if (any_number_in(baseline->channels[channel].printed, test, tolerance)) {
            return true;
        }
    }
    return false;
}

/* It moved, and its label does not explain why. */
static bool is_unexplained(const PrintedFacts *facts, guint number,
                           const Tolerance *tolerance G_GNUC_UNUSED)
{
    const bool is_labelled = facts_column(facts, number)->wording.hint >= HINT_TIME;
    return facts->numbers[number].jitter > 0 &&
           !(is_labelled && facts->numbers[number].role == ROLE_SET_ASIDE);
}

static bool depends(const PrintedFacts *facts, guint number,
                    const Tolerance *tolerance G_GNUC_UNUSED)
{
    return facts->numbers[number].dependence == DEPENDENCE_SHOWN &&
           facts_is_answer(facts, number) &&
           isfinite(transcript_numeral(facts->transcript, number)->value);
}

static bool is_dependent_real(const PrintedFacts *facts, guint number, const Tolerance *tolerance)
{
    return depends(facts, number, tolerance) && facts_kind(facts, number) == VALUE_REAL;
}

static bool is_untried_real(const PrintedFacts *facts, guint number,
                            const Tolerance *tolerance G_GNUC_UNUSED)
{
    return facts->numbers[number].dependence == DEPENDENCE_UNKNOWN &&
           facts_is_answer(facts, number) && facts_kind(facts, number) == VALUE_REAL &&
           isfinite(transcript_numeral(facts->transcript, number)->value);
}

static bool is_untried_and_coarse(const PrintedFacts *facts, guint number,
                                  const Tolerance *tolerance)
{
    const Numeral *numeral = transcript_numeral(facts->transcript, number);
    return is_untried_real(facts, number, tolerance) && facts->numbers[number].jitter == 0 &&
           LIKELY_MARGIN * facts_unit(facts, number, numeral) >
               tolerance_allows(tolerance, (double)numeral->value,
                                facts_column(facts, number)->pool.scale);
}

bool baseline_wants_run(const Baseline *baseline)
{
    bool array_jitters = baseline->device && device_jitters(baseline->device);
    for (guint i = 0; i < channel_count(baseline); i++) {
        array_jitters |= baseline->channels[i].array_jitters;
    }
    return baseline->runs->len < 3 && (array_jitters || any_number(baseline, is_unexplained, NULL));
}

static void observe(Baseline *baseline, const Answer *answer, bool is_probe)
{
    const bool ended_well = answer_ends_like(answer, baseline->first);
    FOR_EACH (const Channel, channel, answer->channels) {
        ChannelFacts *facts = &baseline->channels[channel_index];
        const Channel *first = answer_channel(baseline->first, channel_index);
        if (facts->printed && channel->transcript) {
            g_auto(Alignment) alignment = facts_align(facts->printed, channel->transcript);
            facts_observe(facts->printed, &alignment, is_probe, ended_well);
        } else if (first->array.type && channel->array.type &&
                   (ended_well || first->array.size == channel->array.size)) {
            facts->array_depends |= !array_is_same(&first->array, &channel->array);
        }
    }
    if (answer->copies && baseline_judges_device(baseline) && baseline->device) {
        device_observe(baseline->device, answer->copies, ended_well);
    }
}

void baseline_observe(Baseline *baseline, const Answer *answer)
{
    observe(baseline, answer, false);
}

void baseline_take_probe(Baseline *baseline, const Answer *probe)
{
    observe(baseline, probe, true);
    baseline->is_probed |= answer_ends_like(probe, baseline->first);
}

bool baseline_judges_device(const Baseline *baseline)
{
    const AnswerSpec *spec = baseline->first->spec;
    return spec->device ||
           (answer_spec_needs_copies(spec) && !any_number(baseline, is_dependent_real, NULL));
}

bool baseline_needs_copies(const Baseline *baseline)
{
    return baseline_judges_device(baseline);
}

static bool anything_depends(const Baseline *baseline)
{
    for (guint i = 0; i < channel_count(baseline); i++) {
        if (baseline->channels[i].array_depends) {
            return true;
        }
    }
    return any_number(baseline, depends, NULL) ||
           (baseline->device && baseline_judges_device(baseline) &&
            device_depends(baseline->device));
}

/* A text file of real numbers, of which no run has moved one. */
static bool has_untried_file(const Baseline *baseline)
{
    for (guint channel = FIRST_FILE_CHANNEL; channel < channel_count(baseline); channel++) {
        const PrintedFacts *facts = baseline->channels[channel].printed;
        if (facts && facts_has_reals(facts) && !any_number_in(facts, depends, NULL)) {
            return true;
        }
    }
    return false;
}

bool baseline_wants_probe(const Baseline *baseline, const Tolerance *tolerance)
{
    const bool is_device_given = baseline->first->spec->device;
    /* The probe may show that the answer is printed after all, or whose digits to report. */
    const bool wants_every_real =
        !tolerance_is_given(tolerance) || (!is_device_given && baseline_judges_device(baseline));
    if (!baseline->is_probed &&
        ((wants_every_real && any_number(baseline, is_untried_real, NULL)) ||
         !anything_depends(baseline) || has_untried_file(baseline))) {
        return true;
    }
    const bool digits_suffice =
        is_device_given && baseline->device && device_depends(baseline->device);
    return tolerance_is_given(tolerance) && !digits_suffice &&
           any_number(baseline, is_untried_and_coarse, tolerance);
}

typedef struct {
    GPtrArray *names;
    guint unnamed; /* columns that have no label, or only a unit */
    char *place;   /* of the first of those */
} SetAside;

static void name_set_aside(const PrintedFacts *facts, SetAside *list)
{
    g_autofree bool *is_named = g_new0(bool, facts->columns->len);
    for (guint i = 0; i < facts->transcript->numerals->len && list->names->len <= MOST_NAMED; i++) {
        const NumberFacts *number = &facts->numbers[i];
        if (number->role != ROLE_SET_ASIDE || is_named[number->column]) {
            continue;
        }
        is_named[number->column] = true;
        g_autofree char *name = label_text(facts->transcript, i);
        g_autofree char *place = transcript_place(facts->transcript, i);
        if (g_str_equal(name, place) || word_is_among((Span){name, strchr(name, 0)}, TIME_UNITS)) {
            list->place = list->unnamed++ == 0 ? g_steal_pointer(&place) : list->place;
        } else if (!g_ptr_array_find_with_equal_func(list->names, name, g_str_equal, NULL)) {
            g_ptr_array_add(list->names, g_steal_pointer(&name));
        }
    }
}

char *baseline_describe_set_aside(const Baseline *baseline)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    SetAside list = {names, 0, NULL};
    for (guint i = 0; i < channel_count(baseline); i++) {
        if (baseline->channels[i].printed) {
            name_set_aside(baseline->channels[i].printed, &list);
        }
    }
    g_autofree char *place = list.place;
    if (list.unnamed > 0 && names->len <= MOST_NAMED) {
        g_ptr_array_add(
            names, list.unnamed == 1
                       ? g_strdup_printf("the number at %s", place)
                       : g_strdup_printf("%u with no label, the first at %s", list.unnamed, place));
    }
    if (names->len == 0) {
        return NULL;
    }
    GString *text = g_string_new("Set aside as timers, rates or sizes: ");
    FOR_EACH (const char, name, names) {
        g_string_append_printf(text, "%s%s", name_index > 0 ? "; " : "",
                               name_index < MOST_NAMED ? name : "and more");
    }
    return g_string_free(text, FALSE);
}

static char *find_printed_not_finite(const Transcript *transcript, bool only_nan)
{
    FOR_EACH (const Numeral, numeral, transcript->numerals) {
        if (numeral->form == NUMERAL_SPECIAL && (!only_nan || isnan(numeral->value)) &&
            !role_excuses(label_wording(transcript, numeral_index), numeral->value)) {
            g_autofree char *name = label_text(transcript, numeral_index);
            g_autofree char *place = transcript_place(transcript, numeral_index);
            const Span text = transcript_numeral_text(transcript, numeral_index);
            const int length = (int)span_length(text);
            return g_str_equal(name, place)
                       ? g_strdup_printf("the number at %s is %.*s", place, length, text.start)
                       : g_strdup_printf("%s (%s) is %.*s", name, place, length, text.start);
        }
    }
    return NULL;
}

static char *find_not_finite_in(const Channel *channel, bool only_nan)
{
    if (channel->transcript) {
        return find_printed_not_finite(channel->transcript, only_nan);
    }
    const size_t index =
        channel->array.type ? array_find_not_finite(&channel->array, only_nan) : SIZE_MAX;
    return index == SIZE_MAX ? NULL
                             : g_strdup_printf("%s (element %zu) is %Lg", channel->name, index,
                                               array_element(&channel->array, index));
}

char *baseline_find_not_finite(const Baseline *baseline, const Answer *answer, NotFinite sought)
{
    const bool only_nan = sought & NOT_FINITE_NAN;
    answer = answer ? answer : baseline->first;
    if (sought & NOT_FINITE_ON_DEVICE) {
        return answer->copies && baseline_judges_device(baseline)
                   ? device_find_not_finite(answer->copies, answer->spec->device_type, only_nan)
                   : NULL;
    }
    char *found = NULL;
    for (guint i = 0; !found && i < answer->channels->len; i++) {
        found = find_not_finite_in(answer_channel(answer, i), only_nan);
    }
    return found;
}

void baseline_free(Baseline *baseline)
{
    if (baseline) {
        for (guint i = 0; i < channel_count(baseline); i++) {
            facts_free(baseline->channels[i].printed);
        }
        g_free(baseline->channels);
        device_free(baseline->device);
        g_ptr_array_unref(baseline->runs);
        g_free(baseline);
    }
}
