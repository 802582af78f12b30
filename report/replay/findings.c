#include <math.h>
#include <string.h>

#include "report/replay/code.h"
#include "report/replay/replay.h"

enum {
    PLACES_NAMED = 3,
};

/* Writes a sentence or two, or nothing. */
typedef void Telling(GString *text, const ModeResult *result);

/* On a line of its own, after the launch's title unless that is NULL. */
static void tell_pass(GString *text, const char *title, const ModeResult *result, Telling *telling)
{
    g_autoptr(GString) own = g_string_new(NULL);
    telling(own, result);
    if (own->len > 0) {
        g_autofree char *whole =
            g_strjoin(": ", title ? title : own->str, title ? own->str : NULL, NULL);
        g_autofree char *line = text_one_line(whole);
        g_string_append_printf(text, "%s\n", g_strchomp(line));
    }
}

static void tell(GString *text, const Rows *rows, Telling *telling)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    guint told = 0;
    FOR_EACH (const LaunchResults, launch, launches) {
        g_autoptr(GString) own = g_string_new(NULL);
        for (guint k = 0; k < launch->results->len; k++) {
            tell_pass(own, launches->len > 1 ? launch->title : NULL, launch->results->pdata[k],
                      telling);
        }
        if (own->len > 0 && told++ < LAUNCHES_FEW) {
            g_string_append(text, own->str);
        }
    }
    if (told > LAUNCHES_FEW) {
        g_string_append_printf(text, "The tables have %u more.", told - LAUNCHES_FEW);
    }
}

static void tell_identity(GString *text, const ModeResult *result)
{
    const json_t *record = result->worst;
    if (!result_is_ieee(result)) {
        return;
    }
    if (!json_object_get(record, "identical")) {
        g_string_append_printf(text, "It was not replayed: %s. ", record_text(record, "reason"));
    } else if (record_flag(record, "identical")) {
        g_string_append(text, "The ieee replay is identical to the recording");
        if (record_flag(record, "sub_group_guessed")) {
            g_string_append_printf(text, ", given sub-groups of %.0f",
                                   record_number(json_object_get(record, "params"), "sub_group"));
        }
        g_string_append(text, ". ");
    } else {
        g_string_append_printf(text, "Not identical: %s. ", record_text(record, "note"));
    }
}

static void tell_difference(GString *text, const ModeResult *result)
{
    if (!record_flag(result->worst, "identical")) {
        tell_identity(text, result);
    }
}

static bool holds_integers(const json_t *record)
{
    return strspn(record_text(record, "format"), "iu") > 0;
}

static void tell_accuracy(GString *text, const ModeResult *result)
{
    const json_t *record = result->worst;
    const json_t *least = NULL;
    if (result_is_ieee(result) || *result->search) {
        return;
    }
    for (guint i = 0; i < result->records->len; i++) {
        const double bits = record_number(result->records->pdata[i], "significant_bits");
        if (!holds_integers(result->records->pdata[i]) &&
            bits < fmin(record_number(least, "significant_bits"), HUGE_VAL)) {
            least = result->records->pdata[i];
        }
    }
    g_string_append_printf(text, "Under %s, ", result->mode);
    if (!record_has(record, "status", "ok")) {
        g_string_append_printf(text, "there is no answer (%s). ", record_text(record, "reason"));
    } else if (record_has(record, "outcome", "stagnation")) {
        g_string_append_printf(text, "%s stagnates: %s of its updates are lost in rounding. ",
                               launches_output(record),
                               text_count(record_number(record, "lost_updates")).text);
    } else if (!record_has(record, "outcome", "")) {
        g_string_append_printf(text, "%s of %s's elements are lost (%s). ",
                               text_count(record_number(record, "nonfinite")).text,
                               launches_output(record), record_text(record, "outcome"));
    } else if (record_flag(record, "error_free")) {
        g_string_append(text, record_number(record, "rewritten") == 0
                                  ? "nothing changes, since no instruction was rewritten. "
                                  : "nothing changes. ");
    } else if (holds_integers(record)) {
        g_string_append_printf(text, "%s of the %s integers of %s differ. ",
                               text_count(record_number(record, "differing")).text,
                               text_count(record_number(record, "elements")).text,
                               launches_output(record));
    } else if (least) {
        const double bits = record_number(least, "significant_bits");
        g_string_append_printf(text,
                               "%s has %.1f significant bits (%.1f digits), and at least %.1f. ",
                               launches_output(least), bits, bits * log10(2),
                               record_number(least, "significant_bits_bound"));
    } else {
        g_string_append_printf(text, "%s keeps %.1f bits. ", launches_output(record),
                               fmax(record_number(record, "bits"), 0));
    }
}

