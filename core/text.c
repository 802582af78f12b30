#include "core/text.h"

#include <math.h>
#include <string.h>

enum {
    SLUG_LIMIT = 80
};

char *text_one_line(const char *text)
{
    char *line = g_utf8_make_valid(text, -1);
    for (char *c = line; *c; c++) {
        if (g_ascii_iscntrl(*c)) {
            *c = ' ';
        }
    }
    return g_strstrip(line);
}

char *text_slug(const char *text)
{
    GString *slug = g_string_new(NULL);
    for (const char *c = text; *c && slug->len < SLUG_LIMIT; c++) {
        if (!g_ascii_isalnum(*c)) {
            continue;
        }
        if (slug->len > 0 && !g_ascii_isalnum(c[-1])) {
            g_string_append_c(slug, '-');
        }
        g_string_append_c(slug, g_ascii_tolower(*c));
    }
    return g_string_free(slug, FALSE);
}

void text_list_add(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", item);
}

void text_list_printf(GString *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(list, list->len > 0 ? ", " : "");
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}

static void expand(GPtrArray *words, const char *pattern)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        g_ptr_array_add(words, g_strdup(pattern));
        return;
    }
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    const char *end = open;
    for (int depth = 0; end == open || depth > 0; end++) {
        depth += (*end == '{') - (*end == '}');
        if (end == open || depth == 0 || (depth == 1 && *end == ',')) {
            g_ptr_array_add(starts, (char *)end + 1);
        }
    }
    for (guint i = 0; i + 1 < starts->len; i++) {
        const char *choice = starts->pdata[i];
        const int length = (int)((const char *)starts->pdata[i + 1] - choice) - 1;
        g_autofree char *chosen =
            g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern, length, choice, end);
        expand(words, chosen);
    }
}

GPtrArray *text_expand_braces(const char *pattern)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    expand(words, pattern);
    return words;
}

Figure text_exact(double value)
{
    Figure figure = {"nan"};
    for (int digits = 15; digits <= 17 && !isnan(value); digits++) {
        g_snprintf(figure.text, sizeof figure.text, "%.*g", digits, value);
        if (g_ascii_strtod(figure.text, NULL) == value) {
            break;
        }
    }
    return figure;
}

Figure text_count(double value)
{
    char digits[24];
    const int length = g_snprintf(digits, sizeof digits, "%.0f", fmin(fabs(value), 1e15));
    Figure figure = {{0}};
    char *end = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *end++ = ',';
        }
        *end++ = digits[i];
    }
    return figure;
}

Figure text_figure(double value)
{
    Figure figure = {"-"};
    if (value >= 99.95 && value < 1e7) {
        figure = text_count(value);
    } else if (value == 0) {
        g_strlcpy(figure.text, "0", sizeof figure.text);
    } else if (!isnan(value)) {
        g_snprintf(figure.text, sizeof figure.text, "%#.3g", value);
    }
    return figure;
}

Figure text_bytes(double bytes)
{
    Figure figure;
    g_autofree char *size = g_format_size_full((guint64)bytes, G_FORMAT_SIZE_IEC_UNITS);
    g_strlcpy(figure.text, size, sizeof figure.text);
    return figure;
}

void text_add_comment(GString *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_one_line(text);
    g_string_append_printf(source, "// %s\n", g_strchomp(g_strdelimit(line, "\\", '/')));
}
