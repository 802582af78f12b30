/*
 * The little of NVML that the meter uses. The library comes with the driver, and its header does
 * not come with every toolkit, so any build has this instead. tests/device/test_nvml.sh holds it to
 * NVIDIA's header.
 */
#ifndef DEVICE_NVML_H
#define DEVICE_NVML_H

typedef unsigned NvmlResult;
typedef struct nvmlDevice_st *NvmlDevice;
struct nvmlProcessInfo_v2_st;
struct nvmlUtilization_st; /* two unsigned percentages, of which the first is the kernels' */

enum {
    NVML_RESULT_SUCCESS = 0,
    NVML_RESULT_INSUFFICIENT_SIZE = 7,
    NVML_SM_CLOCK = 1,
    NVML_PROCESS_BYTES = 32, /* room for an entry in a list of processes */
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

/* These tell who else uses a card. Drivers before 510 lack the first two, and can still meter. */
#define NVML_PROCESS_CALLS(X)                                                                      \
    X(NvmlResult, nvmlDeviceGetComputeRunningProcesses_v3, NvmlDevice, unsigned *count,            \
      struct nvmlProcessInfo_v2_st *)                                                              \
    X(NvmlResult, nvmlDeviceGetMPSComputeRunningProcesses_v3, NvmlDevice, unsigned *count,         \
      struct nvmlProcessInfo_v2_st *)                                                              \
    X(NvmlResult, nvmlDeviceGetUtilizationRates, NvmlDevice, struct nvmlUtilization_st *)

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
