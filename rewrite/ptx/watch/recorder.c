#include "rewrite/ptx/watch/recorder.h"

#include "rewrite/steps.h"

G_STATIC_ASSERT(FRAME_RESULT == 0 && ENTRY_OPERANDS == ENTRY_RESULT + 2);

/*
 * The words in <> are filled in. A birth that is known needs only loads that the cache answers. No
 * name here may be one that a kernel could have, or ptxas crashes.
 */
static const char model[] =
    ".func " RECORDER "(.param .b64 fpmap_frame, .param .b32 fpmap_site)\n"
    "{\n"
    "\t.reg .pred %test, %nan, %late;\n"
    "\t.reg .b32 %site, %kind, %bit, %word, %worst, %low, %high, %count, %size;\n"
    "\t.reg .b64 %frame, %block, %place, %stamp, %wide;\n"
    "\tld.param.b64 %frame, [fpmap_frame];\n"
    "\tld.param.b32 %site, [fpmap_site];\n"
    "\tmov.b32 %worst, 0;\n"
    "\tmov.b64 %place, %frame;\n"
    "\tadd.u64 %wide, %frame, <HEALED>-<OPERANDS>;\n"
    "$fpmap_classify:\n"
    "\t.pragma \"nounroll\";\n"
    "\tld.local.b32 %word, [%place+<OPERANDS>+4];\n"
    "\tand.b32 %word, %word, 0x7fffffff;\n"
    "\tmax.u32 %worst, %worst, %word;\n"
    "\tadd.u64 %place, %place, 8;\n"
    "\tsetp.ne.u64 %test, %place, %wide;\n"
    "\t@%test bra $fpmap_classify;\n"
    "\tld.local.b32 %word, [%frame+4];\n"
    "\tand.b32 %word, %word, 0x7fffffff;\n"
    "\tsetp.gt.u32 %nan, %word, 0x7ff00000;\n"
    "\tselp.u32 %kind, <NAN>, <INFINITY>, %nan;\n"
    "\tsetp.ge.u32 %test, %worst, 0x7ff00000;\n"
    "\t@%test mov.u32 %kind, <NAN_OF_INFINITY>;\n"
    "\tmin.u32 %word, %word, 0x7ff00001;\n"
    "\tmax.u32 %worst, %worst, 0x7fefffff;\n"
    "\tsetp.le.u32 %test, %word, %worst;\n"
    "\t@%test bra $fpmap_done;\n"

    "\tmov.u64 %block, " CONTROL_VARIABLE ";\n"
    "\tmov.u64 %stamp, %gridid;\n"
    "\tcvt.u32.u64 %low, %stamp;\n"
    "\tld.global.u32 %high, [%block+<EPOCH>];\n"
    "\tmov.b64 %stamp, {%low, %high};\n"
    "\tld.global.u32 %low, [%block+<FROM>];\n"
    "\tld.global.u32 %high, [%block+<FROM>+4];\n"
    "\tmov.b64 %wide, {%low, %high};\n"
    "\tsetp.lt.u64 %test, %stamp, %wide;\n"
    "\t@%test bra $fpmap_done;\n"
    "\tld.global.u32 %low, [%block+<TO>];\n"
    "\tld.global.u32 %high, [%block+<TO>+4];\n"
    "\tmov.b64 %wide, {%low, %high};\n"
    "\tsetp.gt.u64 %late, %stamp, %wide;\n"

    "\tshl.b32 %bit, 1, %kind;\n"
    "\tshr.u32 %word, %site, 1;\n"
    "\tmad.wide.u32 %place, %word, 4, %block;\n"
    "\tld.global.u32 %word, [%place+<SITES>];\n"
    "\tand.b32 %word, %word, %bit;\n"
    "\tsetp.ne.u32 %test, %word, 0;\n"
    "\t@%test bra $fpmap_logged;\n"
    "\tld.volatile.global.u32 %word, [%place+<SITES>];\n"
    "\tand.b32 %word, %word, %bit;\n"
    "\tsetp.eq.u32 %test, %word, 0;\n"
    "\t@%test atom.global.or.b32 %word, [%place+<SITES>], %bit;\n"
    "\tand.b32 %word, %word, %bit;\n"
    "\tsetp.ne.u32 %test, %word, 0;\n"
    "\t@%test bra $fpmap_logged;\n"
    "\tatom.global.add.u32 %word, [%block+<CLAIMED>], 1;\n"
    "\tsetp.ge.u32 %test, %word, <MOST_BIRTHS>;\n"
    "\t@%test bra $fpmap_logged;\n"

    "\tmad.wide.u32 %place, %word, <ENTRY_BYTES>, %block;\n"
    "\tmov.u64 %wide, %gridid;\n"
    "\tst.global.u32 [%place+<STAMP>], %wide;\n"
    "\tld.volatile.global.u32 %word, [%block+<EPOCH>];\n"
    "\tst.global.u32 [%place+<STAMP>+4], %word;\n"
    "<FIND_THREAD>"
    "\tmov.b64 {%low, %high}, %wide;\n"
    "\tst.global.u32 [%place+<THREAD>], %low;\n"
    "\tst.global.u32 [%place+<THREAD>+4], %high;\n"
    "\tmov.b32 %count, 0;\n"
    "$fpmap_copy:\n"
    "\t.pragma \"nounroll\";\n"
    "\tmad.wide.u32 %wide, %count, 1, %frame;\n"
    "\tld.local.b32 %word, [%wide];\n"
    "\tst.global.u32 [%place+<RESULT>], %word;\n"
    "\tadd.u64 %place, %place, 4;\n"
    "\tadd.u32 %count, %count, 4;\n"
    "\tsetp.ne.u32 %test, %count, <HEALED>;\n"
    "\t@%test bra $fpmap_copy;\n"
    "\tshr.u32 %word, %site, 1;\n"
    "\tmad.lo.u32 %word, %word, <KINDS>, %kind;\n"
    "\tadd.u32 %word, %word, 1;\n"
    "\tmembar.gl;\n"
    "\tst.global.u32 [%place+<NAME>-<HEALED>], %word;\n"
    "\tmembar.gl;\n"
    "\tmov.u64 %block, " CONTROL_VARIABLE ";\n"
    "\tred.global.add.u32 [%block+<LOGGED>], 1;\n"

    "$fpmap_logged:\n"
    "\tmov.u64 %block, " CONTROL_VARIABLE ";\n"
    "\tld.global.u32 %bit, [%block+<HEALS>];\n"
    "\tshr.u32 %word, %site, 1;\n"
    "\tmad.wide.u32 %place, %word, 4, %block;\n"
    "\tld.global.u32 %word, [%place+<SITES>];\n"
    "\tshr.u32 %word, %word, <KEPT_SHIFT>;\n"
    "\tnot.b32 %word, %word;\n"
    "\t@!%late and.b32 %bit, %bit, %word;\n"
    "\tbfe.u32 %bit, %bit, %kind, 1;\n"
    "\tsetp.eq.u32 %test, %bit, 0;\n"
    "\t@%test bra $fpmap_done;\n"
    "\tand.b32 %word, %site, 1;\n"
    "\tsetp.ne.u32 %test, %word, 0;\n"
    "\tselp.b32 %high, <LARGE_HALF>, <LARGE>, %test;\n"
    "\tld.local.b32 %word, [%frame+4];\n"
    "\tand.b32 %word, %word, 0x80000000;\n"
    "\tor.b32 %high, %high, %word;\n"
    "\t@%nan mov.b32 %high, <ONE>;\n"
    "\tst.local.b32 [%frame], 0;\n"
    "\tst.local.b32 [%frame+4], %high;\n"
    "\tst.local.b32 [%frame+<HEALED>], 1;\n"
    "$fpmap_done:\n"
    "\tret;\n"
    "}\n";

