#include "tune/kernel/types.h"

#include <string.h>

const char *const plain_names[] = {"double", "float", "__half", "__nv_bfloat16", NULL};

const Format *plain_format(Plain plain)
{
    static const FormatId formats[] = {FORMAT_F64, FORMAT_F32, FORMAT_F16, FORMAT_BF16};
    return &format_table[formats[plain]];
}

Plain plain_called(const char *name)
{
    Plain plain = 0;
    while (plain < PLAIN_COUNT && strcmp(plain_names[plain], name) != 0) {
        plain++;
    }
    return plain;
}

int types_find(const GPtrArray *types, const char *name)
{
    guint index = 0;
    return g_ptr_array_find_with_equal_func((GPtrArray *)types, name, g_str_equal, &index)
               ? (int)index
               : -1;
}

const char *type_identifier(const char *name)
{
    g_autofree char *identifier = g_strconcat("tuned_", name, NULL);
    return g_intern_string(identifier);
}
