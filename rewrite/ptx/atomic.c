/*
 * The usual loop reads the cell, adds, and swaps the sum in unless the cell has changed meanwhile.
 * With a whole grid adding to one cell, each success makes every other thread start again, and the
 * kernel never finishes. So the lanes of a warp that share a cell add their values one after
 * another, each sum rounded, and one of them swaps for all. A warp that loses the race sleeps for
 * twice as long as the last time. The result is that of real atomics in one of their possible
 * orders.
 */
#include "rewrite/ptx/atomic.h"

#include <string.h>

/* In nanoseconds. At the longest, a few hundred of a large GPU's warps are awake. */
#define FIRST_PAUSE "64"
#define LONGEST_PAUSE "262144"

/* The words in <> are filled in. The steps of one addition come between the two halves. */
static const char before_sum[] =
    "\t{\n"
    "\t.reg .b<ADDRESS_BITS> %fpmap_cell;\n"
    "\t.reg .b<BITS> %fpmap_seen, %fpmap_found, %fpmap_returned, " PTX_RUNNING_SUM ";\n"
    "\t.reg .b32 %fpmap_peers, %fpmap_waiting, %fpmap_lane, %fpmap_leader, %fpmap_turn;\n"
    "\t.reg .b32 %fpmap_pause, %fpmap_low, %fpmap_high;\n"
    "\t.reg .pred %fpmap_leads, %fpmap_test;\n"
    "\t<TAKE_BASE> %fpmap_cell, <BASE>;\n"
    "\tactivemask.b32 %fpmap_peers;\n"
    "\tmatch.any.sync.b<ADDRESS_BITS> %fpmap_peers, %fpmap_cell, %fpmap_peers;\n"
    "\tmov.u32 %fpmap_lane, %laneid;\n"
    "\tbfind.u32 %fpmap_leader, %fpmap_peers;\n"
    "\tsetp.eq.u32 %fpmap_leads, %fpmap_lane, %fpmap_leader;\n"
    "\tmov.u32 %fpmap_pause, " FIRST_PAUSE ";\n"
    "$fpmap_attempt<ID>:\n"
    "\tld.volatile<SPACE>.b<BITS> " PTX_RUNNING_SUM ", <CELL>;\n"
    "\tmov.b32 %fpmap_turn, %fpmap_leader;\n"
    "<BROADCAST>"
    "\tmov.b<BITS> %fpmap_seen, " PTX_RUNNING_SUM ";\n"
    "\tmov.b32 %fpmap_waiting, %fpmap_peers;\n"
    "$fpmap_add<ID>:\n"
    "\tbfind.u32 %fpmap_turn, %fpmap_waiting;\n"
    "\tsetp.eq.u32 %fpmap_test, %fpmap_lane, %fpmap_turn;\n"
    "\t@%fpmap_test mov.b<BITS> %fpmap_returned, " PTX_RUNNING_SUM ";\n";

static const char after_sum[] =
    "\tmov.b<BITS> " PTX_RUNNING_SUM ", <SUM>;\n"
    "<BROADCAST>"
    "\tshl.b32 %fpmap_turn, 1, %fpmap_turn;\n"
    "\txor.b32 %fpmap_waiting, %fpmap_waiting, %fpmap_turn;\n"
    "\tsetp.ne.u32 %fpmap_test, %fpmap_waiting, 0;\n"
    "\t@%fpmap_test bra $fpmap_add<ID>;\n"
    "\tmov.b<BITS> %fpmap_found, %fpmap_seen;\n"
    "\t@%fpmap_leads atom<ORDER><SPACE>.cas.b<BITS> %fpmap_found, <CELL>, "
    "%fpmap_seen, " PTX_RUNNING_SUM ";\n"
    "\tsetp.eq.b<BITS> %fpmap_test, %fpmap_found, %fpmap_seen;\n"
    "\tvote.sync.all.pred %fpmap_test, %fpmap_test, %fpmap_peers;\n"
    "\t@%fpmap_test bra $fpmap_added<ID>;\n"
    "\tnanosleep.u32 %fpmap_pause;\n"
    "\tshl.b32 %fpmap_pause, %fpmap_pause, 1;\n"
    "\tmin.u32 %fpmap_pause, %fpmap_pause, " LONGEST_PAUSE ";\n"
    "\tbra $fpmap_attempt<ID>;\n"
    "$fpmap_added<ID>:\n"
    "<RETURN>"
    "\t}\n";