/* Into `wide`. */
static char *find_thread(void)
{
    static const char *const levels[][2] = {{"ctaid", "nctaid"}, {"tid", "ntid"}};
    GString *text = g_string_new("\tmov.b32 %count, 0;\n");
    for (int i = 0; i < 6; i++) {
        g_string_append_printf(text, "\tmov.u32 %%size, %%%s.%c;\n\tmov.u32 %%word, %%%s.%c;\n",
                               levels[i / 3][1], "zyx"[i % 3], levels[i / 3][0], "zyx"[i % 3]);
        g_string_append(text, i < 5 ? "\tmad.lo.u32 %count, %count, %size, %word;\n"
                                    : "\tcvt.u64.u32 %wide, %word;\n"
                                      "\tmad.wide.u32 %wide, %count, %size, %wide;\n");
    }
    return g_string_free(text, FALSE);
}

static long high_word(double value)
{
    return (long)(steps_encode(STEP_F64, value) >> 32);
}

void recorder_define(GString *text)
{
    const struct {
        const char *name;
        long value;
    } numbers[] = {
        {"<INFINITY>", BIRTH_INFINITY},
        {"<NAN>", BIRTH_NAN},
        {"<NAN_OF_INFINITY>", BIRTH_NAN_OF_INFINITY},
        {"<KINDS>", BIRTH_KINDS},
        {"<KEPT_SHIFT>", WATCH_KEPT_SHIFT},
        {"<MOST_BIRTHS>", WATCH_MOST_BIRTHS},
        {"<ONE>", high_word(1)},
        {"<LARGE>", high_word(WATCH_LARGE)},
        {"<LARGE_HALF>", high_word(WATCH_LARGE_HALF)},
        {"<OPERANDS>", FRAME_OPERANDS},
        {"<HEALED>", FRAME_HEALED},
        {"<EPOCH>", 4L * CONTROL_EPOCH},
        {"<LOGGED>", 4L * WATCH_LOGGED},
        {"<CLAIMED>", 4L * WATCH_CLAIMED},
        {"<HEALS>", 4L * WATCH_HEALS},
        {"<FROM>", 4L * WATCH_FROM},
        {"<TO>", 4L * WATCH_TO},
        {"<SITES>", 4L * WATCH_SITES},
        {"<ENTRY_BYTES>", 4L * ENTRY_WORDS},
        {"<NAME>", 4L * (WATCH_LOG + ENTRY_NAME)},
        {"<STAMP>", 4L * (WATCH_LOG + ENTRY_STAMP)},
        {"<THREAD>", 4L * (WATCH_LOG + ENTRY_THREAD)},
        {"<RESULT>", 4L * (WATCH_LOG + ENTRY_RESULT)},
    };
    g_autoptr(GString) function = g_string_new(model);
    g_autofree char *thread = find_thread();
    g_string_replace(function, "<FIND_THREAD>", thread, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *number = g_strdup_printf("%ld", numbers[i].value);
        g_string_replace(function, numbers[i].name, number, 0);
    }
    g_string_append(text, function->str);
}
