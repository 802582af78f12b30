#include "formats/range.h"

#include <math.h>
#include <string.h>

static bool parse_end(char *text, double *end)
{
    const bool has_sign = *g_strstrip(text) == '-' || *text == '+';
    if (g_ascii_strcasecmp(text + has_sign, "pi") == 0) {
        *end = *text == '-' ? -G_PI : G_PI;
        return true;
    }
    char *rest = NULL;
    *end = g_ascii_strtod(text, &rest);
    return rest != text && !*rest && !isnan(*end) &&
           (errno != ERANGE || (isfinite(*end) && *end != 0));
}

static bool parse_one(const char *text, const char *whole, Range *range, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(text, ":", -1);
    if (g_strv_length(ends) != 2 || !parse_end(ends[0], &range->low) ||
        !parse_end(ends[1], &range->high)) {
        return FAIL(error, FAULT_INPUT,
                    "a range is LO:HI, or LO:HI,LO:HI for two arguments, in numbers that a double "
                    "holds; not '%.80s'",
                    whole);
    }
    if (range->low == 0 && range->high == 0) {
        *range = (Range){-0.0, 0};
    }
    return (range->low <= range->high && range->low < HUGE_VAL && range->high > -HUGE_VAL) ||
           FAIL(error, FAULT_INPUT,
                "the range %.80s is empty: no finite number is from %g up to %g", text, range->low,
                range->high);
}

bool range_parse(const char *text, Range ranges[2], GError **error)
{
    g_auto(GStrv) parts = g_strsplit(*text ? text : " ", ",", 2);
    return parse_one(parts[0], text, &ranges[0], error) &&
           parse_one(parts[parts[1] != NULL], text, &ranges[1], error);
}

static void append_end(GString *text, const char *before, double end)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", end);
    if (g_ascii_strtod(digits, NULL) != end) {
        g_ascii_dtostr(digits, sizeof digits, end);
    }
    g_string_append_printf(text, "%s%s", before,
                           fabs(end) == G_PI ? (end < 0 ? "-pi" : "pi") : digits);
}

char *range_text(const Range *ranges, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        append_end(text, i > 0 ? "," : "", ranges[i].low);
        append_end(text, ":", ranges[i].high);
    }
    return g_string_free(text, FALSE);
}
