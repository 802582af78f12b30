/*
 * The kernels of the instructions suite. For each instruction the host defines a struct with
 *
 *   Result, X, Y, Z          the types of its registers
 *   feed                     how a chain goes through it
 *   linked                   whether a matrix's y waits for the last result
 *   apply(x, y, z, cell)     the instruction itself; only an atomic looks at `cell`
 *
 * and then makes its FOLLOW_KERNEL, and a TIMED_KERNEL for each shape that it wants to try.
 */
#include "device/stopwatch.cuh"
#include "micro/instructions/registers.cuh"

/* FPMAP_UNROLL stops at 16 under GCC. */
#if FPMAP_GPU || defined(__clang__)
#define UNROLL_WHOLLY FPMAP_UNROLL
#else
#define UNROLL_WHOLLY _Pragma("GCC unroll 1024")
#endif

/* An atomic's address in shared memory, as the instruction takes it. */
static FPMAP_MEMBER Bits4 shared_address(const void *cell)
{
#if FPMAP_NVIDIA
    return (Bits4)__cvta_generic_to_shared(cell);
#else
    return (Bits4)(Bits8)cell;
#endif
}

#if FPMAP_NVIDIA
template <int count> static FPMAP_MEMBER void convert_to_tf32(Fragment<Bits4, count> &fragment)
{
    for (Bits4 &word : fragment.word) {
        asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(word));
    }
}
#endif

template <typename Instruction, Link link> struct Chain {
    typedef typename Instruction::Result Result;
    typedef typename Instruction::X X;
    typedef typename Instruction::Y Y;
    typedef typename Instruction::Z Z;
    static constexpr Feed feed = Instruction::feed;
    static constexpr bool atomic = feed == FEED_GLOBAL || feed == FEED_SHARED;

    X x;
    typename Widened<X>::Type held; /* by a link alone */
    Result result;
    volatile Result *cell;

    template <int chains> FPMAP_MEMBER void begin(const Set &set, Result *end, int chain)
    {
        held = x = leading_bits<X>(set.x);
        result = leading_bits<Result>(set.x);
        cell = end;
        if constexpr (feed == FEED_SHARED) {
            __shared__ Result cells[chains][LOOP_SETS];
            cell = &cells[chain][threadIdx.x];
        }
        if constexpr (atomic) {
            *cell = result;
        }
    }

    FPMAP_MEMBER void step(Y y, Z z, const Slot &zero)
    {
        if constexpr (link == LINK_ALONE && feed == FEED_MATRIX) {
            held.word[0] = after<link>(held.word[0], x.word[0], zero);
        } else if constexpr (link == LINK_ALONE) {
            held = after<link>(held, (decltype(held))x, zero);
        } else if constexpr (Instruction::linked) {
            for (auto &word : y.word) {
                word = after<link>(result.word[0], word, zero);
            }
            result = Instruction::apply(result, y, z, nullptr);
        } else if constexpr (link == LINK_NONE) {
            result = Instruction::apply(x, y, z, nullptr);
        } else if constexpr (feed == FEED_LINKED) {
            result = Instruction::apply(after<link>(result, x, zero), y, z, nullptr);
        } else if constexpr (atomic) {
            result = Instruction::apply(x, after<link>(result, y, zero), z, (void *)cell);
        } else if constexpr (feed == FEED_SECOND) {
            result = Instruction::apply(y, result, z, nullptr);
        } else {
            result = Instruction::apply(result, y, z, nullptr);
        }
    }

    /* A link alone ends with one real step, so that it can be checked as any other chain is. */
    FPMAP_MEMBER Result end(Y y, Z z)
    {
        if constexpr (link == LINK_ALONE && atomic) {
            *cell = held;
        }
        if constexpr (link == LINK_ALONE) {
            result = Instruction::apply(held, y, z, (void *)cell);
        }
        if constexpr (atomic) {
            return *cell;
        } else {
            return result;
        }
    }
};

/* Outside a matrix y is the third operand too: with three distinct registers an FMA is slower. */
template <typename Instruction, typename Y, typename Z> static FPMAP_MEMBER Z third(Y y, Z z)
{
    if constexpr (Instruction::feed == FEED_MATRIX) {
        return z;
    } else {
        return y;
    }
}

/*
 * A chain in a plain loop. One step of it is what MPFR judges; any number of steps tells where a
 * timed chain must end.
 */
template <typename Instruction>
static FPMAP_MEMBER void follow(typename Instruction::Result *ends, const Set *sets, int threads,
                                int steps)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= threads) {
        return;
    }
    const Set &set = sets[thread];
    const Slot zero = set.zero;
    auto y = leading_bits<typename Instruction::Y>(set.y);
    auto z = leading_bits<typename Instruction::Z>(set.z);
    auto next = leading_bits<typename Instruction::Y>(set.undo);
    Chain<Instruction, LINK_USUAL> chain;
    chain.template begin<1>(set, &ends[thread], 0);
    FPMAP_ROLLED
    do {
        chain.step(y, z, zero);
        const auto used = y;
        y = next;
        next = used;
        z = third<Instruction>(y, z);
    } while (--steps > 0);
    ends[thread] = chain.end(y, z);
}

/* A thread's chains all start from one set, at addresses that the compiler cannot tell are one. */
template <typename Instruction, int chains, int unroll, Link link>
static FPMAP_MEMBER void run_chains(typename Instruction::Result *ends, const Set *sets, int trips,
                                    Stopwatch *elapsed)
{
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    const int threads = gridDim.x * blockDim.x;
    const Set *set = sets + thread % LOOP_SETS;
    const Slot zero = set->zero;
    const auto y = leading_bits<typename Instruction::Y>(set->y);
    const auto z = leading_bits<typename Instruction::Z>(set->z);
    const auto undo = leading_bits<typename Instruction::Y>(set->undo);
    Chain<Instruction, link> chain[chains];
    FPMAP_UNROLL
    for (int i = 0; i < chains; i++) {
        chain[i].template begin<chains>(set[i * leading_bits<int>(zero)],
                                        &ends[i * threads + thread], i);
    }

    const Stopwatch start = stopwatch_read();
    FPMAP_ROLLED
    do {
        UNROLL_WHOLLY
        for (int step = 0; step < unroll; step++) {
            const auto operand = step % 2 == 0 ? y : undo;
            FPMAP_UNROLL
            for (int i = 0; i < chains; i++) {
                chain[i].step(operand, third<Instruction>(operand, z), zero);
            }
        }
    } while (--trips > 0);

    FPMAP_UNROLL
    for (int i = 0; i < chains; i++) {
        ends[i * threads + thread] = chain[i].end(y, third<Instruction>(y, z));
    }
    stopwatch_report(elapsed, start, thread);
}

#define FOLLOW_KERNEL(name, Instruction)                                                           \
    extern "C" __global__ void name(Instruction::Result *ends, const Set *sets, int threads,       \
                                    int steps)                                                     \
    {                                                                                              \
        follow<Instruction>(ends, sets, threads, steps);                                           \
    }

#define TIMED_KERNEL(name, Instruction, chains, unroll, link)                                      \
    extern "C" __global__ void name(Instruction::Result *ends, const Set *sets, int trips,         \
                                    Stopwatch *elapsed)                                            \
    {                                                                                              \
        run_chains<Instruction, chains, unroll, (Link)link>(ends, sets, trips, elapsed);           \
    }
