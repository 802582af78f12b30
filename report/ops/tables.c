#include "core/text.h"
#include "report/draw/fields.h"
#include "report/ops/ops.h"

static const Column class_columns[] = {
    {"format", CELL_TEXT},
    {"variant", CELL_TEXT},
    {"random", CELL_NUMBER},
    {"cancelling", CELL_NUMBER},
    {"wide", CELL_NUMBER},
    {"special", CELL_NUMBER},
    {"worst ordinary input", CELL_LONG},
    {0},
};

static GPtrArray *tabulate(const Rows *rows)
{
    static const FieldColumn columns[] = {
        {"op", CELL_GROUP, "name", cell_text},
        {"format", CELL_FORMAT, "format", cell_text},
        {"variant", CELL_TEXT, "variant", cell_text},
        {"Gop/s", CELL_NUMBER, "gops", cell_figure},
        {"of peak", CELL_NUMBER, "peak_fraction", cell_percent},
        {"cycles", CELL_NUMBER, "latency_cycles", cell_figure},
        {"ns", CELL_NUMBER, "latency_ns", cell_figure},
        {"bits", CELL_NUMBER, "bits", cell_tenths},
        {"max ulp", CELL_NUMBER, "max_ulp", cell_figure},
        {"notes", CELL_TEXT, "", cell_remarks},
        {0},
    };
    const char *about =
        "Cycles and ns are latency. Bits are -log2 of the largest relative error; correct rounding "
        "is at most 0.5 ulp. A wrong result is a NaN, an infinity or a sign of zero that MPFR does "
        "not give.";
    GPtrArray *tables = table_new_list();
    g_ptr_array_add(tables, fields_table("Operations", about, columns, rows->rows, "name"));
    return tables;
}

static void add_class_line(Table *table, const json_t *row)
{
    table_begin_line(table, "", false);
    table_text(table, record_text(row, "format"));
    table_text(table, record_text(row, "variant"));
    for (const Column *column = class_columns + 2; column->kind == CELL_NUMBER; column++) {
        const json_t *errors = json_object_get(json_object_get(row, "classes"), column->heading);
        const double wrong = record_number(errors, "wrong");
        if (wrong > 0) {
            table_cell(table, "%s (%s wrong)", text_figure(record_number(errors, "max_ulp")).text,
                       text_count(wrong).text);
        } else {
            table_figure(table, record_number(errors, "max_ulp"));
        }
    }
    cell_list(table, row, "worst_input");
}

static Table *tabulate_classes(const Rows *rows, const char *name)
{
    Table *table = table_new("Largest error in ulps for each class of operand, and the worst input",
                             "", class_columns);
    FOR_EACH (const json_t, row, rows->rows) {
        if (record_has(row, "name", name) && json_object_get(row, "classes")) {
            add_class_line(table, row);
        }
    }
    return table;
}

static const Term terms[] = {
    {"packed", "two 16-bit numbers in one instruction"},
    {"fast", "an approximate or careless method, which trades bits for speed"},
    {"finite",
     "ff's or dd's operation with no infinities or signed zeros, for data that stay in range"},
    {"ieee", "ff's or dd's operation with infinities and signed zeros, asked for by that name"},
    {"host-mpfr", "MPFR at the same width, on all the host's cores"},
    {"host-gmp", "the same with GMP's floats, which do not round correctly"},
    {0},
};

const Chapter ops_chapter = {
    .suite = "ops",
    .heading = "Operations",
    .about = "One operation at a time, on numbers that stay in registers, so memory plays no part. "
             "Errors are the largest on a seeded sample, against MPFR, a library of correctly "
             "rounded arithmetic.",
    .terms = terms,
    .findings = ops_findings,
    .headlines = 7,
    .figures = ops_figures,
    .tables = tabulate,
    .details = tabulate_classes,
};
