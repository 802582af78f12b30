/* Disassemblers' text to a listing, claims on it, and the table of peaks. */
#include "device/claim.h"
#include "device/peak.h"
#include "tests/support/check.h"

static const char nvidia[] = "\t//----- nvinfo : EIATTR_REGCOUNT\n"
                             "        /*0004*/ \t.word\tindex@(k)\n"
                             "        /*0008*/ \t.word\t0x0000001a\n"
                             "\t//----- nvinfo : EIATTR_FRAME_SIZE\n"
                             "        /*0010*/ \t.word\tindex@(k)\n"
                             "        /*0014*/ \t.word\t0x00000099\n"
                             "\t//----- nvinfo : EIATTR_MIN_STACK_SIZE\n"
                             "        /*0010*/ \t.word\tindex@(k)\n"
                             "        /*0014*/ \t.word\t0x00000010\n"
                             "k:\n.text.k:\n"
                             "        /*0000*/                   DADD R1, R2, R3 ;\n"
                             ".L_x_1:\n"
                             "        /*0010*/                   FADD.FTZ R1, R2, R3 ;\n"
                             "        /*0020*/              @!P0 BRA `(.L_x_2) ;\n"
                             "        /*0030*/                   CALL.REL.NOINC `($k$slow) ;\n"
                             ".L_x_2:\n"
                             "        /*0040*/               @P1 FADD R1, R2, R3 ;\n"
                             "        /*0050*/               @P2 BRA `(.L_x_1) ;\n"
                             "        /*0060*/                   EXIT ;\n"
                             "$k$slow:\n"
                             "        /*0070*/                   MUFU.RCP64H R1, R2 ;\n"
                             ".L_x_3:\n"
                             "        /*0080*/                   BRA `(.L_x_3);\n"
                             "        /*0090*/                   NOP;\n";

static const char amd[] =
    "0000000000001600 <k>:\n"
    "\ts_waitcnt lgkmcnt(0)        // 000000001600: BF8CC07F\n"
    "\tv_pk_add_f32 v2, v2, v2     // 000000001604: 02040502\n"
    "\tv_dual_mul_f32 v1, v2, v3 :: v_dual_add_f32 v4, v5, v6 // 00000000160C: 0\n"
    "\ts_cbranch_scc1 65510        // 000000001614: BF85FFE6 <k+0x4>\n"
    "\ts_endpgm                    // 000000001618: BF810000\n"
    "  - .agpr_count:     0\n"
    "      - .name:           argument\n"
    "    .name:           k\n"
    "    .private_segment_fixed_size: 48\n"
    "    .vgpr_count:     10\n";

static double count_in(const json_t *listing, const char *field, const char *mnemonic)
{
    return record_number(json_object_get(json_object_get(listing, "k"), field), mnemonic);
}

TEST(nvidia_text_gives_loops_callees_and_resources)
{
    g_autoptr(json_t) listing = listing_parse(TARGET_NVIDIA, nvidia);
    const json_t *kernel = json_object_get(listing, "k");
    assert_true(record_number(kernel, "registers") == 26);
    assert_true(record_number(kernel, "stack_bytes") == 16);
    assert_true(count_in(listing, "mix", "BRA") == 2 && isnan(count_in(listing, "mix", "NOP")));
    assert_int_equal(json_array_size(json_object_get(kernel, "loops")), 1);
    assert_true(listing_total(json_array_get(json_object_get(kernel, "loops"), 0)) == 5);
    g_autoptr(json_t) called = listing_called(listing, "k");
    assert_true(listing_total(called) == 2);
}

TEST(a_claim_counts_whole_words_inside_the_loop)
{
    g_autoptr(json_t) listing = listing_parse(TARGET_NVIDIA, nvidia);
    require_ok(claim_check(listing, "k", "FADD !DADD", 2, &error));
    require_ok(claim_check(listing, "k", "2:FADD MUFU\\.RCP64H", 1, &error));
    require_fault(claim_check(listing, "k", "FADD", 3, &error), FAULT_CHECK, "it has 2 of FADD");
    require_fault(claim_check(listing, "k", "DADD", 1, &error), FAULT_CHECK, "it has 0 of DADD");
    require_fault(claim_check(listing, "k", "MUFU\\.RCP", 1, &error), FAULT_CHECK, "it has 0");
    require_fault(claim_check(listing, "k", "FADD !BRA", 1, &error), FAULT_CHECK, "have none");
    require_fault(claim_check(listing, "other", "FADD", 1, &error), FAULT_CHECK, "no loop");
}

TEST(amd_text_counts_packed_and_dual_instructions_twice)
{
    g_autoptr(json_t) listing = listing_parse(TARGET_AMD, amd);
    assert_int_equal(json_object_size(listing), 1);
    assert_true(record_number(json_object_get(listing, "k"), "registers") == 10);
    assert_true(record_number(json_object_get(listing, "k"), "stack_bytes") == 48);
    require_ok(claim_check(listing, "k", "v_(pk_|dual_)add_f32 !s_waitcnt", 3, &error));
    require_fault(claim_check(listing, "k", "v_(pk_|dual_)add_f32", 4, &error), FAULT_CHECK,
                  "has 3");
}

/* 108 multiprocessors x 64 lanes x 2 operations x 1.41 GHz. */
TEST(an_a100_has_its_peak_and_an_unknown_chip_has_none)
{
    DeviceInfo device = {.architecture = "sm_80", .units = 108, .clock_hz = 1.41e9};
    require_near(peak_gflops(&device, PIPE_F32), 19492, 0.5);
    require_near(peak_gflops(&device, PIPE_MATRIX_16), 311869, 1);
    assert_true(isnan(peak_gflops(&device, PIPE_MATRIX_8)));
    static const char *const unknown[] = {"sm_8", "sm_800", "sm_999", "gfx9", "x86_64"};
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++) {
        g_strlcpy(device.architecture, unknown[i], sizeof device.architecture);
        assert_true(isnan(peak_gflops(&device, PIPE_F32)));
    }
}

RUN_TESTS(cmocka_unit_test(nvidia_text_gives_loops_callees_and_resources),
          cmocka_unit_test(a_claim_counts_whole_words_inside_the_loop),
          cmocka_unit_test(amd_text_counts_packed_and_dual_instructions_twice),
          cmocka_unit_test(an_a100_has_its_peak_and_an_unknown_chip_has_none))
