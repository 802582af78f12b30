#include "report/mix.h"

#include "core/statistics.h"
#include "core/text.h"

static int compare_counts(const void *left, const void *right, void *mix)
{
    return order_of(record_number(mix, *(char *const *)right),
                    record_number(mix, *(char *const *)left));
}

char *mix_describe(const json_t *mix, guint limit)
{
    g_autoptr(GPtrArray) mnemonics = g_ptr_array_new();
    const char *mnemonic = NULL;
    json_t *count = NULL;
    json_object_foreach ((json_t *)mix, mnemonic, count) {
        g_ptr_array_add(mnemonics, (char *)mnemonic);
    }
    g_ptr_array_sort_with_data(mnemonics, compare_counts, (json_t *)mix);

    GString *text = g_string_new(NULL);
    double rest = 0;
    for (guint i = 0; i < mnemonics->len; i++) {
        const double times = record_number(mix, mnemonics->pdata[i]);
        g_autofree char *counted = g_strdup_printf("%g %s", times, (char *)mnemonics->pdata[i]);
        if (i < limit) {
            text_list_add(text, times == 1 ? mnemonics->pdata[i] : counted);
        } else {
            rest += times;
        }
    }
    if (rest > 0) {
        g_string_append_printf(text, " and %.0f more", MAX(rest, 1));
    }
    return g_string_free(text, FALSE);
}
