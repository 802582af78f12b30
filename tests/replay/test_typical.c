/* Which launches `record` keeps by default, for programs that are played straight into its tally.
 */
#include "replay/recording/manifest.h"
#include "replay/recording/refusals.h"
#include "replay/recording/typical.h"
#include "tests/support/check.h"

enum {
    KILOBYTE = 1000
};

typedef struct {
    char *folder;
    Selection selection;
    Tally *tally;
    long launches;
    int captures;
} Program;

typedef struct {
    const char *kernel;
    uint64_t threads;
    uint64_t nanoseconds;
    size_t kilobytes; /* in the recording, if it changes anything */
    bool idle;        /* it changes nothing */
} Launch;

static Program start(size_t kilobytes)
{
    Program program = {.folder = scratch_folder()};
    program.selection = (Selection){.folder = program.folder, .limit = kilobytes * KILOBYTE};
    require_ok(manifest_begin(program.folder, &error));
    require_ok(program.tally = tally_open(program.folder, false, &error));
    return program;
}

static Capture *capture_of(Launch launch, long number)
{
    const size_t size = launch.kilobytes * KILOBYTE / 2;
    Capture *capture = capture_new();
    capture->kernel = g_strdup(launch.kernel);
    capture->number = number;
    capture->code = g_bytes_new(NULL, 0);
    const Allocation allocation = {
        .before = g_bytes_new_take(g_malloc0(size), size),
        .after = g_bytes_new_take(memset(g_malloc(size), !launch.idle, size), size)};
    g_array_append_val(capture->allocations, allocation);
    return capture;
}

static void play(Program *program, int times, Launch launch)
{
    TalliedKernel *kernel = tally_find(program->tally, launch.kernel);
    for (int i = 0; i < times; i++, program->launches++) {
        kernel->nanoseconds += launch.nanoseconds;
        if (typical_is_due(kernel, launch.threads)) {
            g_autoptr(Capture) capture = capture_of(launch, program->launches);
            g_autoptr(GError) error = NULL;
            program->captures++;
            if (!typical_keep(program->tally, &program->selection, capture, &error)) {
                refusals_add(program->folder, launch.kernel, capture->number, error);
            }
            assert_true(program->tally->bytes <= program->selection.limit);
        }
    }
}

static json_t *finish(Program *program)
{
    json_t *manifest = NULL;
    tally_close(program->tally);
    require_ok(manifest = manifest_finish(program->folder, (char *[]){NULL}, 0, true, &error));
    g_free(program->folder);
    return manifest;
}

static long only_launch(Program *program)
{
    g_autoptr(json_t) manifest = finish(program);
    const json_t *launches = json_object_get(manifest, "launches");
    assert_int_equal(json_array_size(launches), 1);
    return (long)record_number(json_array_get(launches, 0), "number");
}

static void require_kernels(const json_t *manifest, const char *list, const char *expected)
{
    const json_t *entries = json_object_get(manifest, list);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        g_string_append(names, record_text(json_array_get(entries, i), "kernel"));
    }
    assert_string_equal(names->str, expected);
}

TEST(a_launch_from_the_last_three_quarters_is_kept_for_a_few_captures)
{
    static const int counts[] = {2, 7, 8, 127, 5000};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        Program program = start(3);
        play(&program, counts[i], (Launch){"a", 256, 10, 2, false});
        assert_in_range(program.captures, 2, 7);
        assert_in_range(only_launch(&program), MAX(counts[i] / 4, 1), counts[i] - 1);
    }
}

TEST(a_multigrid_cycle_gives_its_finest_level)
{
    Program program = start(100);
    for (int cycle = 0; cycle < 20; cycle++) {
        for (int level = 0; level < 7; level++) {
            play(&program, 1, (Launch){"a", 1 << 3 * (7 - level), 10, 2, false});
        }
    }
    const long number = only_launch(&program);
    assert_true(number > 0 && number % 7 == 0);
}

TEST(a_launch_that_changes_nothing_replaces_none_that_did)
{
    Program program = start(100);
    play(&program, 1, (Launch){"a", 1, 10, 2, .idle = true});
    play(&program, 1, (Launch){"a", 1, 10, 2, .idle = false});
    play(&program, 50, (Launch){"a", 1, 10, 2, .idle = true});
    assert_int_equal(only_launch(&program), 1);
}

TEST(cheap_kernels_give_up_only_the_room_that_a_costly_one_needs)
{
    Program program = start(10);
    play(&program, 1, (Launch){"a", 1, 1, 2, false});
    play(&program, 1, (Launch){"b", 1, 2, 4, false});
    play(&program, 1, (Launch){"c", 1, 5, 4, false});
    play(&program, 1, (Launch){"d", 1, 90, 4, false});
    play(&program, 2, (Launch){"e", 1, 1, 4, false});
    g_autoptr(json_t) manifest = finish(&program);
    require_kernels(manifest, "launches", "acd");
    require_kernels(manifest, "refusals", "be");
    const json_t *costly = json_array_get(json_object_get(manifest, "launches"), 2);
    assert_float_equal(record_number(costly, "time_share"), 0.9, 1e-6);
    assert_int_equal(record_number(manifest, "bytes"), 10 * KILOBYTE);
}

TEST(a_short_kernel_wins_its_room_by_being_launched_often)
{
    Program program = start(4);
    play(&program, 1, (Launch){"a", 1, 100, 4, false});
    play(&program, 1000, (Launch){"b", 1, 1, 4, false});
    g_autoptr(json_t) manifest = finish(&program);
    require_kernels(manifest, "launches", "b");
    require_kernels(manifest, "refusals", "a");
}

RUN_TESTS(cmocka_unit_test(a_launch_from_the_last_three_quarters_is_kept_for_a_few_captures),
          cmocka_unit_test(a_multigrid_cycle_gives_its_finest_level),
          cmocka_unit_test(a_launch_that_changes_nothing_replaces_none_that_did),
          cmocka_unit_test(cheap_kernels_give_up_only_the_room_that_a_costly_one_needs),
          cmocka_unit_test(a_short_kernel_wins_its_room_by_being_launched_often))
