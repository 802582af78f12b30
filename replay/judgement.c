#include "replay/judgement.h"

#include <math.h>

#include "core/command.h"
#include "replay/real_build.h"
#include "replay/score.h"
#include "study/verdict.h"

/* An error is the mode's own if it is this many times the unmodified replay's. */
#define CLEAR_OF_NOISE 10

typedef struct {
    const Trial *trial;
    const Harness *harness;
    const View *view;
    const Score *score;
    double atol; /* that it needs with and without a real build's differences; 0 if it passes */
} Evidence;

/* Gives a reason for "not shown" and its remedy, or NULL if it finds none. */
typedef char *Doubt(const Evidence *evidence, char **remedy);

char *judgement_doubt_type(const View *view, char **remedy)
{
    const char *type = type_name(view->type);
    const char *also = type_name(view->also);
    g_autofree char *name = command_quote(view->name);
    *remedy = NULL;
    if (!view->type) {
        const Format *real = format_sized(NUMBER_FLOAT, type_or_bytes(view->width)->size);
        *remedy = g_strdup_printf("Give --type %s=%s, or whichever it is", name,
                                  real ? real->name : "f32");
        return g_strdup_printf("the code does not show the type of %s", view->name);
    }
    if (!view->also) {
        return NULL;
    }
    *remedy = g_strdup_printf("Give --type %s=%s, or for structs all their fields in order, as in "
                              "--type %s=%s:%s",
                              name, type, name, type, also);
    return g_strdup_printf("%s is read as %s, but the code may store %s there too", view->name,
                           type, also);
}

static char *doubt_type(const Evidence *evidence, char **remedy)
{
    return judgement_doubt_type(evidence->view, remedy);
}

static char *doubt_reproduction(const Evidence *evidence, char **remedy)
{
    const Fidelity *fidelity = &evidence->harness->fidelity;
    *remedy = fidelity->is_faithful ? NULL : g_strdup(fidelity->remedy);
    return fidelity->is_faithful ? NULL : g_strdup(fidelity->note);
}

static char *doubt_noise(const Evidence *evidence, char **remedy)
{
    const Fidelity *fidelity = &evidence->harness->fidelity;
    if (fidelity->atol_needed == 0) {
        return NULL;
    }
    *remedy = g_strdup("Ask for a wider --tolerance or --atol, or give --norm");
    return g_strdup_printf("even unmodified, the replay differs from the recording by more than a "
                           "tenth of the tolerance (%.1e of the largest value)",
                           fidelity->error);
}

static char *remedy_for_unemulated(const char *reason, const char *mode)
{
    if (g_str_equal(reason, LEFT_FUNCTION)) {
        return g_strdup("Use --as mca, which disturbs the results of functions too");
    }
    if (g_str_equal(reason, LEFT_OLD_ATOMIC)) {
        return g_strdup("Build with nvcc -arch=sm_70 or later, and run `fpmap record` again");
    }
    return g_strdup_printf(
        "Run `fpmap record` on a build that uses plain f32 or f64 arithmetic there%s, or compare "
        "the results of a real build in %s",
        g_str_equal(reason, LEFT_TENSOR_CORES) ? " (in Triton, input_precision=\"ieee\")" : "",
        mode);
}

static char *doubt_emulation(const Evidence *evidence, char **remedy)
{
    const json_t *left = json_object_get(evidence->trial->fields, "uninstrumented");
    for (size_t i = 0; i < json_array_size(left); i++) {
        const json_t *entry = json_array_get(left, i);
        const char *reason = record_text(entry, "reason");
        if (record_flag(entry, "unemulated")) {
            *remedy = remedy_for_unemulated(reason, evidence->trial->mode.name);
            return g_strdup_printf("%s was not emulated (%s)", record_text(entry, "instruction"),
                                   reason);
        }
    }
    return NULL;
}

static char *doubt_stray(const Evidence *evidence, char **remedy)
{
    const View *stray = evidence->trial->stray;
    *remedy = stray ? g_strdup("Try a wider format with --as") : NULL;
    return stray ? g_strdup_printf("the kernel then writes to %s, which it otherwise leaves alone",
                                   stray->name)
                 : NULL;
}

static char *doubt_effect(const Evidence *evidence, char **remedy)
{
    if (!evidence->trial->is_idle) {
        return NULL;
    }
    *remedy = g_strdup("For the rounding errors of the kernel as it is, use --as mca");
    return g_strdup("it changes no instruction, so the kernel was only compared with itself");
}

static char *doubt_coverage(const Evidence *evidence, char **remedy)
{
    const Coverage *coverage = &evidence->harness->launch->coverage;
    *remedy = g_strdup(coverage->remedy);
    return g_strdup(coverage->gap);
}

static char *doubt_inputs(const Evidence *evidence, char **remedy)
{
    if (!evidence->trial->lacks_carry) {
        return NULL;
    }
    *remedy =
        g_strdup_printf("Replay with --as %s, which carries them", evidence->trial->mode.name);
    return g_strdup("the search leaves out the errors that earlier launches pass on to this one");
}

