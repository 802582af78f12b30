/*
 * Repeating a timing does not reveal a shared GPU, since a steady competitor gives a steady, wrong
 * figure. So each timed run is followed by a check, in two steps:
 *
 * 1. Ping the GPU with an empty kernel. That takes microseconds if the GPU is ours, and a time
 * slice if it is not.
 * 2. If the ping was slow, which a busy host can also cause, listen: run the sentinel kernel for a
 *    few slices, and add up the jumps in the GPU's own timer. The GPU is shared if they come to 3%
 * of the time. An idle context causes none, and a desktop that only redraws stays below that.
 *
 * A burst that ends before the ping spoils one sample, which the median drops. But long work may
 * have only one sample, so it counts as disturbed if sharing was seen shortly before it.
 *
 * Under MPS processes run side by side and the timer does not jump. So where NVML lists another
 * process, we also stay idle for a moment now and then, and ask whether the GPU is still busy.
 *
 * A disturbed run is repeated once the GPU is free. The time that this costs comes out of an
 * allowance that grows with the useful work, so a GPU that is always shared cannot prolong a run
 * much.
 */
#include "study/contention.h"

#include <math.h>
#include <omp.h>

#include "device/meter.h"
#include "device/sentinel.h"

/* All in seconds. */
#define PING_INTERVAL 0.001  /* so that a stream of brief launches is mostly left alone */
#define PING_MARGIN 40e-6    /* a ping is slow past twice the quickest, plus this */
#define PING_SWITCHED 200e-6 /* past this, it is likely to have waited for another process */
#define LISTEN_INTERVAL 1.0  /* it listens this often even if no ping is slow */
#define SHORT_LISTEN 0.005   /* two time slices */
#define FULL_LISTEN 0.03     /* for a process that comes only every few slices */
#define LONGEST_LISTEN 0.1
#define LONG_RUN 0.015 /* work from which timing_fixed may take a single sample */
#define RECENT 2.0
#define NVML_INTERVAL 5.0
#define NVML_WINDOW 1.2 /* its utilization is that of the last 1/6 to 1 s, by model */
#define PAUSE 0.02
#define FIRST_ALLOWANCE 6.0

#define SHARED_FROM 0.03 /* of the GPU's time */
#define BUSY_FROM 0.25   /* NVML's utilization, while we are idle */
#define ALLOWANCE_OF_WORK 0.5

/* Once listens that hear nothing have taken this share of the time, they are kept short. */
#define LISTENING_SHARE 0.2

static struct {
    Watch watch;
    Sentinel sentinel; /* opened at the first timing */
    Meter *meter;      /* NULL without NVML */

    /* When each of these last happened, on the host's steady clock. */
    double started;
    double pinged;
    double listened;
    double asked_nvml;
    double seen;

    double quickest_ping;
    bool was_free;      /* at the last listen. If not, even the quickest ping may have waited */
    double wasted;      /* seconds of waiting and of disturbed runs */
    double in_vain;     /* seconds of listening that found the GPU free */
    int others;         /* processes that NVML lists beside this one... */
    double utilization; /* ...and what they were last found to use */

    bool watched; /* this row... */
    bool timed;   /* ...has timed something... */
    char *reason; /* ...or was given up */
} state;

static double since(double moment)
{
    return omp_get_wtime() - moment;
}

void contention_start(Watch watch)
{
    state.watch = watch;
    state.meter = watch.sentinel ? meter_open_for_processes(&watch.device->info) : NULL;
    state.started = omp_get_wtime();
    state.pinged = state.listened = state.asked_nvml = state.seen = -HUGE_VAL;
    state.quickest_ping = HUGE_VAL;
    state.was_free = false;
    state.wasted = state.in_vain = state.utilization = state.others = 0;
}

bool contention_stop(GError **error)
{
    contention_begin_row(false);
    g_clear_pointer(&state.meter, meter_free);
    return sentinel_close(&state.sentinel, error);
}

void contention_begin_row(bool watched)
{
    state.watched = watched && state.watch.sentinel;
    state.timed = false;
    g_clear_pointer(&state.reason, g_free);
}

const char *contention_reason(void)
{
    return state.reason;
}

static void pause_briefly(void)
{
    g_usleep((gulong)(PAUSE * G_USEC_PER_SEC));
}

/* Stays idle until our own work has left NVML's window, or until the GPU reads as free. */
static double utilization_by_others(void)
{
    const double start = omp_get_wtime();
    double utilization = meter_utilization(state.meter);
    while (utilization >= BUSY_FROM && since(start) < NVML_WINDOW) {
        pause_briefly();
        utilization = meter_utilization(state.meter);
    }
    return utilization;
}

/* Processes are counted and not identified, since a container does not see its own process ids. */
static void ask_nvml(void)
{
    const int others = state.meter ? MAX(meter_count_processes(state.meter) - 1, 0) : 0;
    if (others != state.others || since(state.asked_nvml) > NVML_INTERVAL) {
        state.others = others;
        state.utilization = others > 0 ? utilization_by_others() : 0;
        state.asked_nvml = omp_get_wtime();
    }
}

static bool nvml_finds_it_busy(void)
{
    return state.utilization >= BUSY_FROM;
}

static bool ping(double *seconds, GError **error)
{
    const bool answered = sentinel_ping(&state.sentinel, seconds, error);
    state.pinged = omp_get_wtime();
    state.quickest_ping = fmin(state.quickest_ping, *seconds);
    return answered;
}

