#include "tune/kernel/parameters.h"

#include <string.h>

#include "tune/kernel/kernel.h"

typedef struct {
    Signature *signature;
    const Unit *unit;
    const GPtrArray *types;
    const AstNode *declaration; /* to blame */
} Reader;

static const char *intern(const char *format, ...) G_GNUC_PRINTF(1, 2);

static const char *intern(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

/* The tuned or plain floating type that it is, or NULL. */
static const char *floating_name(const AstType *type)
{
    static const char marker[] = "fpmap_tuned_";
    const char *found =
        type->kind == TYPE_RECORD && type->fields->len == 0 ? strstr(type->spelling, marker) : NULL;
    return type->kind == TYPE_FLOAT       ? "float"
           : type->kind == TYPE_DOUBLE    ? "double"
           : found && !strchr(found, '>') ? intern("%s", found + strlen(marker))
                                          : NULL;
}

static bool is_scalar(const AstType *type)
{
    return floating_name(type) || ((type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL) &&
                                   type->size <= sizeof(guint64));
}

static size_t count_scalars(const AstType *type)
{
    size_t count =
        type->kind == TYPE_ARRAY ? type->length * count_scalars(type->element) : is_scalar(type);
    for (guint i = 0; type->fields && i < type->fields->len; i++) {
        count += count_scalars(g_array_index(type->fields, AstField, i).type);
    }
    return count;
}

static void add_scalar(const Reader *reader, Parameter parameter, const AstType *type)
{
    parameter.type_name = floating_name(type);
    parameter.type = parameter.type_name ? types_find(reader->types, parameter.type_name) : -1;
    if (!parameter.type_name) {
        parameter.format =
            format_sized(type->is_signed ? NUMBER_SIGNED : NUMBER_UNSIGNED, type->size);
    } else if (parameter.type < 0) {
        parameter.format = plain_format(plain_called(parameter.type_name));
    }
    g_array_append_val(reader->signature->parameters, parameter);
}

static bool refuse(const Reader *reader, const char *name, const AstType *type, const char *why,
                   GError **error)
{
    g_autoptr(GString) spelling = g_string_new(type->spelling);
    g_string_replace(spelling, "fpmap_user::", "", 0);
    g_string_replace(spelling, "fpmap_tuned_", "", 0);
    return unit_refuse(reader->unit, reader->declaration->name_at, error,
                       "--arg cannot give %.60s, of type '%.80s': %s", name, spelling->str, why);
}

static bool add_buffer(const Reader *reader, Buffer buffer, const AstType *type, GError **error);
static bool add_members(const Reader *reader, Parameter at, const AstType *type, GError **error);

static bool add_fields(const Reader *reader, Parameter at, const AstType *type, GError **error)
{
    if (type->is_union || type->has_base) {
        return refuse(reader, at.name, type, "it is a union, or has a base class", error);
    }
    for (guint i = 0; i < type->fields->len; i++) {
        const AstField *field = &g_array_index(type->fields, AstField, i);
        Parameter member = at;
        member.name = intern("%s.%s", at.name, field->name);
        member.path = intern("%s.%s", at.path, field->name);
        if (!field->is_addressable) {
            return refuse(reader, member.name, field->type, "it is private, or a bit-field", error);
        }
        if (!add_members(reader, member, field->type, error)) {
            return false;
        }
        at.first += count_scalars(field->type);
    }
    return true;
}

static bool add_members(const Reader *reader, Parameter at, const AstType *type, GError **error)
{
    const Buffer *buffer = signature_buffer(reader->signature, at.buffer);
    if (is_scalar(type)) {
        add_scalar(reader, at, type);
        return true;
    }
    if (type->kind == TYPE_RECORD) {
        return add_fields(reader, at, type, error);
    }
    if (type->kind == TYPE_ARRAY && type->length > 0 && at.rank < PARAMETER_DIMENSIONS) {
        at.dimensions[at.rank++] = (Dimension){at.path, type->length, count_scalars(type->element)};
        at.path = intern("%s[0]", at.path);
        at.per_element *= type->length;
        return add_members(reader, at, type->element, error);
    }
    if (type->kind == TYPE_POINTER && buffer->kind == BUFFER_VALUE && at.rank == 0) {
        const Buffer inner = {at.name, .slot = -1, .holder = at.buffer, .path = at.path,
                              .object = intern("%s%s", buffer->object, at.path)};
        return add_buffer(reader, inner, type, error);
    }
    return refuse(reader, at.name, type,
                  "it gives numbers and structs of them, and pointers to those that are parameters "
                  "or members of one",
                  error);
}

static bool add_buffer(const Reader *reader, Buffer buffer, const AstType *type, GError **error)
{
    if (buffer.kind != BUFFER_GLOBAL && (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)) {
        buffer.kind = BUFFER_ARRAY;
        do {
            buffer.is_const |= type->kind == TYPE_ARRAY && type->is_const;
            buffer.object = intern("%s[0]", buffer.object);
            type = type->element;
        } while (type->kind == TYPE_ARRAY);
    }
    buffer.is_const |= buffer.kind != BUFFER_ARRAY || type->is_const;
    buffer.is_struct = !is_scalar(type);
    buffer.scalars = count_scalars(type);
    g_array_append_val(reader->signature->buffers, buffer);
    const Parameter whole = {buffer.name,
                             reader->signature->buffers->len - 1,
                             buffer.kind == BUFFER_ARRAY,
                             buffer.is_const,
                             .path = "",
                             .per_element = 1};
    return add_members(reader, whole, type, error);
}

static bool add_parameter(const Reader *reader, int slot, GError **error)
{
    const AstNode *node = reader->declaration;
    const GArray *errors = reader->unit->ast->errors;
    for (guint i = 0; node->is_invalid && i < errors->len; i++) {
        const AstError *found = &g_array_index(errors, AstError, i);
        if (found->offset >= node->begin) {
            return unit_refuse(reader->unit, found->offset, error, "%s", found->message);
        }
    }
    if (!*node->name) {
        return unit_refuse(reader->unit, node->begin, error,
                           "each of the kernel's parameters needs a name");
    }
    const Buffer buffer = {intern("%s", node->name), .slot = slot,
                           .object = intern("(*fpmap::parameter<%d>(" KERNEL_ENTRY "))", slot)};
    return add_buffer(reader, buffer, node->type, error);
}

bool signature_read(Signature *signature, const Unit *unit, const AstNode *kernel,
                    const GPtrArray *globals, const GPtrArray *types, GError **error)
{
    *signature = (Signature){g_array_new(FALSE, FALSE, sizeof(Buffer)),
                             g_array_new(FALSE, FALSE, sizeof(Parameter))};
    int slot = 0;
    for (guint i = 0; i < kernel->children->len; i++) {
        const Reader reader = {signature, unit, types, ast_child(kernel, i)};
        if (reader.declaration->kind == AST_PARAMETER && !add_parameter(&reader, slot++, error)) {
            return false;
        }
    }
    for (guint i = 0; i < globals->len; i++) {
        const Reader reader = {signature, unit, types, globals->pdata[i]};
        const Buffer buffer = {intern("%s", reader.declaration->name), BUFFER_GLOBAL, .slot = -1};
        if (!add_buffer(&reader, buffer, reader.declaration->type, error)) {
            return false;
        }
    }
    return true;
}

void signature_clear(Signature *signature)
{
    g_clear_pointer(&signature->buffers, g_array_unref);
    g_clear_pointer(&signature->parameters, g_array_unref);
}

size_t parameter_offset(const Parameter *parameter, size_t index, const guint64 *strides)
{
    size_t offset = 0;
    for (int i = parameter->rank; i-- > 0;) {
        const Dimension *dimension = &parameter->dimensions[i];
        offset += index % dimension->length * (strides ? strides[i] : dimension->stride);
        index /= dimension->length;
    }
    return offset;
}

bool parameter_is_under(const Parameter *parameter, const char *name)
{
    return g_str_has_prefix(parameter->name, name) && strchr(".", parameter->name[strlen(name)]);
}
