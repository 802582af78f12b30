/*
 * The little of NVML that the meter uses. The library comes with the driver, and its header does
 * not come with every toolkit, so any build has this instead. tests/device/test_nvml.sh holds it to
 * NVIDIA's header.
 */
#ifndef DEVICE_NVML_H
#define DEVICE_NVML_H

typedef unsigned NvmlResult;
typedef struct nvmlDevice_st *NvmlDevice;

enum {
    NVML_RESULT_SUCCESS = 0,
    NVML_SM_CLOCK = 1,
};

/* CUDA 13 deprecates the last for a name that the drivers of CUDA 11 lack. */
#define NVML_CALLS(X)                                                                              \
    X(NvmlResult, nvmlInit_v2, void)                                                               \
    X(NvmlResult, nvmlShutdown, void)                                                              \
    X(const char *, nvmlErrorString, NvmlResult)                                                   \
    X(NvmlResult, nvmlDeviceGetHandleByUUID, const char *uuid, NvmlDevice *)                       \
    X(NvmlResult, nvmlDeviceGetTotalEnergyConsumption, NvmlDevice,                                 \
      unsigned long long *millijoules)                                                             \
    X(NvmlResult, nvmlDeviceGetEnforcedPowerLimit, NvmlDevice, unsigned *milliwatts)               \
    X(NvmlResult, nvmlDeviceGetClockInfo, NvmlDevice, unsigned clock, unsigned *megahertz)         \
    X(NvmlResult, nvmlDeviceGetCurrentClocksThrottleReasons, NvmlDevice,                           \
      unsigned long long *reasons)

/* Why a clock is held down, other than for being idle: NVIDIA's word, its bit, and our name. */
#define NVML_REASONS(X)                                                                            \
    X(ApplicationsClocksSetting, 0x2, "application clocks")                                        \
    X(SwPowerCap, 0x4, "power cap")                                                                \
    X(HwSlowdown, 0x8, "hardware slowdown")                                                        \
    X(SyncBoost, 0x10, "sync boost")                                                               \
    X(SwThermalSlowdown, 0x20, "thermal limit")                                                    \
    X(HwThermalSlowdown, 0x40, "hardware thermal slowdown")                                        \
    X(HwPowerBrakeSlowdown, 0x80, "power brake")                                                   \
    X(DisplayClockSetting, 0x100, "display clocks")

#endif
