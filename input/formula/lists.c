#include "input/formula/lists.h"

#include <string.h>

#include "input/bounds.h"
#include "input/formula/scanner.h"

typedef struct {
    Span text;
    const char *next;
    GError **error;
} Reader;

void datum_free(Datum *datum)
{
    g_clear_pointer(&datum->items, g_ptr_array_unref);
    g_free(datum);
}

static Datum *datum_new(const char *start, const char *end, bool list)
{
    const Datum datum = {{start, end},
                         list ? g_ptr_array_new_with_free_func((GDestroyNotify)datum_free) : NULL};
    return g_memdup2(&datum, sizeof datum);
}

bool datum_is(const Datum *datum, const char *word)
{
    return span_length(datum->text) == strlen(word) &&
           memcmp(datum->text.start, word, strlen(word)) == 0;
}

char *datum_text(const Datum *datum)
{
    const bool quoted = *datum->text.start == '"';
    GString *text = g_string_new(NULL);
    for (const char *next = datum->text.start + quoted; next < datum->text.end - quoted; next++) {
        next += quoted && *next == '\\';
        g_string_append_c(text, *next);
    }
    return g_string_free(text, FALSE);
}

static bool refuse(const Reader *reader, const char *at, const char *reason)
{
    g_autofree char *place = scanner_place(reader->text, at);
    return FAIL(reader->error, FAULT_INPUT, "%s: %s", place, reason);
}

static bool is_blank(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT || c == 0x1a;
}

/* Whether anything is left. */
static bool skip_blanks(Reader *reader)
{
    bool comment = false;
    for (; reader->next < reader->text.end; reader->next = g_utf8_next_char(reader->next)) {
        comment = (comment || *reader->next == ';') && !strchr("\r\n", *reader->next);
        if (!comment && !is_blank(reader->next)) {
            return true;
        }
    }
    return false;
}

static bool pass_word(Reader *reader)
{
    const char *start = reader->next;
    const char *end = reader->text.end;
    if (*start != '"') {
        while (reader->next < end && !is_blank(reader->next) && !strchr("()[];\"", *reader->next)) {
            reader->next = g_utf8_next_char(reader->next);
        }
        return true;
    }
    for (reader->next++; reader->next < end && *reader->next != '"'; reader->next++) {
        reader->next += *reader->next == '\\' && reader->next + 1 < end;
    }
    return reader->next++ < end || refuse(reader, start, "this string has no closing quote");
}

static bool read_items(Reader *reader, Datum *list, int depth)
{
    const char *open = list->text.start;
    if (depth > LIMIT_NESTING) {
        g_autofree char *reason =
            g_strdup_printf("past the limit of %d levels of nesting", LIMIT_NESTING);
        return refuse(reader, open, reason);
    }
    while (skip_blanks(reader)) {
        const char *start = reader->next;
        if (*start == ')' || *start == ']') {
            reader->next++;
            return (depth > 0 && *start == (*open == '(' ? ')' : ']')) ||
                   refuse(reader, start, "this bracket closes none of its kind");
        }
        const bool opens = *start == '(' || *start == '[';
        reader->next += opens;
        if (!opens && !pass_word(reader)) {
            return false;
        }
        Datum *item = datum_new(start, reader->next, opens);
        g_ptr_array_add(list->items, item);
        if (opens && !read_items(reader, item, depth + 1)) {
            return false;
        }
    }
    return depth == 0 || refuse(reader, open, "this bracket is never closed");
}

Datum *lists_parse(Span text, GError **error)
{
    Reader reader = {text, text.start, error};
    g_autoptr(Datum) all = datum_new(text.start, text.start, true);
    return read_items(&reader, all, 0) ? g_steal_pointer(&all) : NULL;
}