static char *doubt_real_build(const Evidence *evidence, char **remedy)
{
    /* In the order of the bits of Difference. */
    static const char *const causes[] = {
        "the last bits of math functions, divisions or square roots",
        "the last bits of math functions", "whether products are fused into sums",
        "whether subnormals are flushed"};
    if (evidence->atol == 0) {
        return NULL;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(causes); i++) {
        if (evidence->trial->differences >> i & 1) {
            g_string_append_printf(list, "%s%s", list->len > 0 ? ", or on " : "", causes[i]);
        }
    }
    *remedy = g_strdup("To settle it, compare the results with those of a real build in float");
    return g_strdup_printf("whether %s passes depends on %s, which is up to the compiler",
                           evidence->view->name, list->str);
}

/* The reason of the first of a list of doubts that applies, or NULL. */
static char *find_doubt(const Evidence *evidence, Doubt *const *doubts, char **remedy)
{
    char *reason = NULL;
    for (; !reason && *doubts; doubts++) {
        reason = (*doubts)(evidence, remedy);
    }
    return reason;
}

static bool has_doubt(const Evidence *evidence, Doubt *const *doubts)
{
    g_autofree char *remedy = NULL;
    g_autofree char *reason = find_doubt(evidence, doubts, &remedy);
    return reason != NULL;
}

static bool record_doubt(const Evidence *evidence, Doubt *const *doubts, json_t *record)
{
    g_autofree char *remedy = NULL;
    g_autofree char *reason = find_doubt(evidence, doubts, &remedy);
    if (reason) {
        verdict_record(record, &evidence->harness->settings->tolerance, VERDICT_NOT_SHOWN, reason,
                       remedy);
    }
    return reason != NULL;
}

bool judgement_is_possible(const Harness *harness)
{
    bool possible = harness->fidelity.is_faithful;
    for (guint i = 0; i < harness->outputs->len; i++) {
        const View *view = harness->outputs->pdata[i];
        possible &= view->type && !view->also;
    }
    return possible;
}

/* The --atol that a verdict names must also cover the unmodified replay's noise. */
static double record_atol(const Evidence *evidence, json_t *record)
{
    const double atol = fmax(evidence->atol, evidence->harness->fidelity.atol_needed);
    json_object_del(record, "atol_needed");
    if (atol > 0) {
        record_set_number(record, "atol_needed", atol);
    }
    return atol;
}

static void record_miss(const Evidence *evidence, const Deviation *deviation, double atol,
                        json_t *record)
{
    g_autofree char *reason = deviation_explain(deviation, evidence->view->name);
    if (record_flag(record, "pass_in_doubt")) {
        verdict_record(record, &deviation->tolerance, VERDICT_NOT_MET, reason, NULL);
    } else {
        verdict_record_miss(record, &deviation->tolerance, reason, atol);
    }
}

void judgement_record(const Trial *trial, const Harness *harness, guint output, json_t *record)
{
    static Doubt *const of_anything[] = {doubt_reproduction, doubt_type, NULL};
    static Doubt *const of_small_errors[] = {doubt_noise, NULL};
    static Doubt *const of_a_pass[] = {doubt_emulation, doubt_stray,  doubt_effect,
                                       doubt_coverage,  doubt_inputs, NULL};
    static Doubt *const of_a_close_call[] = {doubt_real_build, NULL};
    const Tolerance *tolerance = &harness->settings->tolerance;
    const Deviation deviation = score_deviation(trial->scores->pdata[output], tolerance);
    const Evidence evidence = {
        trial, harness, harness->outputs->pdata[output], trial->scores->pdata[output],
        fmax(deviation_atol_needed(&deviation), real_build_atol_needed(trial, tolerance, output))};
    const double atol = record_atol(&evidence, record);
    const bool passes = deviation_is_within(&deviation);
    const bool pass_in_doubt = has_doubt(&evidence, of_anything) ||
                               (!mode_is_ieee(&trial->mode) && has_doubt(&evidence, of_a_pass));
    const bool clearly_fails =
        !passes && (deviation_stagnates(&deviation) ||
                    score_norm_error(evidence.score) > CLEAR_OF_NOISE * harness->fidelity.error);
    const bool might_pass = real_build_may_pass(trial, tolerance, output);
    record_set_flag(record, "pass_in_doubt", pass_in_doubt);
    if (record_doubt(&evidence, of_anything, record) ||
        (!clearly_fails && record_doubt(&evidence, of_small_errors, record)) ||
        (passes && pass_in_doubt && record_doubt(&evidence, of_a_pass, record)) ||
        (might_pass && record_doubt(&evidence, of_a_close_call, record))) {
        return;
    }
    if (passes) {
        verdict_record(record, tolerance, VERDICT_MET, NULL, NULL);
    } else {
        record_miss(&evidence, &deviation, atol, record);
    }
}
