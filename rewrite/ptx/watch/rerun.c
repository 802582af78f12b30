#include "rewrite/ptx/watch/rerun.h"

#include "rewrite/ptx/watch/recorder.h"

#define PUT(text, ...) g_string_append_printf(text, __VA_ARGS__)
#define AT "[%%fpmap_frame+%u]"

void rerun_init(Rerun *rerun)
{
    *rerun =
        (Rerun){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL), .frame = FRAME_FREE};
}

void rerun_clear(Rerun *rerun)
{
    g_string_free(rerun->body, TRUE);
    g_string_free(rerun->before, TRUE);
    g_string_free(rerun->after, TRUE);
}

/* A predicate is kept as a word. */
static Cell put_store(Rerun *rerun, GString *text, int bits, const char *from)
{
    const guint size = bits == 1 ? 4 : (guint)bits / 8;
    const Cell cell = {(rerun->frame + size - 1) / size * size, bits};
    rerun->frame = cell.offset + size;
    if (bits == 1) {
        PUT(text, "\tselp.b32 %%fpmap_bits0, 1, 0, %s;\n", from);
    }
    PUT(text, "\tst.local.b%u " AT ", %s;\n", 8 * size, cell.offset,
        bits == 1 ? "%fpmap_bits0" : from);
    return cell;
}

static void put_load(GString *text, Cell cell, const char *to)
{
    if (cell.bits == 1) {
        PUT(text, "\tld.local.b32 %%fpmap_bits0, " AT ";\n", cell.offset);
        PUT(text, "\tsetp.ne.b32 %s, %%fpmap_bits0, 0;\n", to);
    } else {
        PUT(text, "\tld.local.b%d %s, " AT ";\n", cell.bits, to, cell.offset);
    }
}

Cell rerun_input(Rerun *rerun, int bits, const char *from)
{
    return put_store(rerun, rerun->before, bits, from);
}

void rerun_output(Rerun *rerun, Cell cell, const char *to)
{
    put_load(rerun->after, cell, to);
}

const char *rerun_load(Rerun *rerun, Cell cell)
{
    const char *spare = spares_take(&rerun->spares, cell.bits);
    put_load(rerun->body, cell, spare);
    return spare;
}

Cell rerun_store(Rerun *rerun, int bits, const char *from)
{
    return put_store(rerun, rerun->body, bits, from);
}

static Cell lane_of(Cell cell, Packing packing, guint lane)
{
    const guint size = (guint)packing.type->size;
    return (Cell){cell.offset && packing.lanes > 1 ? cell.offset + lane * size : cell.offset,
                  8 * (int)size};
}

/* As a double, to where the recorder reads it. */
static void put_argument(Rerun *rerun, guint offset, Cell cell, const Format *type)
{
    GString *text = rerun->body;
    const char *number = cell.offset ? rerun_load(rerun, cell) : "0";
    if (cell.offset && type == TYPE(BF16)) {
        PUT(text, "\tcvt.u32.u16 %%fpmap_bits0, %s;\n", number);
        PUT(text, "\tshl.b32 %%fpmap_bits0, %%fpmap_bits0, 16;\n");
        PUT(text, "\tcvt.f64.f32 %%fpmap_wide, %%fpmap_bits0;\n");
    } else if (cell.offset && type != TYPE(F64)) {
        PUT(text, "\tcvt.f64.%s %%fpmap_wide, %s;\n", type->name, number);
    } else {
        spares_put_move(text, 64, "%fpmap_wide", number);
    }
    PUT(text, "\tst.local.b64 " AT ", %%fpmap_wide;\n", offset);
}

/* A value that was not healed comes back as it went, but for a NaN's payload. */
static void take_result(Rerun *rerun, Cell cell, const Format *type)
{
    GString *text = rerun->body;
    const char *number = spares_take(&rerun->spares, cell.bits);
    PUT(text, "\tld.local.b64 %%fpmap_wide, " AT ";\n", FRAME_RESULT);
    if (type == TYPE(BF16)) {
        PUT(text, "\tcvt.rn.f32.f64 %%fpmap_bits0, %%fpmap_wide;\n");
        PUT(text, "\tshr.u32 %%fpmap_bits0, %%fpmap_bits0, 16;\n");
        PUT(text, "\tcvt.u16.u32 %s, %%fpmap_bits0;\n", number);
    } else if (type != TYPE(F64)) {
        PUT(text, "\tcvt.rn.%s.f64 %s, %%fpmap_wide;\n", type->name, number);
    } else {
        spares_put_move(text, 64, number, "%fpmap_wide");
    }
    PUT(text, "\tst.local.b%d " AT ", %s;\n", cell.bits, cell.offset, number);
}

