/* The calls of the mock CUDA driver that do nothing. Without cuda.h, they need no parameters. */
#define GIVES(status, name)                                                                        \
    int name(void);                                                                                \
    int name(void)                                                                                 \
    {                                                                                              \
        return status;                                                                             \
    }
#define SUCCEEDS(name) GIVES(0, name)
#define NOT_SUPPORTED(name) GIVES(801, name)

SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDeviceTotalMem_v2)
SUCCEEDS(cuDriverGetVersion)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuMemAddressFree)
SUCCEEDS(cuMemCreate)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemMap)
SUCCEEDS(cuMemRelease)
SUCCEEDS(cuMemUnmap)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamGetCtx)

NOT_SUPPORTED(cuFuncGetName)
NOT_SUPPORTED(cuKernelGetLibrary)
NOT_SUPPORTED(cuKernelGetName)
NOT_SUPPORTED(cuLibraryGetManaged)
NOT_SUPPORTED(cuLibraryGetModule)
NOT_SUPPORTED(cuMemHostRegister_v2)
NOT_SUPPORTED(cuMemHostUnregister)
NOT_SUPPORTED(cuMemcpy)
NOT_SUPPORTED(cuMemcpyAsync)
NOT_SUPPORTED(cuOccupancyMaxActiveBlocksPerMultiprocessor)
NOT_SUPPORTED(cuPointerGetAttribute)
NOT_SUPPORTED(cuStreamSynchronize)
