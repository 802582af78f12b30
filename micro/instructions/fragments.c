/*
 * Every row of A is the same, and every column of B, so each element of D is one sum of products
 * and it matters only which k a register holds. Both vendors share k out among four groups of
 * threads, in the same way for A as for B.
 */
#include "micro/instructions/fragments.h"

#include <string.h>

#include "micro/instructions/follow.h"
#include "micro/instructions/matrix.h"

enum {
    GROUPS = 4
};

typedef struct {
    Device *device;
    const InstructionRow *row;
} MatrixLaunch;

static void spread(const Instruction *instruction, const Dot *dot, int thread,
                   const GByteArray *sets, size_t index)
{
    const Format *type = instruction->y.type;
    const int share = instruction->y.lanes;
    const int group = instruction->target == TARGET_AMD
                          ? thread / (instruction->matrix.threads / GROUPS)
                          : thread % GROUPS;
    for (int lane = 0; lane < instruction->x.lanes; lane++) {
        type_set(instruction->x.type, follow_operand(sets, index, PLACE_X), lane, dot->c);
    }
    for (int lane = 0; lane < share; lane++) {
        type_set(type, follow_operand(sets, index, PLACE_Y), lane, dot->b[group * share + lane]);
    }
    /* Where a thread has two rows of A, their registers alternate. */
    const int rows = instruction->z.lanes / share;
    const int per_register = MAX(4 / (int)type->size, 1);
    for (int lane = 0; lane < instruction->z.lanes; lane++) {
        const int k = lane / (rows * per_register) * per_register + lane % per_register;
        type_set(type, follow_operand(sets, index, PLACE_Z), lane, dot->a[group * share + k]);
    }
}

static bool compute(const void *data, GArray *dots, GError **error)
{
    const MatrixLaunch *launch = data;
    const Instruction *instruction = &launch->row->instruction;
    const Format *type = instruction->result.type;
    const size_t threads = (size_t)instruction->matrix.threads;
    const size_t count = dots->len * threads;
    g_autoptr(GByteArray) sets = follow_new_sets(count);
#pragma omp parallel for
    for (size_t i = 0; i < count; i++) {
        spread(instruction, &g_array_index(dots, Dot, i / threads), (int)(i % threads), sets, i);
    }
    g_autofree guint8 *results = follow_run(launch->device, launch->row, sets, count, 1, error);
    const size_t size = threads * instruction->result.size;
    for (guint i = 0; results && i < dots->len; i++) {
        const guint8 *matrix = results + i * size;
        if (memcmp(matrix, matrix + type->size, size - type->size) != 0) {
            return FAIL(error, FAULT_CHECK, "equal rows times equal columns gave unequal sums");
        }
        g_array_index(dots, Dot, i).result = type_get(type, matrix, 0);
    }
    return results != NULL;
}

bool fragments_measure(Device *device, const InstructionRow *row, json_t *record, GError **error)
{
    const Instruction *instruction = &row->instruction;
    const MatrixLaunch launch = {device, row};
    const TensorCore core = {
        .factor = instruction->y.type,
        .sum = instruction->result.type,
        .depth = instruction->matrix.k,
        .seed = row->settings->seed,
        .compute = compute,
        .data = &launch,
    };
    return matrix_examine(&core, record, error);
}
