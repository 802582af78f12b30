/* What `fpmap tune` measures: a user's kernel, its launch and its arguments, in many assignments.
 */
#ifndef TUNE_KERNEL_TUNING_H
#define TUNE_KERNEL_TUNING_H

#include "study/plan.h"
#include "study/settings.h"
#include "tune/kernel/truth.h"

typedef struct {
    UserKernel kernel;
    GArray *arguments;
    Extent grid;
    Extent block;
    const Settings *settings;
    const DeviceInfo *device;

    Assignment reference;
    GPtrArray *truths;     /* for each argument its ArrayTruth, or NULL if it is not checked */
    double atol_to_settle; /* the reference's `atol_needed`, or 0 if it can judge every value */
} Tuning;

/* Safe on a zeroed one. */
void tuning_clear(Tuning *tuning);

const Argument *tuning_argument(const Tuning *tuning, guint index);

/* `device` is the one that it is compiled for, which for a reference may be the CPU. */
Program *tuning_program(const Tuning *tuning, const Assignment *assignment, Purpose purpose,
                        const DeviceInfo *device);

/* Fails if a device cannot hold the arrays of a reference of that many bits. */
bool tuning_holds_reference(const Tuning *tuning, int bits, const DeviceInfo *device,
                            GError **error);

/*
 * Adds the task that runs the kernel in mpN at two widths, and keeps the wider one's results. Its
 * record is as tune_judge_reference makes it.
 */
bool tuning_plan_reference(Tuning *tuning, Plan *plan, int bits, const DeviceInfo *device,
                           GError **error);

/* Frees the arguments' bytes, which are largest in the reference's formats. */
void tuning_forget_inputs(Tuning *tuning);

/* Adds the task that times an assignment, and judges it by the reference. */
bool tuning_plan_candidate(Tuning *tuning, Plan *plan, const Assignment *assignment,
                           GError **error);

#endif
