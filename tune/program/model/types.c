#include "tune/program/model/types.h"

#include <string.h>

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

bool word_is_double(const char *word, size_t length)
{
    const size_t plain = strlen("double");
    if (length < plain || strncmp(word, "double", plain) != 0) {
        return false;
    }
    const char *rest = word + plain;
    return length == plain || (length == plain + 1 && *rest >= '1' && *rest <= '4') ||
           (length == plain + 5 && (!strncmp(rest, "4_16a", 5) || !strncmp(rest, "4_32a", 5)));
}

/* The first such word from there on. An unnamed type is printed with the path of its file. */
static const char *find_double(const char *text)
{
    for (const char *at = text; *at;) {
        const size_t length = strspn(at, WORD_CHARACTERS);
        if (word_is_double(at, length)) {
            return at;
        }
        if (g_str_has_prefix(at, "long double")) {
            at += strlen("long double");
        } else {
            at += g_str_has_prefix(at, " at /") ? strcspn(at, ")") : MAX(length, 1);
        }
    }
    return NULL;
}

bool spelling_has_double(const char *spelling)
{
    return strstr(spelling, "double") && find_double(spelling);
}

char *spelling_as_float(const char *spelling)
{
    GString *text = g_string_new(NULL);
    for (const char *word = NULL; (word = find_double(spelling));) {
        g_string_append_len(text, spelling, word - spelling);
        g_string_append_printf(text, "float%.*s", g_ascii_isdigit(word[6]), word + 6);
        spelling = word + strspn(word, WORD_CHARACTERS);
    }
    return g_string_free(g_string_append(text, spelling), FALSE);
}

const AstType *type_innermost(const AstType *type)
{
    return type->element ? type_innermost(type->element) : type;
}

bool type_is_untyped(const AstType *type)
{
    const AstType *innermost = type_innermost(type);
    return type->kind == TYPE_POINTER && (innermost->kind == TYPE_VOID || innermost->size == 1);
}

static const AstType *without_arrays(const AstType *type)
{
    return type->kind == TYPE_ARRAY ? without_arrays(type->element) : type;
}

void type_add_double_fields(const AstType *type, GPtrArray *fields)
{
    type = without_arrays(type);
    if (type->kind != TYPE_RECORD || type_has_double(type)) {
        return;
    }
    FOR_EACH (AstField, field, type->fields) {
        if (!without_arrays(field->type)->element && type_has_double(field->type)) {
            g_ptr_array_add(fields, field);
        }
        type_add_double_fields(field->type, fields);
    }
}

bool type_holds_doubles(const AstType *type)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    type_add_double_fields(type_innermost(type), fields);
    return fields->len > 0;
}

bool type_is_all_doubles(const AstType *type)
{
    type = without_arrays(type);
    if (type->kind != TYPE_RECORD) {
        return type->kind == TYPE_DOUBLE;
    }
    bool all = !type->has_attribute && !type->has_base && !type->is_union;
    FOR_EACH (const AstField, field, type->fields) {
        all = all && type_is_all_doubles(field->type);
    }
    return all;
}

bool types_share_record(const AstType *a, const AstType *b)
{
    a = type_innermost(a);
    b = type_innermost(b);
    return a->fields && b->fields && a->fields->len > 0 && b->fields->len > 0 &&
           g_str_equal(g_array_index(a->fields, AstField, 0).usr,
                       g_array_index(b->fields, AstField, 0).usr);
}
