/* What a replay's records mean for its exit status. */
#include "report/replay/launches.h"
#include "report/replay/replay.h"

/* ieee meets any tolerance if it is faithful, so it counts only if nothing else was asked for. */
static bool counts(const Replayed *launch, const Pass *pass, bool named)
{
    const bool alone = launch->passes->len == 1u + (launches_fewest(launch) != NULL);
    return pass_is_ieee(pass) ? alone : !named || !*pass->search;
}

/* By a mode, or for NULL by any. One that writes nothing has nothing to fall short in. */
static bool is_met(const Replayed *launch, const char *mode, bool named)
{
    for (guint i = 0; i < launch->passes->len; i++) {
        const Pass *pass = launch->passes->pdata[i];
        if (!*launches_output(pass->worst) || (counts(launch, pass, named) && pass_meets(pass) &&
                                               (!mode || g_str_equal(mode, pass->mode)))) {
            return true;
        }
    }
    return false;
}

static bool is_met_in_all(const GPtrArray *launches, const char *mode, bool named)
{
    bool met = true;
    for (guint i = 0; i < launches->len; i++) {
        met &= is_met(launches->pdata[i], mode, named);
    }
    return met;
}

/* The results of a mode that rewrote nothing show nothing about it. */
static bool was_tried(const Rows *rows, const char *mode)
{
    for (guint i = 0; i < rows->rows->len; i++) {
        const json_t *row = rows->rows->pdata[i];
        if ((!mode || record_has(row, "variant", mode)) && !record_has(row, "variant", "ieee") &&
            (record_number(row, "rewritten") != 0 || record_has(row, "status", "failed"))) {
            return true;
        }
    }
    return false;
}

static bool check_tolerance(const Rows *rows, bool named, GError **error)
{
    g_autoptr(GPtrArray) launches = launches_of(rows);
    bool met = !named && was_tried(rows, NULL) && is_met_in_all(launches, NULL, named);
    const char *idle = NULL;
    for (guint i = 0; i < rows->variants->len; i++) {
        const char *mode = rows->variants->pdata[i];
        if (is_met_in_all(launches, mode, named)) {
            const bool shown = g_str_equal(mode, "ieee") ? named : was_tried(rows, mode);
            met |= shown;
            idle = shown ? idle : mode;
        }
    }
    if (!met && idle) {
        return FAIL(error, FAULT_CHECK,
                    "%s meets the tolerance only because it rewrote no instruction", idle);
    }
    return met || FAIL(error, FAULT_CHECK, "%s meets the tolerance",
                       named ? "no mode of --as" : "nothing that was tried");
}

bool replay_check(const Rows *rows, bool named, GError **error)
{
    const bool tolerant =
        json_object_get(json_object_get(rows->run->header, "options"), "tolerance");
    const json_t *lapse = NULL;
    for (guint i = 0; i < rows->rows->len && !lapse; i++) {
        const json_t *row = rows->rows->pdata[i];
        const bool ieee = record_has(row, "variant", "ieee");
        /* Given a tolerance, a mode that broke is one more that does not meet it. */
        if (ieee ? !json_object_get(row, "identical")
                 : !tolerant && record_has(row, "status", "failed")) {
            lapse = row;
        }
    }
    if (lapse) {
        return FAIL(error, record_has(lapse, "variant", "ieee") ? FAULT_RUN : FAULT_CHECK,
                    "launch %.0f, of %.80s, did not run under %s: %s",
                    record_number(json_object_get(lapse, "params"), "launch"),
                    record_text(lapse, "name"), record_text(lapse, "variant"),
                    record_text(lapse, "reason"));
    }
    if (run_count(rows->run, "ok") == 0) {
        return FAIL(error, FAULT_RUN, "nothing was measured: %s",
                    rows->rows->len > 0 ? record_text(rows->rows->pdata[0], "reason") : "");
    }
    return !tolerant || check_tolerance(rows, named, error);
}