/* Listens for that long, and for longer if it hears something but cannot yet tell how much. */
static bool listen_for(double seconds, bool *shared, GError **error)
{
    const double brief = fmin(seconds, LONGEST_LISTEN);
    const double full = fmax(brief, FULL_LISTEN);
    const double enough = SHARED_FROM * full;
    double lost = 0;
    double more = 0;
    if (!sentinel_listen(&state.sentinel, brief, enough, &lost, error) ||
        (lost > 0 && lost < enough &&
         !sentinel_listen(&state.sentinel, full - brief, enough - lost, &more, error))) {
        return false;
    }
    *shared = lost + more >= enough;
    state.listened = omp_get_wtime();
    state.seen = *shared ? state.listened : state.seen;
    state.was_free = !*shared;
    state.in_vain += *shared ? 0 : brief;
    double delay = 0;
    return *shared || ping(&delay, error); /* to learn how long one takes on a free GPU */
}

/* After a ping that took `delay`. Our own slice is about as long as the one that it waited for. */
static double time_to_listen(double delay)
{
    const bool affordable = state.in_vain < LISTENING_SHARE * (since(state.started) + RECENT);
    const bool thorough = !state.was_free || (delay > PING_SWITCHED && affordable);
    return fmax(2 * delay, thorough ? FULL_LISTEN : SHORT_LISTEN);
}

/* Whether the run that has just taken `seconds` was disturbed. */
static bool inspect(double seconds, bool *disturbed, GError **error)
{
    double delay = 0;
    if (since(state.pinged) > PING_INTERVAL && !ping(&delay, error)) {
        return false;
    }
    const bool slow = !state.was_free || delay > 2 * state.quickest_ping + PING_MARGIN;
    const bool is_long = seconds > LONG_RUN;
    const bool has_company = is_long && state.others > 0;
    *disturbed = nvml_finds_it_busy() || (is_long && since(state.seen) < seconds + RECENT);
    if (*disturbed || !(slow || has_company || since(state.listened) > LISTEN_INTERVAL)) {
        return true;
    }
    return listen_for(fmax(time_to_listen(delay), has_company ? seconds : 0), disturbed, error);
}

static bool give_up(GError **error)
{
    g_free(state.reason);
    state.reason =
        nvml_finds_it_busy()
            ? g_strdup_printf("the GPU is shared: NVML lists %d other process%s, and finds it "
                              "%.0f%% busy while fpmap is idle",
                              state.others, state.others == 1 ? "" : "es", 100 * state.utilization)
            : g_strdup("the GPU is shared: another process's work interrupts fpmap's kernels");
    return FAIL(error, FAULT_CHECK, "%s", state.reason);
}

/* One run may use half of what is left, so that a row that cannot succeed leaves some to others. */
static double patience(void)
{
    const double worked = since(state.started) - state.wasted;
    return (FIRST_ALLOWANCE + ALLOWANCE_OF_WORK * worked - state.wasted) / 2;
}

/* Waits until no sharing has been seen for `quiet` seconds, and gives up at the deadline. */
static bool wait_until_free(double quiet, double deadline, GError **error)
{
    while (fmax(omp_get_wtime() + FULL_LISTEN, state.seen + quiet) < deadline) {
        bool shared = true;
        state.watch.waiting(state.watch.data);
        ask_nvml();
        if (!nvml_finds_it_busy() && !listen_for(FULL_LISTEN, &shared, error)) {
            return false;
        }
        if (!shared && since(state.seen) > quiet) {
            return true;
        }
        if (shared) {
            pause_briefly();
        }
    }
    return give_up(error);
}

static bool prepare(GError **error)
{
    if (!state.timed) {
        state.timed = true;
        ask_nvml();
    }
    return state.sentinel.kernel ||
           sentinel_open(&state.sentinel, state.watch.device, state.watch.sentinel, error);
}

/* `took` is by the host's clock, since a Timed may count in cycles. */
static bool attempt(Timed timed, int trips, double *seconds, double *took, bool *disturbed,
                    GError **error)
{
    const double start = omp_get_wtime();
    const bool ran = timed.run(timed.data, trips, seconds, error);
    *took = since(start);
    return ran && inspect(*took, disturbed, error);
}

bool contention_run(Timed timed, int trips, double *seconds, GError **error)
{
    if (!state.watched) {
        return timed.run(timed.data, trips, seconds, error);
    }
    double took = 0;
    bool disturbed = false;
    bool going = prepare(error) && attempt(timed, trips, seconds, &took, &disturbed, error);
    if (!going || !disturbed) {
        return going;
    }
    const double start = omp_get_wtime();
    const double deadline = start + patience();
    while (going && disturbed) {
        going = wait_until_free(took > LONG_RUN ? RECENT : 0, deadline, error) &&
                attempt(timed, trips, seconds, &took, &disturbed, error);
    }
    state.wasted += since(start);
    return going;
}

bool contention_look(GError **error)
{
    bool disturbed = false;
    return !state.watched || (prepare(error) && inspect(0, &disturbed, error));
}

bool contention_check(double seconds, GError **error)
{
    bool disturbed = false;
    return !state.watched || (prepare(error) && inspect(seconds, &disturbed, error) &&
                              (!disturbed || give_up(error)));
}
