/* The edits say which lines change, so the diff needs no search for what is common. */
#include "tune/program/edit/edits.h"

#include <string.h>

enum {
    CONTEXT_LINES = 3
};

static void clear_edit(void *edit)
{
    g_free(((Edit *)edit)->text);
}

GArray *edits_new(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

void edits_add(GArray *edits, const SourceFile *file, guint begin, guint end, const char *format,
               ...)
{
    FOR_EACH (const Edit, edit, edits) {
        if (edit->file == file && edit->begin < end && begin < edit->end) {
            return;
        }
    }
    if (file->original) {
        va_list arguments;
        va_start(arguments, format);
        g_array_append_vals(edits, &(Edit){file, begin, end, g_strdup_vprintf(format, arguments)},
                            1);
        va_end(arguments);
    }
}

static int compare_edits(const void *first, const void *second)
{
    const Edit *a = first;
    const Edit *b = second;
    return a->file != b->file     ? strcmp(a->file->name, b->file->name)
           : a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                  : (a->end > b->end) - (a->end < b->end);
}

void edits_sort(GArray *edits)
{
    g_array_sort(edits, compare_edits);
}

static char *apply_between(const char *text, guint begin, guint end, const Edit *edits, guint count)
{
    GString *result = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_string_append_len(result, text + begin, edits[i].begin - begin);
        g_string_append(result, edits[i].text);
        begin = edits[i].end;
    }
    return g_string_free(g_string_append_len(result, text + begin, end - begin), FALSE);
}

char *edits_apply(const char *text, const Edit *edits, guint count)
{
    return apply_between(text, 0, (guint)strlen(text), edits, count);
}

const char *edits_line_end(const SourceFile *file)
{
    const char *newline = strchr(file->text, '\n');
    return newline && newline > file->text && newline[-1] == '\r' ? "\r\n" : "\n";
}

guint edits_line_start(const char *text, guint offset)
{
    while (offset > 0 && text[offset - 1] != '\n') {
        offset--;
    }
    return offset;
}

static guint next_line(const char *text, guint offset)
{
    offset += (guint)strcspn(text + offset, "\n");
    return offset + (text[offset] != '\0');
}

/* Returns how many lines there were. */
static guint add_lines(GString *hunk, char mark, const char *text, guint begin, guint end)
{
    guint count = 0;
    for (; begin < end; count++) {
        const guint next = next_line(text, begin);
        g_string_append_len(g_string_append_c(hunk, mark), text + begin, next - begin);
        if (text[next - 1] != '\n') {
            g_string_append(hunk, "\n\\ No newline at end of file\n");
        }
        begin = next;
    }
    return count;
}

/* Whole lines of the old text, and what takes their place. */
typedef struct {
    guint begin;
    guint end;
    char *text;
} Block;

static bool adds_lines(const char *text, const Edit *edit)
{
    return edit->begin == edit->end && edits_line_start(text, edit->begin) == edit->begin &&
           g_str_has_suffix(edit->text, "\n");
}

static GArray *blocks_of(const char *text, const Edit *edits, guint count)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    for (guint first = 0, next = 0; first < count; first = next) {
        const guint begin = edits_line_start(text, edits[first].begin);
        guint end = begin;
        for (; next < count && edits_line_start(text, edits[next].begin) <= end; next++) {
            end = adds_lines(text, &edits[next]) ? MAX(end, edits[next].end)
                                                 : next_line(text, edits[next].end);
        }
        const Block block = {begin, end,
                             apply_between(text, begin, end, edits + first, next - first)};
        g_array_append_val(blocks, block);
    }
    return blocks;
}

static guint lines_on(const char *text, guint offset, int count)
{
    for (; count > 0; count--) {
        offset = next_line(text, offset);
    }
    for (; count < 0 && offset > 0; count++) {
        offset = edits_line_start(text, offset - 1);
    }
    return offset;
}

/* Takes the blocks that are near the first. `gained` counts the lines that earlier hunks added. */
static guint add_hunk(GString *diff, const char *text, const Block *blocks, guint count,
                      int *gained)
{
    g_autoptr(GString) hunk = g_string_new(NULL);
    guint at = lines_on(text, blocks[0].begin, -CONTEXT_LINES);
    int line = 1;
    for (guint i = 0; i < at; i++) {
        line += text[i] == '\n';
    }
    guint kept = 0;
    guint removed = 0;
    guint added = 0;
    guint taken = 0;
    for (; taken < count && blocks[taken].begin <= lines_on(text, at, 2 * CONTEXT_LINES); taken++) {
        const Block *block = &blocks[taken];
        kept += add_lines(hunk, ' ', text, at, block->begin);
        removed += add_lines(hunk, '-', text, block->begin, block->end);
        added += add_lines(hunk, '+', block->text, 0, (guint)strlen(block->text));
        at = block->end;
    }
    kept += add_lines(hunk, ' ', text, at, lines_on(text, at, CONTEXT_LINES));
    g_string_append_printf(diff, "@@ -%d,%u +%d,%u @@\n%s", line, kept + removed, line + *gained,
                           kept + added, hunk->str);
    *gained += (int)added - (int)removed;
    return taken;
}

/* As git writes it: a tab ends a name with spaces, and one with stranger bytes is a C string. */
static void add_name(GString *diff, const char *mark, const char *side, const char *name)
{
    g_autofree char *escaped = g_strescape(name, NULL);
    const char *quote = g_str_equal(escaped, name) ? "" : "\"";
    g_string_append_printf(diff, "%s %s%s/%s%s%s\n", mark, quote, side, escaped, quote,
                           strchr(name, ' ') ? "\t" : "");
}

void edits_add_diff(GString *diff, const char *name, const char *text, const Edit *edits,
                    guint count)
{
    add_name(diff, "---", "a", name);
    add_name(diff, "+++", "b", name);
    g_autoptr(GArray) blocks = blocks_of(text, edits, count);
    int gained = 0;
    for (guint i = 0; i < blocks->len;) {
        i += add_hunk(diff, text, &g_array_index(blocks, Block, i), blocks->len - i, &gained);
    }
    FOR_EACH (Block, block, blocks) {
        g_free(block->text);
    }
}