static void tell_doubt(GString *text, const ModeResult *result)
{
    for (guint i = 0; result_is_ieee(result) && i < result->records->len; i++) {
        const json_t *record = result->records->pdata[i];
        if (record_flag(record, "type_doubtful")) {
            g_string_append_printf(
                text, "The figures of %s may miss errors until --type says what it holds. ",
                launches_output(record));
        }
    }
}

/* Under a tolerance the verdict says so, where it matters. */
static void tell_untouched(GString *text, const ModeResult *result)
{
    const json_t *left = json_object_get(result->worst, "uninstrumented");
    if (*result->search || result_is_ieee(result) || !record_has(result->worst, "verdict", "")) {
        return;
    }
    if (record_number(result->worst, "instructions") == 0 && result_uninstrumented(result) > 0) {
        g_string_append_printf(text,
                               "The error under %s says nothing, since all the kernel's arithmetic "
                               "was left uninstrumented. ",
                               result->mode);
    }
    for (size_t i = 0; i < json_array_size(left) && text->len == 0; i++) {
        const json_t *entry = json_array_get(left, i);
        if (record_flag(entry, "unemulated")) {
            g_string_append_printf(
                text, "The real error under %s may be larger: %s was not emulated (%s). ",
                result->mode, record_text(entry, "instruction"), record_text(entry, "reason"));
        }
    }
}

static void tell_fewest(GString *text, const ModeResult *result)
{
    const json_t *record = result->worst;
    const Tolerance tolerance = tolerance_of(record);
    if (!*result->search) {
        return;
    }
    if (!result_has_no_miss(result) || record_flag(record, "none_narrower")) {
        g_string_append_printf(text, "The search found no narrower format that is within %s. ",
                               tolerance_text(&tolerance).text);
    } else if (result_verdict(result) == VERDICT_NOT_SHOWN) {
        g_string_append_printf(
            text, "The search found that %s needs at least %s, which is not shown to be enough. ",
            tolerance_text(&tolerance).text, result->mode);
    } else {
        g_string_append_printf(text,
                               "The fewest bits that meet %s are those of %s: %.0f of exponent and "
                               "%.0f of fraction, with an error of %s. ",
                               tolerance_text(&tolerance).text, result->mode,
                               record_number(record, "exponent_bits"),
                               record_number(record, "fraction_bits"), launches_error(record).text);
    }
    if (!record_has(record, "note", "")) {
        g_string_append_printf(text, "Note that %s. ", record_text(record, "note"));
    }
}

static void tell_nonfinite(GString *text, const ModeResult *result)
{
    const json_t *first = json_object_get(result->worst, "first_nonfinite");
    if (first) {
        g_autofree char *where = launches_where(first);
        g_string_append_printf(text, "Under %s, the first %s comes from %s at %s%s. ", result->mode,
                               record_has(first, "makes", "nan") ? "NaN" : "infinity",
                               record_text(first, "instruction"), where,
                               result_is_ieee(result) || json_object_get(result->worst, "nonfinite")
                                   ? ""
                                   : ", though no output gains one");
    }
}

static void tell_blame(GString *text, const ModeResult *result)
{
    const json_t *blame = json_object_get(result->worst, "blame");
    g_autoptr(json_t) lines = code_blamed_lines(result->worst);
    g_autoptr(GString) places = g_string_new(NULL);
    if (!blame) {
        return;
    }
    g_string_append_printf(text, "For an error within %.2g under %s, ",
                           record_number(blame, "threshold"), result->mode);
    if (!record_has(blame, "reason", "")) {
        g_string_append_printf(text, "nothing can be blamed, since %s. ",
                               record_text(blame, "reason"));
        return;
    }
    for (size_t i = 0; i < MIN(json_array_size(lines), PLACES_NAMED); i++) {
        text_list_add(places, record_text(json_array_get(lines, i), "where"));
    }
    if (json_array_size(lines) == 0 && record_number(blame, "undecided") == 0) {
        g_string_append(
            text,
            "no instruction is to blame: the difference is in storing the results, or in what "
            "the compiler fuses. ");
        return;
    }
    g_string_append_printf(text, "%.0f of %.0f instructions must stay as they are%s%s",
                           record_number(blame, "needed"), record_number(blame, "of"),
                           places->len == 0                        ? ""
                           : json_array_size(lines) > PLACES_NAMED ? ", above all at "
                                                                   : ", at ",
                           places->str);
    if (record_number(blame, "undecided") > 0) {
        g_string_append_printf(text, "; the budget of runs left %.0f more undecided",
                               record_number(blame, "undecided"));
    }
    g_string_append(text, ". ");
}

static void find_identity(GString *text, const Rows *rows)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    guint identical = 0;
    for (guint i = 0; i < launches->len; i++) {
        const ModeResult *ieee = launches_result(launches->pdata[i], "ieee");
        identical += ieee && record_flag(ieee->worst, "identical");
    }
    if (launches->len > 1 && identical == launches->len) {
        g_string_printf(text, "Each of the %u launches replays identically under ieee.", identical);
    } else if (launches->len > 1) {
        g_string_printf(text, "Of %u launches, ieee replays %u identically.\n", launches->len,
                        identical);
    }
    tell(text, rows, launches->len > 1 ? tell_difference : tell_identity);
}