/* Each gives all the peers the running sum of the lane whose turn it is. */
static const char broadcast_float[] = "\tshfl.sync.idx.b32 " PTX_RUNNING_SUM ", " PTX_RUNNING_SUM
                                      ", %fpmap_turn, 31, %fpmap_peers;\n";

static const char broadcast_double[] =
    "\tmov.b64 {%fpmap_low, %fpmap_high}, " PTX_RUNNING_SUM ";\n"
    "\tshfl.sync.idx.b32 %fpmap_low, %fpmap_low, %fpmap_turn, 31, %fpmap_peers;\n"
    "\tshfl.sync.idx.b32 %fpmap_high, %fpmap_high, %fpmap_turn, 31, %fpmap_peers;\n"
    "\tmov.b64 " PTX_RUNNING_SUM ", {%fpmap_low, %fpmap_high};\n";

/* Those of an opcode's modifiers that are among some names, each with its dot. */
static char *modifiers_among(const char *opcode, const char *names)
{
    g_auto(GStrv) words = g_strsplit(opcode, ".", -1);
    GString *kept = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *stem = g_strndup(*word, strcspn(*word, ":"));
        if (ptx_has(names, stem)) {
            g_string_append_printf(kept, ".%s", *word);
        }
    }
    return g_string_free(kept, FALSE);
}

static void put_filled(Translation *translation, const char *pattern, const Statement *statement,
                       const Site *site)
{
    const char *opcode = statement->opcode;
    const bool returns = ptx_is(opcode, "atom") && strcmp(statement->operands[0], "_") != 0;
    const bool shared = ptx_has(opcode, "shared");
    const bool wide = ptx_has(opcode, "f64");
    const char *cell = statement->operands[ptx_is(opcode, "atom")];
    g_autofree char *base = ptx_next_word(&(const char *){cell});
    const bool in_register = base && *base == '%'; /* of either width, and cvt takes both */
    g_autofree char *id = g_strdup_printf("%u", site->steps.first);
    g_autofree char *sum = g_strdup_printf("%%fpmap%u", g_array_index(site->results, StepId, 0));
    g_autofree char *space = modifiers_among(opcode, "global shared");
    g_autofree char *order =
        modifiers_among(opcode, "relaxed acquire release acq_rel cta cluster gpu sys");
    g_autofree char *handing_back =
        g_strdup_printf("\tmov.b<BITS> %s, %%fpmap_returned;\n", statement->operands[0]);
    const char *const fillings[][2] = {
        {"<BROADCAST>", wide ? broadcast_double : broadcast_float},
        {"<RETURN>", returns ? handing_back : ""},
        {"<BITS>", wide ? "64" : "32"},
        {"<ADDRESS_BITS>", shared ? "32" : "64"},
        {"<TAKE_BASE>", !shared       ? "mov.u64"
                        : in_register ? "cvt.u32.u32"
                                      : "mov.u32"},
        {"<BASE>", base ? base : ""},
        {"<CELL>", cell},
        {"<SPACE>", space},
        {"<ORDER>", order},
        {"<SUM>", sum},
        {"<ID>", id},
    };
    g_autoptr(GString) text = g_string_new(pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(fillings); i++) {
        g_string_replace(text, fillings[i][0], fillings[i][1], 0);
    }
    g_string_append(translation->text, text->str);
}

void atomic_translate(Translation *translation, const Statement *statement, const Site *site)
{
    put_filled(translation, before_sum, statement, site);
    translate_steps(translation, site->steps);
    put_filled(translation, after_sum, statement, site);
}
