#include "report/instructions/instructions.h"
#include "report/instructions/kinds.h"
#include "report/mix.h"

enum {
    MNEMONICS_SHOWN = 3
};

static void begin_line(Table *table, const json_t *row, const char *group)
{
    table_begin_line(table, group, record_has(row, "status", "failed"));
    table_text(table, record_text(row, "name"));
}

static void add_subnormals(Table *table, const json_t *row)
{
    g_autofree char *subnormals = kinds_subnormals(row);
    table_text(table, subnormals);
}

static void add_answer(Table *table, const json_t *row, const char *field)
{
    const json_t *answer = json_object_get(row, field);
    table_text(table, !answer ? "" : json_is_true(answer) ? "yes" : "no");
}

static void add_instruction(Table *table, const json_t *row)
{
    g_autofree char *code = mix_describe(json_object_get(row, "code"), MNEMONICS_SHOWN);
    begin_line(table, row, record_text(row, "operation"));
    table_figure(table, record_number(row, "gops"));
    table_figure(table, record_number(row, "per_clock"));
    table_tenths(table, 100 * record_number(row, "peak_fraction"), "%");
    table_tenths(table, record_number(row, "latency_cycles"), "");
    table_figure(table, record_number(row, "max_ulp"));
    add_subnormals(table, row);
    table_remarks(table, row);
    table_text(table, code);
}

static Table *tabulate_instructions(const Rows *rows)
{
    static const Column columns[] = {
        {"instruction", CELL_TEXT}, {"Gop/s", CELL_NUMBER},
        {"a clock", CELL_NUMBER},   {"of peak", CELL_NUMBER},
        {"cycles", CELL_NUMBER},    {"max ulp", CELL_NUMBER},
        {"subnormals", CELL_TEXT},  {"notes", CELL_TEXT},
        {"compiles to", CELL_LONG}, {0},
    };
    Table *table = table_new(
        "Instructions",
        "A clock is results in one clock of one multiprocessor or core; a packed instruction gives "
        "a result for each lane. Cycles are latency. An approximation's error is over a range "
        "where "
        "it is well behaved.",
        columns);
    g_autoptr(GPtrArray) all = kinds_select(rows, KIND_INSTRUCTION, false);
    g_autoptr(GPtrArray) operations = rows_distinct(all, "operation");
    for (guint k = 0; k < operations->len; k++) {
        for (guint i = 0; i < all->len; i++) {
            if (record_has(all->pdata[i], "operation", operations->pdata[k])) {
                add_instruction(table, all->pdata[i]);
            }
        }
    }
    return table;
}

static Table *tabulate_slow_paths(const Rows *rows)
{
    static const Column columns[] = {
        {"instruction", CELL_TEXT}, {"operands", CELL_TEXT},
        {"cycles", CELL_NUMBER},    {"times longer", CELL_NUMBER},
        {"Gop/s", CELL_NUMBER},     {"times slower", CELL_NUMBER},
        {"notes", CELL_TEXT},       {0},
    };
    Table *table = table_new("Slow paths",
                             "Each is beside the same instruction on ordinary operands. Tiny "
                             "operands are in the lowest normal binades, and huge ones in the "
                             "highest but one.",
                             columns);
    g_autoptr(GPtrArray) all = kinds_select(rows, KIND_SLOW_PATH, false);
    for (guint i = 0; i < all->len; i++) {
        const json_t *row = all->pdata[i];
        const json_t *ordinary = kinds_ordinary(rows, row);
        const double cycles = record_number(row, "latency_cycles");
        if (record_has(row, "status", "unsupported")) {
            continue;
        }
        begin_line(table, row, "");
        table_text(table, kinds_operands(row));
        table_tenths(table, cycles, "");
        table_figure(table, cycles / record_number(ordinary, "latency_cycles"));
        table_figure(table, record_number(row, "gops"));
        table_figure(table, record_number(ordinary, "gops") / record_number(row, "gops"));
        table_remarks(table, row);
    }
    return table;
}

static void add_count(Table *table, const json_t *row, const char *field)
{
    if (json_object_get(row, field)) {
        table_cell(table, "%.0f", record_number(row, field));
    } else {
        table_text(table, "");
    }
}

static Table *tabulate_matrices(const Rows *rows)
{
    static const Column columns[] = {
        {"instruction", CELL_TEXT},
        {"TFLOP/s", CELL_NUMBER},
        {"of peak", CELL_NUMBER},
        {"cycles", CELL_NUMBER},
        {"operand bits", CELL_NUMBER},
        {"sum bits", CELL_NUMBER},
        {"subnormals", CELL_TEXT},
        {"notes", CELL_TEXT},
        {"sum rounds", CELL_TEXT},
        {"operands round", CELL_TEXT},
        {0},
    };
    Table *table = table_new(
        "Tensor cores",
        "A multiply-add is two FLOP, and the peak is the card's dense one at the measured clock. "
        "Operand bits are how many of a significand take part; sum bits, how many the running sum "
        "keeps before its result is rounded.",
        columns);
    g_autoptr(GPtrArray) all = kinds_select(rows, KIND_MATRIX, false);
    for (guint i = 0; i < all->len; i++) {
        const json_t *row = all->pdata[i];
        begin_line(table, row, "");
        table_figure(table, 2e-3 * record_number(row, "gops"));
        table_tenths(table, 100 * record_number(row, "peak_fraction"), "%");
        table_tenths(table, record_number(row, "latency_cycles"), "");
        add_count(table, row, "significand_bits");
        add_count(table, row, "accumulator_bits");
        add_subnormals(table, row);
        table_remarks(table, row);
        table_text(table, record_text(row, "sum_rounding"));
        table_text(table, record_text(row, "operand_rounding"));
    }
    return table;
}

static Table *tabulate_source(const Rows *rows)
{
    static const Column columns[] = {
        {"format", CELL_FORMAT},
        {"operator", CELL_TEXT},
        {"subnormals", CELL_TEXT},
        {"fused", CELL_TEXT},
        {"through f32", CELL_TEXT},
        {"notes", CELL_TEXT},
        {0},
    };
    Table *table = table_new("Operators in source code",
                             "What a kernel gets in this run's compile modes. mul-add is x * y + z "
                             "as written, and fma the function.",
                             columns);
    g_autoptr(GPtrArray) all = kinds_select(rows, KIND_SOURCE, false);
    for (guint i = 0; i < all->len; i++) {
        const json_t *row = all->pdata[i];
        g_autofree char *name = kinds_operator(row);
        table_begin_line(table, "", record_has(row, "status", "failed"));
        table_text(table, record_text(row, "format"));
        table_text(table, name);
        add_subnormals(table, row);
        add_answer(table, row, "fused");
        add_answer(table, row, "through_f32");
        table_remarks(table, row);
    }
    return table;
}

static GPtrArray *tabulate(const Rows *rows)
{
    GPtrArray *tables = table_new_list();
    g_ptr_array_add(tables, tabulate_instructions(rows));
    g_ptr_array_add(tables, tabulate_slow_paths(rows));
    g_ptr_array_add(tables, tabulate_matrices(rows));
    g_ptr_array_add(tables, tabulate_source(rows));
    return tables;
}

const Chapter instructions_chapter = {
    .suite = "instructions",
    .heading = "Instructions",
    .about = "The device's own instructions, one at a time: how fast each is, and what it does "
             "with subnormal numbers and with rounding, against MPFR.",
    .findings = instructions_findings,
    .headlines = 1,
    .figures = instructions_figures,
    .tables = tabulate,
};
