#include "replay/live/nan_search.h"

/* Runs that are set aside to name the instruction, when the budget may not settle the launch. */
enum {
    RESERVED_RUNS = 3
};

char *symptom_describe(const Symptom *symptom, const Runs *runs, const LiveRun *run)
{
    if (!symptom->is_failure) {
        return baseline_find_not_finite(runs->baseline, run->answer, symptom->sought);
    }
    return run->stopped  ? g_strdup("the program does not end")
           : run->signal ? g_strdup_printf("the program dies of signal %d (%s)", run->signal,
                                           g_strsignal(run->signal))
           : run->exit_status
               ? g_strdup_printf("the program exits with status %d", run->exit_status)
               : NULL;
}

bool nan_search_has_time(const NanSearch *search, int runs)
{
    const double spent = (double)(g_get_monotonic_time() - search->start) / G_USEC_PER_SEC;
    return spent + runs * search->longest < search->runs->request->budget;
}

bool nan_search_run(NanSearch *search, const Cut *cut, const char *title, LiveRun *run,
                    GError **error)
{
    g_autoptr(json_t) order = cut ? births_order(cut, search->launches) : NULL;
    search->experiment.title = title;
    search->experiment.watch = order;
    const bool ran = runs_try(search->runs, &search->experiment, run, error);
    search->experiment.watch = NULL;
    search->longest = MAX(search->longest, run->stopped ? 0 : run->seconds);
    return ran;
}

typedef struct {
    NanSearch *search;
    const Symptom *symptom;
    Trail *trail;  /* its `births` are those of the last run that showed the symptom... */
    Cut shown;     /* ...and this is that run's cut */
    GError *error; /* after which nothing is run */
} Hunt;

static bool shows(Hunt *hunt, Cut cut)
{
    NanSearch *search = hunt->search;
    const Runs *runs = search->runs;
    g_auto(LiveRun) run = {0};
    if (hunt->error || !nan_search_run(search, &cut, "with later NaNs and infinities replaced",
                                       &run, &hunt->error)) {
        return false;
    }
    g_autofree char *symptom = symptom_describe(hunt->symptom, runs, &run);
    if (symptom) {
        g_clear_pointer(&hunt->trail->births, g_ptr_array_unref);
        hunt->trail->births = births_read(&run.log, search->launches, &hunt->error);
        hunt->shown = cut;
    } else {
        hunt->trail->rests_on_crash =
            run.stopped || run.log.fault || (run.signal && run.signal != runs->signal);
    }
    return symptom && !hunt->error;
}

/* The symptom does not show at `low`, and shows at `high`. */
typedef struct {
    int low;
    int high;
} Bracket;

static bool is_closed(Bracket bracket)
{
    return bracket.high - bracket.low <= 1;
}

typedef Cut (*CutAt)(const void *context, int point);

static Bracket narrow(Hunt *hunt, Bracket bracket, int reserve, CutAt cut_at, const void *context)
{
    Runs *runs = hunt->search->runs;
    while (!is_closed(bracket) && !hunt->error && nan_search_has_time(hunt->search, 1 + reserve)) {
        runs->planned = runs->made + (int)g_bit_storage((gulong)(bracket.high - bracket.low - 1));
        const int middle = (bracket.low + bracket.high + 1) / 2;
        *(shows(hunt, cut_at(context, middle)) ? &bracket.high : &bracket.low) = middle;
    }
    return bracket;
}

static Cut cut_in_list(const void *cuts, int point)
{
    return g_array_index((const GArray *)cuts, Cut, point);
}

static Cut cut_at_launch(const void *model, int point)
{
    Cut cut = *(const Cut *)model;
    cut.first = cut.last = (guint)point;
    return cut;
}

static Cut cut_at_birth(const void *model, int point)
{
    Cut cut = *(const Cut *)model;
    cut.kept_count = (guint)point;
    return cut;
}

/* It borrows them. */
static GPtrArray *choose_births(const GPtrArray *births, guint kinds, guint last)
{
    GPtrArray *chosen = g_ptr_array_new();
    FOR_EACH (Birth, birth, births) {
        if (kinds >> birth->kind & 1 && birth->launch <= last) {
            g_ptr_array_add(chosen, birth);
        }
    }
    return chosen;
}

