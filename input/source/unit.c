#include "input/source/unit.h"

#include <string.h>

#include "device/embedded.h"

#define MAIN_PATH "/fpmap/main.cpp"
#define UNIT_PATH "/fpmap/unit.h"

typedef struct {
    guint begin;
    guint end;
    char *before;
    char *after; /* NULL if `before` replaces the stretch */
} Edit;

static void clear_edit(void *edit)
{
    g_free(((Edit *)edit)->before);
    g_free(((Edit *)edit)->after);
}

Unit *unit_new(char *text, GArray *places)
{
    Unit unit = {text, g_array_ref(places), g_array_new(FALSE, FALSE, sizeof(Edit)), NULL};
    g_array_set_clear_func(unit.edits, clear_edit);
    return g_memdup2(&unit, sizeof unit);
}

void unit_free(Unit *unit)
{
    g_free(unit->text);
    g_array_unref(unit->places);
    g_array_unref(unit->edits);
    g_clear_pointer(&unit->ast, ast_free);
    g_free(unit);
}

bool unit_parse(Unit *unit, const char *declarations, GError **error)
{
    static const char *const options[] = {
        "-xc++", "-std=c++20",           "-nostdinc",           "-ferror-limit=0",
        "-w",    "-Wno-c++11-narrowing", "-fno-spell-checking", "-Wno-register",
        NULL};
    g_autofree char *builtins = embedded_text("input/source/builtins.cuh");
    g_autofree char *whole = g_strconcat(
        declarations, builtins, "namespace fpmap_user {\n#include \"" UNIT_PATH "\"\n}\n", NULL);
    g_autoptr(GHashTable) overlays = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(overlays, MAIN_PATH, whole);
    g_hash_table_insert(overlays, UNIT_PATH, unit->text);
    g_clear_pointer(&unit->ast, ast_free);
    unit->ast = ast_read(&(AstRequest){MAIN_PATH, options, overlays, .focus = UNIT_PATH}, error);
    return unit->ast != NULL;
}

const Token *unit_token(const Unit *unit, guint offset)
{
    return ast_token_at(&g_array_index(unit->ast->files, AstFile, 0), offset);
}

Place unit_place(const Unit *unit, guint offset)
{
    const guint line = MIN(unit_token(unit, offset)->line, unit->places->len);
    return g_array_index(unit->places, Place, line - 1);
}

char *unit_excerpt(const Unit *unit, guint begin, guint end)
{
    return g_strdelimit(g_strndup(unit->text + begin, end - begin), "\n", ' ');
}

bool unit_refuse(const Unit *unit, guint offset, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Place place = unit_place(unit, offset);
    return FAIL(error, FAULT_INPUT, "%s:%d: %s", place.file, place.line, reason);
}

void unit_wrap(Unit *unit, guint begin, guint end, const char *before, const char *after)
{
    g_array_append_vals(unit->edits, &(Edit){begin, end, g_strdup(before), g_strdup(after)}, 1);
}

void unit_replace(Unit *unit, guint begin, guint end, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Edit edit = {begin, end, g_strdup_vprintf(format, arguments), NULL};
    va_end(arguments);
    g_array_append_val(unit->edits, edit);
}

void unit_forget_edits(Unit *unit)
{
    g_array_set_size(unit->edits, 0);
}

/* Outer ones first. GLib's sort is stable, which settles the rest. */
static int compare_edits(const void *first, const void *second)
{
    const Edit *a = first;
    const Edit *b = second;
    if (a->begin != b->begin) {
        return a->begin < b->begin ? -1 : 1;
    }
    return a->end != b->end ? (a->end > b->end ? -1 : 1) : !a->after - !b->after;
}

static bool is_repeated(const GArray *edits, guint index)
{
    const Edit *edit = &g_array_index(edits, Edit, index);
    for (guint i = index; i-- > 0 && compare_edits(&g_array_index(edits, Edit, i), edit) == 0;) {
        if (strcmp(g_array_index(edits, Edit, i).before, edit->before) == 0) {
            return true;
        }
    }
    return false;
}

/* Appends a stretch with the edits from `*next` on that begin in it. */
static void render(const Unit *unit, GString *result, guint begin, guint end, guint *next)
{
    const GArray *edits = unit->edits;
    while (*next < edits->len && g_array_index(edits, Edit, *next).begin < end) {
        const Edit *edit = &g_array_index(edits, Edit, *next);
        if (is_repeated(edits, (*next)++) || edit->begin < begin) {
            continue;
        }
        g_string_append_len(result, unit->text + begin, edit->begin - begin);
        g_string_append(result, edit->before);
        if (edit->after) {
            render(unit, result, edit->begin, edit->end, next);
            g_string_append(result, edit->after);
        }
        for (guint i = edit->begin; !edit->after && i < edit->end; i++) {
            g_string_append(result, unit->text[i] == '\n' ? "\n" : "");
        }
        begin = edit->end;
    }
    g_string_append_len(result, unit->text + begin, MAX(end, begin) - begin);
}

Unit *unit_edited(const Unit *unit)
{
    GString *text = g_string_new(NULL);
    guint next = 0;
    g_array_sort(unit->edits, compare_edits);
    render(unit, text, 0, (guint)strlen(unit->text), &next);
    return unit_new(g_string_free(text, FALSE), unit->places);
}

char *unit_print(const Unit *unit, bool marked)
{
    g_autoptr(Unit) edited = unit_edited(unit);
    g_auto(GStrv) lines = g_strsplit(edited->text, "\n", -1);
    GString *text = g_string_new(NULL);
    Place expected = {0};
    for (guint i = 0; i < unit->places->len && lines[i]; i++) {
        const Place place = g_array_index(unit->places, Place, i);
        if (!*g_strchomp(lines[i])) {
            continue;
        }
        if (marked && (place.file != expected.file || place.line != expected.line)) {
            g_autofree char *escaped = g_strescape(place.file, NULL);
            g_string_append_printf(text, "#line %d \"%s\"\n", place.line, escaped);
        }
        g_string_append_printf(text, "%s\n", lines[i]);
        expected = (Place){place.file, place.line + 1};
    }
    return g_string_free(text, FALSE);
}
