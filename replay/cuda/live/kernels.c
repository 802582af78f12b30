#include "replay/cuda/live/kernels.h"

#include "device/cuda/call.h"
#include "replay/cuda/live/controls.h"
#include "replay/cuda/live/swap.h"

#define ID(call) CUPTI_DRIVER_TRACE_CBID_##call
#define AS(call) ((const call##_params *)parameters)

const CUpti_CallbackId kernels_graph_calls[] = {
    ID(cuGraphAddKernelNode_v2),
    ID(cuGraphKernelNodeSetParams_v2),
    ID(cuGraphExecKernelNodeSetParams_v2),
    ID(cuGraphAddNode_v2),
    ID(cuGraphNodeSetParams),
    ID(cuGraphExecNodeSetParams),
    0,
};

/* The two kinds of struct that describe a node have these members alike. */
#define LAUNCH_OF(node)                                                                            \
    ((LaunchCall){.handle = (node)->func ? (node)->func : (CUfunction)(node)->kern,                \
                  .block = {(node)->blockDimX, (node)->blockDimY, (node)->blockDimZ}})

static LaunchCall read_kernel_node(const CUDA_KERNEL_NODE_PARAMS *node)
{
    return node ? LAUNCH_OF(node) : (LaunchCall){0};
}

static LaunchCall read_any_node(const CUgraphNodeParams *node)
{
    return node && node->type == CU_GRAPH_NODE_TYPE_KERNEL ? LAUNCH_OF(&node->kernel)
                                                           : (LaunchCall){0};
}

LaunchCall kernels_read_node(CUpti_CallbackId call, const void *parameters)
{
    switch (call) {
    case ID(cuGraphAddKernelNode_v2):
        return read_kernel_node(AS(cuGraphAddKernelNode_v2)->nodeParams);
    case ID(cuGraphKernelNodeSetParams_v2):
        return read_kernel_node(AS(cuGraphKernelNodeSetParams_v2)->nodeParams);
    case ID(cuGraphExecKernelNodeSetParams_v2):
        return read_kernel_node(AS(cuGraphExecKernelNodeSetParams_v2)->nodeParams);
    case ID(cuGraphAddNode_v2):
        return read_any_node(AS(cuGraphAddNode_v2)->nodeParams);
    case ID(cuGraphNodeSetParams):
        return read_any_node(AS(cuGraphNodeSetParams)->nodeParams);
    case ID(cuGraphExecNodeSetParams):
        return read_any_node(AS(cuGraphExecNodeSetParams)->nodeParams);
    default:
        return (LaunchCall){0};
    }
}

/* A handle in a context, as it has been logged. The first two members are the key. */
typedef struct {
    CUfunction handle;
    uint32_t context;
    size_t block;
    bool cooperative;
    bool swapped;
} Noted;

static GMutex lock;
static GHashTable *noted;

static guint hash_noted(const void *key)
{
    return g_direct_hash(((const Noted *)key)->handle);
}

static gboolean is_same(const void *first, const void *second)
{
    const Noted *a = first;
    const Noted *b = second;
    return a->handle == b->handle && a->context == b->context;
}

static void note_device(void)
{
    CUdevice device = 0;
    char name[256] = "";
    if (cuCtxGetDevice(&device) == CUDA_SUCCESS &&
        cuDeviceGetName(name, sizeof name, device) == CUDA_SUCCESS) {
        agent_note_device("cuda", name);
    }
}

static bool log_use(const Noted *launch, const char *name, GError **error)
{
    CUfunction function = launch->handle;
    g_autoptr(Module) module = NULL;
    KernelUse use = {name, .block = launch->block,
                     .reason = "its module was loaded in an unknown way"};
    g_autoptr(GError) cause = NULL;
    if (!modules_resolve(&function, name, &module, &cause)) {
        use.reason = cause->message;
    } else if (module) {
        swap_describe(module, &use);
    }
    if (launch->cooperative && !cause) {
        call_check(cuFuncGetAttribute(&use.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function),
                   "cuFuncGetAttribute", error);
    }
    if (!agent_order()->rewrites && !cause && !use.reason) {
        cuFuncGetAttribute(&use.usual_registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function); /* a hint */
    }
    if (use.rebuilt && !controls_add(module, &cause)) {
        use.rebuilt = NULL;
        use.reason = cause->message;
    }
    agent_note_kernel(&use);
    return module && module->swap && module->swap->rebuilt;
}

bool kernels_note(const LaunchCall *launch, uint32_t context)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!noted) {
        noted = g_hash_table_new_full(hash_noted, is_same, g_free, NULL);
        note_device();
    }
    Noted now = {launch->handle, context,
                 (size_t)launch->block[0] * launch->block[1] * launch->block[2],
                 .cooperative = launch->cooperative};
    const Noted *before = g_hash_table_lookup(noted, &now);
    if (before && before->block >= now.block && before->cooperative >= now.cooperative) {
        return before->swapped;
    }
    now.block = MAX(now.block, before ? before->block : 0);
    now.cooperative |= before && before->cooperative;
    g_autofree char *name = modules_name(launch->handle);
    g_autoptr(GError) error = NULL;
    now.swapped = name && log_use(&now, name, &error);
    if (error) {
        agent_fault(error);
    }
    g_hash_table_add(noted, g_memdup2(&now, sizeof now));
    return now.swapped;
}

void kernels_forget(void)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (noted) {
        g_hash_table_remove_all(noted);
    }
}