/* Just before and just after each site's first birth, and last the whole run. */
static GArray *list_first_cuts(const GPtrArray *births, guint kinds, guint launches)
{
    GArray *cuts = g_array_new(FALSE, FALSE, sizeof(Cut));
    FOR_EACH (const Birth, birth, births) {
        const Cut both[] = {{kinds, 0, birth->launch, births, birth_index},
                            {kinds, 0, birth->launch, births, birth_index + 1}};
        const bool follows =
            cuts->len > 0 && cut_in_list(cuts, (int)cuts->len - 1).last == birth->launch;
        g_array_append_vals(cuts, both + follows, 2 - follows);
    }
    const Cut whole = {kinds, 0, MAX(launches, 1) - 1, births, births->len};
    return g_array_append_val(cuts, whole);
}

static void conclude(Hunt *hunt, TrailEnd end, GPtrArray *all, const GPtrArray *chosen, int index)
{
    Trail *trail = hunt->trail;
    g_ptr_array_ref(all);
    g_clear_pointer(&trail->births, g_ptr_array_unref);
    trail->end = end;
    trail->births = all;
    trail->birth = index >= 0 && index < (int)chosen->len ? chosen->pdata[index] : NULL;
    trail->latest_launch = trail->birth ? trail->birth->launch : 0;
}

/* Which of the births in a cut's launches it is, given that the symptom shows with all of them. */
static void name_birth(Hunt *hunt, Cut cut, GPtrArray *births, int known_harmless)
{
    g_autoptr(GPtrArray) held = g_ptr_array_ref(births);
    g_autoptr(GPtrArray) chosen = choose_births(held, cut.kinds, cut.last);
    cut.kept = chosen;
    const Bracket found =
        narrow(hunt, (Bracket){known_harmless, (int)chosen->len}, 0, cut_at_birth, &cut);
    const TrailEnd end = found.high == 0    ? TRAIL_OUTSIDE
                         : is_closed(found) ? TRAIL_FOUND
                                            : TRAIL_UNDECIDED;
    conclude(hunt, end, held, chosen, MAX(found.low, 0));
    hunt->trail->latest_launch = cut.last;
}

static bool has_birth_in(const Hunt *hunt, Cut cut)
{
    g_autoptr(GPtrArray) chosen = choose_births(hunt->trail->births, cut.kinds, cut.last);
    return chosen->len > 0;
}

/* It is no site's first birth. So find its launch, and then see what is born in that. */
static void follow_repeat(Hunt *hunt, Cut before, Cut after)
{
    const Bracket launches = narrow(hunt, (Bracket){(int)before.last, (int)after.last},
                                    RESERVED_RUNS, cut_at_launch, &before);
    Cut window = before;
    window.first = (guint)launches.low + 1;
    window.last = (guint)launches.high;
    const bool is_known = hunt->shown.first == window.first && hunt->shown.last == window.last;
    if (window.first <= window.last && (is_known || shows(hunt, window)) && !hunt->error &&
        has_birth_in(hunt, window)) {
        name_birth(hunt, window, hunt->trail->births, 0);
    } else {
        hunt->trail->is_unsteady = true;
        name_birth(hunt, (Cut){before.kinds, .last = G_MAXUINT}, hunt->search->births, -1);
    }
}

bool nan_search_follow(NanSearch *search, const Symptom *symptom, guint kinds, Trail *trail,
                       GError **error)
{
    trail_clear(trail);
    Hunt hunt = {search, symptom, .trail = trail};
    g_autoptr(GPtrArray) chosen = choose_births(search->births, kinds, G_MAXUINT);
    g_autoptr(GArray) cuts = list_first_cuts(chosen, kinds, search->launches->len);
    const Bracket found = narrow(&hunt, (Bracket){-1, (int)cuts->len - 1}, 0, cut_in_list, cuts);
    const Cut before = found.low >= 0 ? cut_in_list(cuts, found.low) : (Cut){0};
    const Cut after = cut_in_list(cuts, found.high);
    if (found.high == 0) {
        conclude(&hunt, TRAIL_OUTSIDE, search->births, chosen, -1);
    } else if (!is_closed(found)) {
        conclude(&hunt, TRAIL_UNDECIDED, search->births, chosen, (int)before.kept_count);
    } else if (after.kept_count > before.kept_count) {
        conclude(&hunt, TRAIL_FOUND, search->births, chosen, (int)before.kept_count);
    } else if (nan_search_has_time(search, 1)) {
        follow_repeat(&hunt, before, after);
    } else {
        conclude(&hunt, TRAIL_UNDECIDED, search->births, chosen, -1);
    }
    if (hunt.error) {
        g_propagate_error(error, hunt.error);
    }
    return !hunt.error;
}

void trail_clear(Trail *trail)
{
    g_clear_pointer(&trail->births, g_ptr_array_unref);
    *trail = (Trail){0};
}
