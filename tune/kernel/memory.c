#include "tune/kernel/memory.h"

#include <string.h>

static const Argument *argument_at(const Memory *memory, guint index)
{
    return &g_array_index(memory->arguments, Argument, index);
}

/* Copies an argument's scalars into their places in the structs, or with `out` from them. */
static void move_member(const Memory *memory, guint index, guint8 *to, const guint8 *from, bool out)
{
    const Argument *argument = argument_at(memory, index);
    const Parameter *parameter = argument->parameter;
    const Layout *member = layout_of_parameter(memory->layout, memory->signature, index);
    const size_t size = argument_format(argument, memory->assignment)->size;
    for (size_t i = 0; i < argument->count + argument->guard; i++) {
        const size_t place =
            i / parameter->per_element * memory->layout[parameter->buffer].size + member->offset +
            parameter_offset(parameter, i % parameter->per_element, member->strides);
        memcpy(to + (out ? i * size : place), from + (out ? place : i * size), size);
    }
}

static bool pack(const Memory *memory, guint index, GError **error)
{
    const Buffer *buffer = signature_buffer(memory->signature, index);
    Placed *placed = &memory->placed[index];
    size_t elements = 1;
    for (guint i = 0; i < memory->arguments->len; i++) {
        const Argument *argument = argument_at(memory, i);
        if (argument->parameter->buffer == index) {
            const Format *format = argument_format(argument, memory->assignment);
            elements = (argument->count + argument->guard) / argument->parameter->per_element;
            placed->bytes = argument_bytes(argument, format);
            placed->size = elements * format->size;
        }
    }
    if (!buffer->is_struct) {
        return true;
    }
    placed->size = elements * memory->layout[index].size;
    placed->bytes = placed->packed = g_try_malloc0(placed->size);
    if (!placed->packed) {
        return FAIL(error, FAULT_RUN, "there is not enough memory for %s", buffer->name);
    }
    for (guint i = 0; i < memory->arguments->len; i++) {
        const Argument *argument = argument_at(memory, i);
        if (argument->parameter->buffer == index) {
            move_member(memory, i, placed->packed,
                        argument_bytes(argument, argument_format(argument, memory->assignment)),
                        false);
        }
    }
    return true;
}

static bool place(const Memory *memory, guint index, GError **error)
{
    const Buffer *buffer = signature_buffer(memory->signature, index);
    Placed *placed = &memory->placed[index];
    const bool array = buffer->kind == BUFFER_ARRAY;
    if (!pack(memory, index, error) ||
        (array &&
         !device_place(memory->device, &placed->memory, placed->bytes, placed->size, error))) {
        return false;
    }
    if (buffer->slot >= 0) {
        memory->slots[buffer->slot] = array ? (void *)&placed->memory : (void *)placed->bytes;
    } else {
        memcpy(memory->placed[buffer->holder].packed + memory->layout[index].offset,
               &placed->memory, sizeof placed->memory);
    }
    return true;
}

bool memory_place(Memory *memory, const Program *program, GError **error)
{
    const guint count = memory->signature->buffers->len;
    memory->placed = g_new0(Placed, count);
    memory->slots = g_new0(void *, count);
    bool placed = layout_ask(&memory->layout, memory->device, program, memory->signature, error);
    for (guint i = 0; placed && i < count; i++) {
        placed = signature_buffer(memory->signature, i)->kind == BUFFER_GLOBAL ||
                 place(memory, i, error);
    }
    return placed;
}

void memory_clear(Memory *memory)
{
    for (guint i = 0; memory->placed && i < memory->signature->buffers->len; i++) {
        g_free(memory->placed[i].packed);
    }
    g_free(memory->placed);
    g_free(memory->layout);
    g_free(memory->slots);
}

bool memory_save(const Memory *memory, GError **error)
{
    bool copied = true;
    for (guint i = 0; copied && i < memory->signature->buffers->len; i++) {
        Placed *placed = &memory->placed[i];
        copied =
            signature_buffer(memory->signature, i)->is_const ||
            (device_place(memory->device, &placed->pristine, NULL, placed->size, error) &&
             memory->device->backend->copy(placed->pristine, placed->memory, placed->size, error));
    }
    return copied;
}

bool memory_restore(const Memory *memory, GError **error)
{
    bool copied = true;
    for (guint i = 0; copied && i < memory->signature->buffers->len; i++) {
        const Placed *placed = &memory->placed[i];
        copied = !placed->pristine || memory->device->backend->copy(
                                          placed->memory, placed->pristine, placed->size, error);
    }
    return copied;
}

guint8 *memory_fetch(const Memory *memory, guint argument, GError **error)
{
    const Argument *own = argument_at(memory, argument);
    const Placed *placed = &memory->placed[own->parameter->buffer];
    g_autofree guint8 *bytes = device_download(memory->device, placed->memory, placed->size, error);
    if (!bytes || !placed->packed) {
        return g_steal_pointer(&bytes);
    }
    guint8 *scalars = g_try_malloc(argument_size(own, argument_format(own, memory->assignment)));
    if (!scalars) {
        FAULT_SET(error, FAULT_RUN, "there is not enough memory for %s", own->parameter->name);
        return NULL;
    }
    move_member(memory, argument, scalars, bytes, true);
    return scalars;
}
