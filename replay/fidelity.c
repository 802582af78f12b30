#include "replay/fidelity.h"

#include <math.h>

#include "core/text.h"
#include "replay/opencl/headers.h"
#include "replay/score.h"

/* The share of the tolerance that the unmodified replay may take up. */
#define MARGIN 0.1

/* Floats may differ in the low half of their bits. Integers have no last bits to spare. */
static bool differs_in_last_bits(const GPtrArray *scores, const Harness *harness)
{
    bool small = true;
    for (guint i = 0; i < scores->len; i++) {
        const Format *type = ((const View *)harness->outputs->pdata[i])->type;
        small &= score_norm_error(scores->pdata[i]) <=
                 (type_is_float(type) ? sqrt(ldexp(1, -type->bits)) : 0);
    }
    return small;
}

static double atol_for_margin(const Trial *trial, const Tolerance *tolerance)
{
    double atol = 0;
    for (guint i = 0; tolerance_is_given(tolerance) && i < trial->scores->len; i++) {
        atol = fmax(atol, score_atol_needed(trial->scores->pdata[i], tolerance, MARGIN));
    }
    return atol;
}

static bool is_on_other_device(const Harness *harness)
{
    g_autofree char *name = g_strstrip(text_one_line(worker_device(harness->worker)->name));
    return !g_str_equal(name, harness->launch->capture->device);
}

static void explain_variation(Fidelity *fidelity, const Harness *harness)
{
    fidelity->note = g_strdup_printf(
        "the kernel's results differ from run to run, through %s; the other modes' errors include "
        "that",
        harness->launch->usage.has_atomics ? "the order of its atomics, or a race" : "a race");
    fidelity->remedy = "Make the kernel deterministic, and run `fpmap record` again";
}

static void add_cause(GString *causes, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void add_cause(GString *causes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(causes, causes->len > 0 ? ", or " : "");
    g_string_append_vprintf(causes, format, arguments);
    va_end(arguments);
}

static void list_causes(GString *causes, const Trial *trial, const Harness *harness, bool small)
{
    const Capture *capture = harness->launch->capture;
    g_autofree char *header = capture->kind == CODE_OPENCL_C ? headers_first(capture->code) : NULL;
    if (header) {
        add_cause(causes, "the header %.200s, which is not in the recording, has changed", header);
    }
    if (record_flag(trial->fields, "sub_group_guessed") && harness->sub_group > 0) {
        add_cause(causes, "its sub-groups were not of %zu, which comes closest (see --sub-group)",
                  harness->sub_group);
    }
    if (harness->launch->usage.has_atomics) {
        add_cause(causes, "its atomics ran in another order");
    }
    if (is_on_other_device(harness)) {
        add_cause(causes, "it was recorded on %s, which %s otherwise",
                  *capture->device ? capture->device : "another device",
                  small ? "rounds" : "runs it");
    }
    if (!small) {
        add_cause(causes, "it depends on something that is not recorded, such as a clock, the "
                          "driver's version or uninitialised shared memory");
    }
}

static void explain_difference(Fidelity *fidelity, const Trial *trial, const Harness *harness)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    list_causes(causes, trial, harness, fidelity->is_faithful);
    fidelity->note = g_strdup_printf("the unmodified replay differs from the recording%s: %s",
                                     fidelity->is_faithful ? " in its last bits" : "", causes->str);
    fidelity->remedy = "Run `fpmap record` again on this device, and replay that";
}

Fidelity fidelity_assess(const Trial *trial, const Harness *harness)
{
    if (record_flag(trial->fields, "identical")) {
        return (Fidelity){.is_faithful = true};
    }
    const bool repeatable = record_flag(trial->fields, "repeatable");
    const bool has_cause =
        harness->launch->usage.has_atomics || (repeatable && is_on_other_device(harness));
    Fidelity fidelity = {has_cause && differs_in_last_bits(trial->scores, harness),
                         atol_for_margin(trial, &harness->settings->tolerance),
                         .error = harness_error(trial->scores, &(Tolerance){0})};
    if (repeatable) {
        explain_difference(&fidelity, trial, harness);
    } else {
        explain_variation(&fidelity, harness);
    }
    return fidelity;
}

void fidelity_check_code(const Trial *trial, Harness *harness)
{
    const Capture *capture = harness->launch->capture;
    Fidelity *fidelity = &harness->fidelity;
    if (!tolerance_is_given(&harness->settings->tolerance) || !fidelity->is_faithful ||
        (!capture->image && capture->kind != CODE_OPENCL_C)) {
        return;
    }
    /* If this cannot be built or run, each mode will say so. */
    g_auto(Rewritten) rewritten = {0};
    g_autoptr(GPtrArray) scores =
        harness_build(harness, (RewriteOptions){.mode = trial->mode}, &rewritten, NULL)
            ? harness_judge(harness, 1, NULL, NULL)
            : NULL;
    if (!scores || differs_in_last_bits(scores, harness)) {
        return;
    }
    g_free(fidelity->note);
    fidelity->is_faithful = false;
    fidelity->note = g_strdup_printf("even unmodified, %s gives other results than the code that "
                                     "the program ran (by %.1e of the "
                                     "largest value)",
                                     capture->image ? "the PTX" : "clang's build of the source",
                                     harness_error(scores, &(Tolerance){0}));
    fidelity->remedy = capture->image
                           ? "Run `fpmap record` again, with --ptx naming this build's own PTX"
                           : "Take out what depends on the compiler, such as a vendor's macro or a "
                             "product that may be fused, and run `fpmap record` again";
}
