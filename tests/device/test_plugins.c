/* What the plug-ins make of their vendors' answers: HIP's from a mock, hipRTC's and MPI's own. */
#include <unistd.h>

#include "core/child.h"
#include "core/files.h"
#include "core/plugin.h"
#include "device/catalog.h"
#include "device/toolchain.h"
#include "device/transport.h"
#include "tests/support/check.h"

enum {
    MPI_SECONDS = 60
};

TEST(a_plugin_that_cannot_serve_says_why)
{
    require_fault(plugin_load("absent.so", "fpmap_backend", RTLD_LOCAL, "no luck", &error),
                  FAULT_RUN, "absent.so is missing");
    need_plugin("hiprtc");
    require_fault(plugin_load("hiprtc", "fpmap_backend", RTLD_LOCAL, "no luck", &error), FAULT_RUN,
                  "no luck: ");
}

TEST(amd_cards_are_told_apart_and_a_short_cycle_counter_is_not_used)
{
    need_plugin("hip.so");
    g_autofree char *path = g_build_filename(g_getenv("FPMAP_BUILD"), "mocks/hip.so", NULL);
    require(dlopen(path, RTLD_NOW | RTLD_GLOBAL), "%s", dlerror());
    g_autoptr(GArray) devices = NULL;
    require_ok(devices = catalog_list("hip", &error));
    assert_int_equal(devices->len, 4);
    const DeviceInfo *cards = &g_array_index(devices, DeviceInfo, 0);
    assert_string_equal(cards[0].driver, "HIP 6.3");
    assert_string_equal(cards[0].uuid, "0123456789abcdef");
    assert_string_equal(cards[1].uuid, "pci-0000:c1:00");
    assert_string_equal(cards[3].uuid, "pci-0000:c3:00");
    assert_true(cards[0].cycle_counter && cards[1].cycle_counter);
    assert_false(cards[2].cycle_counter || cards[3].cycle_counter);
}

TEST(a_compiler_is_known_by_its_library)
{
    need_plugin("hiprtc");
    need_plugin("nvrtc");
    g_autoptr(Toolchain) amd = NULL;
    g_autoptr(Toolchain) nvidia = NULL;
    require_ok(amd = toolchain_open("hip", "gfx90a", &error));
    require_ok(nvidia = toolchain_open("cuda", "sm_90", &error));
    require(g_regex_match_simple("^hipRTC \\(lib(amdhip64|hiprtc)\\.so[.0-9]", amd->version, 0, 0),
            "%s", amd->version);
    require(g_regex_match_simple("^NVRTC \\d+\\.\\d+$", nvidia->version, 0, 0), "%s",
            nvidia->version);
    require_contains(nvidia->identity, "libnvrtc.so.");
}

/* A rank alone sends itself more than it has room for. MPI does not free all that it takes. */
static void overfill(int channel, const void *data G_GNUC_UNUSED)
{
    GError *error = NULL;
    const Transport *transport = transport_load(&error);
    char letter[8] = "";
    char slot[4];
    int rank = 0;
    int count = 0;
    const bool passed = transport && transport->start(&rank, &count, &error) &&
                        transport->send(rank, letter, sizeof letter, &error) &&
                        transport->receive(rank, slot, sizeof slot, &error) &&
                        transport->wait(&error);
    json_t *message = json_object();
    record_set_text(message, "fault", passed ? "" : error->message);
    child_send(channel, message);
    _exit(0);
}

TEST(a_message_that_fails_gives_its_own_reason)
{
    need_plugin("mpi.so");
    g_auto(Child) child = {0};
    g_autoptr(json_t) message = NULL;
    require_ok(child_start(&child, overfill, NULL, &error));
    require_ok(message = child_receive(&child, MPI_SECONDS, &error));
    require_contains(record_text(message, "fault"), "essage truncated");
}

RUN_TESTS(cmocka_unit_test(a_plugin_that_cannot_serve_says_why),
          cmocka_unit_test(amd_cards_are_told_apart_and_a_short_cycle_counter_is_not_used),
          cmocka_unit_test(a_compiler_is_known_by_its_library),
          cmocka_unit_test(a_message_that_fails_gives_its_own_reason))
