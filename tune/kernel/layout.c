#include "tune/kernel/layout.h"

#define LAYOUT_KERNEL "fpmap_layout"

enum {
    WORDS = sizeof(Layout) / sizeof(guint64)
};

static bool is_packed(const Buffer *buffer)
{
    return buffer->is_struct && buffer->kind != BUFFER_GLOBAL;
}

static bool has_structs(const Signature *signature)
{
    bool has = false;
    for (guint i = 0; i < signature->buffers->len; i++) {
        has = has || is_packed(signature_buffer(signature, i));
    }
    return has;
}

static void add_offset(GString *source, guint row, const Buffer *buffer, const char *path)
{
    g_string_append_printf(source,
                           "    out[%u] = (const char *)&(*(decltype(&%s))out)%s - (char *)out;\n",
                           row * WORDS + 1, buffer->object, path);
}

static void add_parameter(GString *source, guint row, const Buffer *buffer, const Parameter *member)
{
    add_offset(source, row, buffer, member->path);
    for (int i = 0; i < member->rank; i++) {
        const Dimension *dimension = &member->dimensions[i];
        g_autofree char *array = g_strconcat(buffer->object, dimension->path, NULL);
        g_string_append_printf(source,
                               "    out[%u] = sizeof(%s[0]);\n"
                               "    static_assert(sizeof(%s) == %zu * sizeof(%s[0]), "
                               "\"the length of %s depends on the format\");\n",
                               row * WORDS + 2 + (guint)i, array, array, dimension->length, array,
                               member->name);
    }
}

void layout_add_kernel(Program *program, const Signature *signature)
{
    GString *source = program->source;
    if (!has_structs(signature)) {
        return;
    }
    g_string_append(source, "extern \"C\" __global__ void " LAYOUT_KERNEL
                            "(fpmap_u64 *out, const void *, int)\n{\n");
    for (guint i = 0; i < signature->buffers->len; i++) {
        const Buffer *buffer = signature_buffer(signature, i);
        if (is_packed(buffer)) {
            g_string_append_printf(source, "    out[%u] = sizeof(%s);\n", i * WORDS,
                                   buffer->object);
        }
        if (buffer->path) {
            add_offset(source, i, signature_buffer(signature, buffer->holder), buffer->path);
        }
    }
    for (guint i = 0; i < signature->parameters->len; i++) {
        const Parameter *parameter = signature_parameter(signature, i);
        const Buffer *buffer = signature_buffer(signature, parameter->buffer);
        if (is_packed(buffer)) {
            add_parameter(source, signature->buffers->len + i, buffer, parameter);
        }
    }
    g_string_append(source, "}\n");
    program_export(program, LAYOUT_KERNEL);
}

bool layout_ask(Layout **layout, Device *device, const Program *program, const Signature *signature,
                GError **error)
{
    if (!has_structs(signature)) {
        return true;
    }
    const size_t size = (signature->buffers->len + signature->parameters->len) * sizeof(Layout);
    *layout =
        device_map(device, (Mapping){program, LAYOUT_KERNEL, "", 1, size, .threads = 1}, error);
    return *layout != NULL;
}
