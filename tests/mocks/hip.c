/* Stands in for the calls of HIP that describe devices: four AMD cards, under ROCm 6.3. */
#include <string.h>

#include <hip/hip_runtime_api.h>

static const struct {
    const char *architecture;
    int major;
    int minor;
    hipUUID uuid;
} cards[] = {
    {"gfx90a:sramecc+:xnack-", 9, 0, {"0123456789abcdef"}},
    {"gfx1010", 10, 1, {"XX"}},
    {"gfx1030", 10, 3, {"XX"}},
    {"gfx1100", 11, 0, {""}},
};

hipError_t hipInit(unsigned flags)
{
    return flags == 0 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = sizeof cards / sizeof *cards;
    return hipSuccess;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    *device = ordinal;
    return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device)
{
    *uuid = cards[device].uuid;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
    *prop = (hipDeviceProp_t){.name = "Mock card",
                              .major = cards[deviceId].major,
                              .minor = cards[deviceId].minor,
                              .pciBusID = 0xc0 + deviceId};
    memcpy(prop->gcnArchName, cards[deviceId].architecture, strlen(cards[deviceId].architecture));
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr __attribute__((unused)),
                                 int deviceId __attribute__((unused)))
{
    *pi = 100000;
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *runtimeVersion)
{
    *runtimeVersion = 60342134;
    return hipSuccess;
}