static void tell_worst_launch(GString *text, const GPtrArray *launches, const char *mode)
{
    const LaunchResults *worst = NULL;
    for (guint i = 0; i < launches->len; i++) {
        const ModeResult *result = launches_result(launches->pdata[i], mode);
        if (result && (!worst || result_is_worse(result, launches_result(worst, mode)))) {
            worst = launches->pdata[i];
        }
    }
    if (worst) {
        g_autofree char *title = g_strdup_printf("At worst, in %s", worst->title);
        tell_pass(text, title, launches_result(worst, mode), tell_accuracy);
    }
}

static void find_accuracy(GString *text, const Rows *rows)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    if (launches->len <= LAUNCHES_FEW) {
        tell(text, rows, tell_accuracy);
        return;
    }
    const GPtrArray *results = launches_fullest(launches)->results;
    FOR_EACH (const ModeResult, result, results) {
        if (!*result->search) {
            tell_worst_launch(text, launches, result->mode);
        }
    }
}

static void find_doubt(GString *text, const Rows *rows)
{
    tell(text, rows, tell_doubt);
}

static void find_untouched(GString *text, const Rows *rows)
{
    tell(text, rows, tell_untouched);
}

static void find_fewest(GString *text, const Rows *rows)
{
    tell(text, rows, tell_fewest);
}

static void find_nonfinite(GString *text, const Rows *rows)
{
    tell(text, rows, tell_nonfinite);
}

static void find_blame(GString *text, const Rows *rows)
{
    tell(text, rows, tell_blame);
}

static void find_confidence(GString *text, const Rows *rows)
{
    for (guint i = 0; i < rows->rows->len && text->len == 0; i++) {
        const json_t *row = rows->rows->pdata[i];
        if (record_number(row, "confidence") > 0) {
            g_string_printf(text,
                            "\"At least\" holds for %.0f%% of runs with a confidence of %.1f%%, "
                            "whatever their distribution: it is from the largest deviation from "
                            "ieee in %.0f samples.",
                            100 * record_number(row, "probability"),
                            floor(1000 * record_number(row, "confidence")) / 10,
                            record_number(json_object_get(row, "params"), "samples"));
        }
    }
}

static void find_advice(GString *text, const Rows *rows)
{
    bool lacks_lines = false;
    bool lacks_blame = false;
    FOR_EACH (const json_t, row, rows->rows) {
        const json_t *blamed =
            json_array_get(json_object_get(json_object_get(row, "blame"), "sites"), 0);
        const json_t *site = blamed ? blamed : json_object_get(row, "first_nonfinite");
        lacks_lines |= site && !(record_number(site, "line") > 0);
        lacks_blame |=
            json_object_get(row, "nonfinite") && !json_object_get(row, "nonfinite_sites");
    }
    if (lacks_blame) {
        g_string_append(text, "--blame finds where the first infinity or NaN appears.\n");
    }
    if (lacks_lines) {
        g_string_append(text, "Without source lines, a place is a line of the PTX or a word of the "
                              "SPIR-V. For them, record a build with nvcc -lineinfo, or for SYCL "
                              "with -g.");
    }
}

static Finding *const findings[] = {replay_find_verdict,
                                    find_identity,
                                    find_accuracy,
                                    find_doubt,
                                    find_untouched,
                                    find_fewest,
                                    find_nonfinite,
                                    find_blame,
                                    find_confidence,
                                    find_advice,
                                    NULL};

static void add_finding(GString *all, Finding *finding, const Rows *rows)
{
    g_autoptr(GString) text = g_string_new(NULL);
    finding(text, rows);
    if (text->len > 0) {
        g_string_append_printf(all, "\n%s", g_strchomp(text->str));
    }
}

/* The verdict heads the page, and ends the terminal's output. */
char *replay_findings(const Rows *rows)
{
    GString *all = g_string_new(NULL);
    for (Finding *const *finding = findings + 1; *finding; finding++) {
        add_finding(all, *finding, rows);
    }
    g_autoptr(GPtrArray) launches = launches_of(rows);
    if (launches->len > LAUNCHES_FEW) {
        g_string_append(all, "\nThe report (--out) has each launch in detail, and so does a replay "
                             "of DIR/launch-N alone.");
    }
    add_finding(all, replay_find_verdict, rows);
    return g_string_free(all, FALSE);
}

const Chapter replay_chapter = {
    .suite = "replay",
    .heading = "Kernels replayed",
    .about = "Recorded launches, run again in other arithmetic. Errors are against the untouched "
             "replay, ieee, and not against exact results.",
    .findings = findings,
    .headlines = 3,
    .figures = replay_figures,
    .tables = replay_tables,
};
