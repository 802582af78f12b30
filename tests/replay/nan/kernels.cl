/*
 * The kernels of program.c, in OpenCL C and in CUDA. Each is launched once a step, and leaves its
 * answer in `out`. The tests name lines by their marks.
 */
#ifdef __CUDACC__
#define HEAD(name) extern "C" __global__ void name(double *in, double *out, int step)
#define KERNEL(name) HEAD(name); static const void *name##_entry = kernels[#name] = (void *)name; HEAD(name)
#define I threadIdx.x

#else
#define KERNEL(name) kernel void name(global double *in, global double *out, int step)
#define I get_global_id(0)
#endif

KERNEL(clean)
{
    out[I] += sqrt(in[I]);
}

KERNEL(harmless)
{
    out[I] += fmin(0.1 / (in[I] - 1), 1.0);
}

KERNEL(late)
{
    const double limit = fmin(0.1 / (in[I] - 1), 1.0); /* limit */
    out[I] += limit + sqrt(in[I] - step / 16.0);       /* late */
}

/* Thread 0 is a ghost cell, whose NaNs are dropped. Thread 5's, from step 9, are not. */
KERNEL(ghost)
{
    const double bad = I == 0 || (I == 5 && step >= 9) ? -1 : 1;
    out[I + 32] = sqrt(bad * in[I]); /* ghost */
    out[I] += I == 0 ? 0 : out[I + 32];
}

KERNEL(overtaken)
{
    const double bad = I == 0 || step >= 15 ? -1 : 1;
    out[I + 32] = sqrt(bad * in[I]);
    out[I] += I == 0 ? 0 : out[I + 32];
    out[I] += log(in[I] - (step == 11 && I == 3 ? 7 : 0)); /* overtakes */
}

KERNEL(overwritten)
{
    out[I] = sqrt(in[I] - step); /* overwritten */
}

KERNEL(overflow)
{
    in[I] *= 1e30;                  /* overflows */
    out[I] = in[I] - in[I] * out[I]; /* cancels */
    out[I] = out[I] * 0 + 1;
}

/* A softmax with a mask, which at step 7 covers the whole row. */
KERNEL(mask)
{
    double scores[4];
    double most = -INFINITY;
    for (int k = 0; k < 4; k++) {
        scores[k] = k > I % 4 || step == 7 ? -INFINITY : in[k]; /* masks */
        most = fmax(most, scores[k]);
    }
    for (int k = 0; k < 4; k++) {
        out[I] += exp(scores[k] - most); /* shifts */
    }
}

KERNEL(swallowed)
{
    out[I] += fmax(sqrt(-in[I]), 0.5); /* swallowed */
}

/* Only a flag reaches the host. */
KERNEL(flag)
{
    const double root = sqrt(in[I] - step / 4.0); /* flagged */
    out[I] += root != root;
}

KERNEL(large)
{
    const double square = (in[I] * 1e25) * (in[I] * 1e20); /* large */
    out[I] += square * 1e-44;
}

#ifndef __CUDACC__
KERNEL(vectors)
{
    const float4 v = (float4)(1, 2, 3, 4) / ((float4)(9, 9, 6, 9) - (float)step); /* vectors */
    out[I] += dot(v, v);
}
#else
KERNEL(to_half)
{
    out[I] += __half2float(__float2half((float)in[I] * step * 5000)); /* to_half */
}

KERNEL(half_pairs)
{
    const __half2 pair = __floats2half2_rn(1, (float)in[0] * step * 20);
    out[I] += __high2float(pair * pair); /* half_pairs */
}

KERNEL(brain_pairs)
{
    const __nv_bfloat162 pair = __floats2bfloat162_rn(step == 6 ? 1e30F : 1, (float)in[I]);
    out[I] += __low2float(pair * pair); /* brain_pairs */
}

KERNEL(atomic)
{
    atomicAdd(out, in[0] * 1e306); /* atomic */
}

KERNEL(library)
{
    const double dropped = fmin(exp(800 * in[I]), 1.0) + tanhf(100 * (float)in[I]) + acosf((float)in[0]);
    out[I] += dropped + exp(-900 * in[I]);
    out[I] += pow(in[I] - step / 4.0, in[1]); /* pow */
}

KERNEL(log_of_zero)
{
    out[I] += logf(fabsf((float)in[0] - step / 8.0F)); /* log_of_zero */
}

KERNEL(pow_of_zero)
{
    out[I] += pow(in[0] - (step == 3), -in[1]); /* pow_of_zero */
}

/* The difference is the product's rounding error if it is fused, and otherwise 0. */
KERNEL(fused)
{
    const double a = in[I] / 3;
    const double b = (in[I] + out[I + 32]) / 3;
    out[I] += sqrt(a * a - b * b); /* fused */
}

KERNEL(trap)
{
    const double root = sqrt(in[I] - step / 4.0); /* trap */
    if (root != root) {
        __trap();
    }
}
#endif
