#include "composite/composite.h"

#include "composite/functions.h"
#include "composite/sum.h"
#include "composite/variance.h"

static bool composite_plan(Plan *plan, const Settings *settings, const DeviceInfo *device,
                           GError **error G_GNUC_UNUSED)
{
    if (settings_select(settings->only, "sum")) {
        sum_plan(plan, settings, false, device);
    }
    if (settings_select(settings->only, "dot")) {
        sum_plan(plan, settings, true, device);
    }
    if (settings_select(settings->only, "variance")) {
        variance_plan(plan, settings, NULL, NULL, device);
    }
    g_autoptr(GArray) formats = settings_formats(settings, FORMAT_DEFAULTS);
    FOR_EACH (const Format, format, formats) {
        functions_plan(plan, &(Precision){*format, *format, settings}, device);
    }
    return true;
}

static void composite_list_variants(GPtrArray *variants)
{
    static const char *const own[] = {"default", "taylor", "library", NULL};
    suite_add_words(variants, sum_variants);
    suite_add_words(variants, variance_variants);
    suite_add_words(variants, own);
}

const Suite composite_suite = {
    .name = COMPOSITE_SUITE,
    .summary = "sums, series, polynomials, variance and a roofline",
    .names =
        (const char *const[]){"sum", "dot", "variance", "undo", "series", "horner", "mix", NULL},
    .list_variants = composite_list_variants,
    .plan = composite_plan,
};
