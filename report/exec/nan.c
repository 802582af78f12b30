#include "report/exec/nan.h"

char *nan_describe(const json_t *record)
{
    return record_line(record);
}
