/* The time left, on synthetic plans whose rows take times that are known. */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/progress.h"
#include "study/forecast.h"
#include "tests/support/check.h"

static Forecast forecast_of(const char *effort, json_t *record, int rows)
{
    g_autoptr(json_t) header = json_pack("{sis{ss}}", "planned", rows, "options", "effort", effort);
    Forecast forecast = forecast_new(header);
    for (int i = 0; i < rows; i++) {
        forecast_add(&forecast, record);
    }
    return forecast;
}

TEST(it_learns_the_pace_of_a_device_ten_times_slower_or_faster)
{
    static const double paces[] = {0.03, 3};
    g_autoptr(json_t) row = record_new("ops", "add", "f32", "default", NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(paces); k++) {
        Forecast forecast = forecast_of("standard", row, 400);
        for (int done = 1; done <= 400; done++) {
            forecast_learn(&forecast, row, paces[k]);
            if (done >= 150) {
                const double left = paces[k] * (400 - done);
                require_near(forecast_left(&forecast), left, 0.15 * left);
            }
        }
    }
}

TEST(quick_points_do_not_make_slow_rows_look_quick)
{
    g_autoptr(json_t) row = record_new("stencil", "7pt", "f32", "default", NULL);
    g_autoptr(json_t) point = record_new("ops", "add", "f32", "default", NULL);
    record_set_text(point, "sweep", "threads");
    Forecast forecast = forecast_of("standard", row, 50);
    const double before = forecast_left(&forecast);
    for (int i = 0; i < 500; i++) {
        forecast_add(&forecast, point);
        forecast_learn(&forecast, point, 0.02);
    }
    assert_true(forecast_left(&forecast) > 0.8 * before);
}

TEST(effort_counts_and_settled_rows_do_not)
{
    g_autoptr(json_t) row = record_new("math", "exp", "f32", "default", NULL);
    const Forecast quick = forecast_of("quick", row, 10);
    const Forecast full = forecast_of("full", row, 10);
    assert_true(forecast_left(&full) > 10 * forecast_left(&quick));
    record_set_status(row, "unsupported", "there is no such function");
    const Forecast settled = forecast_of("full", row, 10);
    require_near(forecast_left(&settled), 0, 0);
}

TEST(a_search_has_no_forecast)
{
    g_autoptr(json_t) header = json_object();
    const Forecast forecast = forecast_new(header);
    assert_true(isnan(forecast_left(&forecast)));
}

TEST(a_terminal_shows_what_runs_and_how_long_is_left)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0) {
        skip_because("it needs a terminal, and there is no /dev/pts");
    }
    assert_true(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    const int own = dup(STDERR_FILENO);
    assert_true(screen >= 0 && own >= 0 && dup2(screen, STDERR_FILENO) >= 0);
    g_autofree char *lengthy = g_strnfill(200, 'x');
    progress_begin("measuring", 10);
    progress_start(0, "first", 152);
    progress_start(5, "line\nbreak", 43);
    progress_start(6, lengthy, 0.2);
    progress_start(9, "last", (double)NAN);
    assert_true(dup2(own, STDERR_FILENO) >= 0 && close(screen) == 0 && close(own) == 0);

    char shown[1024] = {0};
    for (ssize_t got = 0, size = 0; got >= 0; size += got) {
        got = read(terminal, shown + size, sizeof shown - 1 - (size_t)size);
    }
    assert_int_equal(close(terminal), 0);
    require_contains(shown, "\r[----------] measuring 0/10, about 2.5 min left: first\033[K");
    require_contains(shown, "\r[#####-----] measuring 5/10, about 45 s left: line break\033[K");
    require_contains(shown, "\r[#########-] measuring 9/10: last\033[K");
    const char *clipped = strstr(shown, "[######----] measuring 6/10, about 1 s left: xxx");
    assert_true(clipped && strcspn(clipped, "\033") < 80);
}

RUN_TESTS(cmocka_unit_test(it_learns_the_pace_of_a_device_ten_times_slower_or_faster),
          cmocka_unit_test(quick_points_do_not_make_slow_rows_look_quick),
          cmocka_unit_test(effort_counts_and_settled_rows_do_not),
          cmocka_unit_test(a_search_has_no_forecast),
          cmocka_unit_test(a_terminal_shows_what_runs_and_how_long_is_left))
