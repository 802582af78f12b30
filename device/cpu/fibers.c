#include "device/cpu/fibers.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <glib.h>

enum {
    STACK_BYTES = 256 << 10, /* address space: only the pages that are touched cost memory */
    GUARD_BYTES = 64 << 10,
};

typedef struct {
    ucontext_t context;
    bool ended;
    bool held; /* at a barrier of the whole block */
} Fiber;

struct Fibers {
    CpuBlock block;
    CpuEntry *entry;
    ucontext_t scheduler;
    Fiber *fibers;
    int count;
    int current;
    bool broken;
    char *stacks;
};

/* makecontext cannot pass a pointer. */
static _Thread_local Fibers *running;

Fibers *fibers_new(CpuIndex size)
{
    const int count = size.x * size.y * size.z;
    char *stacks = mmap(NULL, (size_t)count * STACK_BYTES, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) {
        return NULL;
    }
    Fibers *fibers = g_new0(Fibers, 1);
    fibers->fibers = g_new0(Fiber, (size_t)count);
    fibers->count = count;
    fibers->stacks = stacks;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (mprotect(stacks + i * STACK_BYTES + GUARD_BYTES, STACK_BYTES - GUARD_BYTES,
                     PROT_READ | PROT_WRITE) != 0) {
            fibers_free(fibers);
            return NULL;
        }
    }
    return fibers;
}

void fibers_free(Fibers *fibers)
{
    munmap(fibers->stacks, (size_t)fibers->count * STACK_BYTES);
    g_free(fibers->fibers);
    g_free(fibers);
}

static void yield(bool warp)
{
    running->fibers[running->current].held = !warp;
    if (swapcontext(&running->fibers[running->current].context, &running->scheduler) != 0) {
        running->broken = true;
    }
}

static void run_thread(void)
{
    CpuBlock *block = &running->block;
    const int row = running->current / block->size.x;
    block->first =
        (CpuIndex){running->current % block->size.x, row % block->size.y, row / block->size.y};
    running->entry(block);
    running->fibers[running->current].ended = true;
}

static bool prepare(Fibers *fibers, size_t index)
{
    Fiber *fiber = &fibers->fibers[index];
    if (getcontext(&fiber->context) != 0) {
        return false;
    }
    fiber->context.uc_stack.ss_sp = fibers->stacks + index * STACK_BYTES + GUARD_BYTES;
    fiber->context.uc_stack.ss_size = STACK_BYTES - GUARD_BYTES;
    fiber->context.uc_link = &fibers->scheduler;
    fiber->ended = false;
    makecontext(&fiber->context, run_thread, 0);
    return true;
}

/* Takes those of some threads that are free to their next barrier. Returns whether any was. */
static bool run_turn(Fibers *fibers, int first, int end)
{
    bool moved = false;
    for (fibers->current = first; fibers->current < end; fibers->current++) {
        Fiber *fiber = &fibers->fibers[fibers->current];
        if (!fiber->ended && !fiber->held) {
            fibers->broken |= swapcontext(&fibers->scheduler, &fiber->context) != 0;
            moved = true;
        }
    }
    return moved && !fibers->broken;
}

/* Takes each warp in turn to the block's next barrier. Returns whether any has more to do. */
static bool run_round(Fibers *fibers)
{
    for (int first = 0; first < fibers->count; first += CPU_WARP_LIMIT) {
        while (run_turn(fibers, first, MIN(first + CPU_WARP_LIMIT, fibers->count))) {
        }
    }
    bool waiting = false;
    for (int i = 0; i < fibers->count; i++) {
        fibers->fibers[i].held = false;
        waiting |= !fibers->fibers[i].ended;
    }
    return waiting;
}

bool fibers_run(Fibers *fibers, CpuEntry *entry, const CpuBlock *block)
{
    running = fibers;
    fibers->entry = entry;
    fibers->block = *block;
    fibers->block.count = 1;
    fibers->block.barrier = yield;
    for (size_t i = 0; i < (size_t)fibers->count; i++) {
        fibers->broken |= !prepare(fibers, i);
    }
    for (bool waiting = true; waiting && !fibers->broken;) {
        waiting = run_round(fibers);
    }
    return !fibers->broken;
}