static void check_lane(Rerun *rerun, const WatchSite *site, const CheckedCells *cells, guint lane)
{
    GString *text = rerun->body;
    const Format *type = site->result.type;
    const Cell result = lane_of(cells->result, site->result, lane);
    const bool splits = site->operand.lanes < site->result.lanes;
    screen_put_start(text);
    screen_put_test(text, rerun_load(rerun, result), (Packing){type, 1}, true);
    for (size_t i = 0; i < G_N_ELEMENTS(cells->conditions); i++) {
        if (cells->conditions[i].offset) {
            const char *condition = rerun_load(rerun, cells->conditions[i]);
            PUT(text, "\tand.pred %s, %s, %s%s;\n", SUSPECT, SUSPECT, cells->negated[i] ? "!" : "",
                condition);
        }
    }
    PUT(text, "\t@!%s bra $fpmap_sound%u_%u;\n", SUSPECT, site->index, lane);
    put_argument(rerun, FRAME_RESULT, result, type);
    for (guint i = 0; i < WATCH_OPERANDS; i++) {
        const Cell operand = !splits  ? cells->operands[i]
                             : i == 0 ? cells->operands[lane]
                                      : (Cell){0};
        put_argument(rerun, FRAME_OPERANDS + 8 * i, lane_of(operand, site->operand, lane),
                     site->operand.type);
    }
    PUT(text, "\tcall " RECORDER ", (%%fpmap_frame, %u);\n", 2 * site->index + (type == TYPE(F16)));
    take_result(rerun, result, type);
    PUT(text, "$fpmap_sound%u_%u:\n", site->index, lane);
}

void rerun_check(Rerun *rerun, const WatchSite *site, const CheckedCells *cells)
{
    for (guint lane = 0; lane < site->result.lanes; lane++) {
        check_lane(rerun, site, cells, lane);
    }
}

static void define(const Rerun *rerun, guint number, GString *text)
{
    PUT(text, ".func fpmap_rerun%u(.param .b64 fpmap_given)\n{\n", number);
    PUT(text, "\t.reg .b64 %%fpmap_frame, %%fpmap_wide;\n");
    spares_declare(&rerun->spares, text);
    PUT(text, "\tld.param.b64 %%fpmap_frame, [fpmap_given];\n\tst.local.b32 " AT ", 0;\n",
        FRAME_HEALED);
    PUT(text, "%s\tret;\n}\n", rerun->body->str);
}

static void call(const Rerun *rerun, guint number, GString *text)
{
    PUT(text, "\tmov.u64 %%fpmap_frame, fpmap_depot;\n%s", rerun->before->str);
    PUT(text, "\tcall fpmap_rerun%u, (%%fpmap_frame);\n", number);
    put_load(text, (Cell){FRAME_HEALED, 1}, SUSPECT);
    PUT(text, "\t@!%s bra $fpmap_unhealed%u;\n", SUSPECT, number);
    PUT(text, "%s$fpmap_unhealed%u:\n", rerun->after->str, number);
}

void rerun_finish(Rerun *rerun, guint number, GString *caller, GString *functions)
{
    const guint largest = MAX(rerun->largest_frame, rerun->frame);
    define(rerun, number, functions);
    call(rerun, number, caller);
    rerun_clear(rerun);
    rerun_init(rerun);
    rerun->largest_frame = largest;
}

void rerun_declare(const Rerun *rerun, GString *caller)
{
    PUT(caller, "\t.local .align 8 .b8 fpmap_depot[%u];\n", MAX(rerun->largest_frame, 1));
    PUT(caller, "\t.reg .b64 %%fpmap_frame;\n");
}
