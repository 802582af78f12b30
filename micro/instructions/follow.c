#include "micro/instructions/follow.h"

GByteArray *follow_new_sets(size_t count)
{
    return g_byte_array_new_take(g_malloc0_n(count, sizeof(Set)), count * sizeof(Set));
}

guint8 *follow_operand(const GByteArray *sets, size_t index, Place place)
{
    return sets->data + index * sizeof(Set) + place;
}

guint8 *follow_run(Device *device, const InstructionRow *row, const GByteArray *sets, size_t count,
                   long steps, GError **error)
{
    if (steps > G_MAXINT) {
        FAULT_SET(error, FAULT_CHECK, "a chain of %ld steps took no time to speak of", steps);
        return NULL;
    }
    const Mapping mapping = {
        .program = row->program,
        .kernel = row->kernel,
        .inputs = sets->data,
        .input_size = count * sizeof(Set),
        .output_size = count * row->instruction.result.size,
        .threads = (int)count,
        .option = (int)steps,
    };
    return device_map(device, mapping, error);
}
