#include "report/advise/advice.h"

#include <math.h>

#include "report/advise/choice.h"
#include "report/workloads/results.h"

static const int guide_digits[] = {3, 6, 12, 15, 30, 60};

static void add_best(Table *table, const Choice *choice)
{
    g_autofree char *label = choice->best ? choice_label(choice->best) : NULL;
    table_text(table, label ? label : "");
    table_figure(table, choice->best ? choice_slowdown(choice, choice->best) : (double)NAN);
}

Table *advice_guide(const Run *run)
{
    static const Column columns[] = {
        {"digits", CELL_NUMBER},       {"plain arithmetic", CELL_FORMAT},
        {"time / f32's", CELL_NUMBER}, {"exp-heavy", CELL_FORMAT},
        {"time / f32's", CELL_NUMBER}, {NULL, CELL_TEXT},
    };
    Table *table = table_new(
        "The fastest format for so many digits",
        "Each operation keeps that many digits, and times are predicted for the full "
        "device. Plain arithmetic is as many adds as muls; exp-heavy work has an exp to every four "
        "of each. Errors that build up need digits to spare. f16 and ff have a narrow range, and "
        "packed needs two numbers in each thread. fpmap advise takes a mix of your own.",
        columns);
    g_auto(Rows) ops;
    rows_init(&ops, run, "ops");
    g_autoptr(json_t) plain_mix = json_pack("{sisi}", "add", 1, "mul", 1);
    g_autoptr(json_t) heavy_mix = json_pack("{sisisi}", "add", 4, "mul", 4, "exp", 1);
    /* The formats that an unfinished run lacks may be the best ones. */
    const bool whole = run_check_whole(run, NULL);
    for (size_t i = 0; whole && i < G_N_ELEMENTS(guide_digits); i++) {
        const double bits = choice_bits_of_digits(guide_digits[i]);
        g_auto(Choice) plain;
        g_auto(Choice) heavy;
        choice_init(&plain, &ops, (Need){plain_mix, bits, 0});
        choice_init(&heavy, &ops, (Need){heavy_mix, bits, 0});
        if (plain.best || heavy.best) {
            table_begin_line(table, "", false);
            table_cell(table, "%d", guide_digits[i]);
            add_best(table, &plain);
            add_best(table, &heavy);
        }
    }
    return table;
}

static bool is_checkable(const json_t *record)
{
    return record_has(record, "status", "ok") && record_has(record, "sweep", "") &&
           json_is_object(json_object_get(record, "mix")) && record_number(record, "work") > 0 &&
           record_number(record, "seconds") > 0 && record_number(record, "threads") > 0 &&
           !*record_param(record, "accum");
}

static bool is_same_workload(const json_t *record, const json_t *other)
{
    return record_has(record, "suite", record_text(other, "suite")) &&
           record_has(record, "name", record_text(other, "name"));
}

static double measured_cost(const json_t *record)
{
    return record_number(record, "seconds") / record_number(record, "work");
}

/* The ops suite has no rows for a workload's own variants, which differ in their mix. */
static Prediction predict(const Rows *ops, const json_t *record)
{
    const char *variant = record_has(record, "variant", "packed") ? "packed"
                          : record_flag(record, "finite_pairs")   ? "finite"
                                                                  : "default";
    return prediction_make(ops, record_text(record, "format"), variant,
                           json_object_get(record, "mix"), record_number(record, "threads"));
}

static void add_check(Table *table, const Rows *ops, const json_t *record, const json_t *single)
{
    const double predicted = predict(ops, record).nanoseconds / predict(ops, single).nanoseconds;
    const double measured = measured_cost(record) / measured_cost(single);
    if (!isfinite(predicted)) {
        return;
    }
    const bool plain = record_has(record, "variant", "default");
    table_begin_line(table, "", false);
    table_text(table, record_text(record, "name"));
    table_cell(table, "%s%s%s", record_text(record, "format"), plain ? "" : " ",
               plain ? "" : record_text(record, "variant"));
    table_figure(table, predicted);
    table_figure(table, measured);
    table_cell(table, "%.2f", predicted / measured);
}

Table *advice_check(const Run *run)
{
    static const Column columns[] = {
        {"workload", CELL_TEXT},   {"format", CELL_FORMAT}, {"predicted", CELL_NUMBER},
        {"measured", CELL_NUMBER}, {"ratio", CELL_NUMBER},  {NULL, CELL_TEXT},
    };
    Table *table = table_new("Advice against measurement",
                             "Each format's time over f32's, for a unit of work: predicted from "
                             "the ops suite alone, and measured. A ratio above 1 means that the "
                             "format did better than predicted.",
                             columns);
    g_auto(Rows) ops;
    rows_init(&ops, run, "ops");
    g_auto(Rows) workloads;
    rows_init(&workloads, run, "composite apps");
    g_autoptr(GPtrArray) results = run_results(run);
    for (guint i = 0; i < results->len; i++) {
        const json_t *single = results->pdata[i];
        if (!is_checkable(single) || !record_has(single, "format", "f32") ||
            !record_has(single, "variant", "default")) {
            continue;
        }
        for (guint j = 0; j < results->len; j++) {
            const json_t *record = results->pdata[j];
            if (j != i && is_checkable(record) && is_same_workload(record, single)) {
                add_check(table, &ops, record, result_nearest(&workloads, single, record));
            }
        }
    }
    return table;
}
