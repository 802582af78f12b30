/* Modes' names, fast math, masks and the watch, on the host. */
#include "rewrite/control.h"
#include "tests/support/check.h"
#include "tests/support/interpreter.h"

TEST(a_mode_has_one_spelling)
{
    static const char *const spellings[][2] = {
        {"IEEE", "ieee"},
        {" Half ", "f16"},
        {"bfloat16", "bf16"},
        {"sr + BF16", "bf16+sr"},
        {"e08m07", "e8m7"},
        {"fast-math+mca:20", "mca:20+fast-math"},
        {"reassoc+ftz", "ftz+reassoc"},
        {"ftz+approx+contract+reassoc", "fast-math"},
    };
    Mode mode;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        require_ok(mode_parse(spellings[i][0], &mode, &error));
        assert_string_equal(mode.name, spellings[i][1]);
    }
    assert_string_equal(mode_in_format(&mode, 6, 9).name, "e6m9+fast-math");
}

TEST(a_bad_mode_is_explained)
{
    static const char *const mistakes[][2] = {
        {"", "unknown mode"},
        {"f17", "unknown mode 'f17'"},
        {"sr+", "unknown mode ''"},
        {"e1m5", "2 to 11 bits of exponent"},
        {"e8m53", "1 to 52 of fraction"},
        {"e99999999999999999999m1", "2 to 11"},
        {"f16+bf16", "exclude each other"},
        {"sr+mca", "exclude each other"},
        {"sr:20", "give it a format"},
        {"mca:0", "1 to 53 bits"},
    };
    Mode mode;
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        require_fault(mode_parse(mistakes[i][0], &mode, &error), FAULT_INPUT, mistakes[i][1]);
    }
}

static GraphNode *add(Interpreter *interpreter, StepKind kind, GraphNode *a, GraphNode *b)
{
    return interpreter_add(interpreter, kind, STEP_F32, a, b);
}

static double applied(const Interpreter *interpreter, const char *part)
{
    return record_number(json_object_get(interpreter->rewritten.summary, "fast_math"), part);
}

/* What Kahan's summation carries on: ((s + y) - s) - y. */
static double compensation(const char *mode, double *reassociated)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    GraphNode *total = add(&interpreter, STEP_ADD, NULL, NULL);
    add(&interpreter, STEP_SUBTRACT, add(&interpreter, STEP_SUBTRACT, total, total->operands[0]),
        total->operands[1]);
    interpreter_rewrite(&interpreter, mode, (RewriteOptions){0});
    *reassociated = applied(&interpreter, "reassoc");
    return interpreter_run(&interpreter, (double[]){1, 0x1p-30, 0});
}

TEST(reassociation_loses_kahans_compensation)
{
    double count = 0;
    require_near(compensation("contract+approx+ftz", &count), -0x1p-30, 0);
    assert_true(isnan(count));
    require_near(compensation("fast-math", &count), 0, 0);
    require_near(count, 2, 0);
}

TEST(reassociation_regroups_a_chain)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    add(&interpreter, STEP_SUBTRACT, add(&interpreter, STEP_ADD, NULL, NULL), NULL);
    interpreter_rewrite(&interpreter, "reassoc", (RewriteOptions){0});
    require_near(interpreter_run(&interpreter, (double[]){1, 0x1p30, 0}), 1, 0);
}

TEST(a_cube_has_no_other_shape)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    GraphNode *sum = add(&interpreter, STEP_ADD, NULL, NULL);
    add(&interpreter, STEP_MULTIPLY, sum, add(&interpreter, STEP_MULTIPLY, sum, sum));
    interpreter_rewrite(&interpreter, "reassoc", (RewriteOptions){0});
    require_near(applied(&interpreter, "reassoc"), 0, 0);
}

/* Sums, differences and products of small integers are exact, in whatever order. */
TEST(fast_math_keeps_the_value_of_exact_arithmetic)
{
    static const StepKind kinds[] = {STEP_ADD, STEP_ADD, STEP_SUBTRACT, STEP_SUBTRACT,
                                     STEP_MULTIPLY};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 3000; trial++) {
        g_auto(Interpreter) interpreter;
        interpreter_init(&interpreter);
        Graph *graph = &interpreter.graph;
        GraphNode *nodes[16] = {interpreter_add(&interpreter, STEP_ADD, STEP_F64, NULL, NULL)};
        double values[16] = {3, 1, 2, -2};
        nodes[1] = nodes[0]->operands[0];
        nodes[2] = nodes[0]->operands[1];
        nodes[3] = graph_constant(graph, STEP_F64, steps_encode(STEP_F64, -2));
        int count = 4;
        for (; count < 16 && fabs(values[count - 1]) < 1000; count++) {
            const int first =
                g_rand_boolean(random) ? count - 1 : g_rand_int_range(random, 0, count);
            const int second = g_rand_int_range(random, 0, count);
            const StepKind kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];
            const bool negated = g_rand_int_range(random, 0, 4) == 0;
            GraphNode *a = negated ? graph_operation(graph, STEP_NEGATE, nodes[first], NULL, NULL)
                                   : nodes[first];
            const double left = negated ? -values[first] : values[first];
            nodes[count] = interpreter_add(&interpreter, kind, STEP_F64, a, nodes[second]);
            values[count] = kind == STEP_MULTIPLY ? left * values[second]
                            : kind == STEP_ADD    ? left + values[second]
                                                  : left - values[second];
        }
        interpreter_rewrite(&interpreter, "fast-math", (RewriteOptions){0});
        require_near(interpreter_run(&interpreter, (double[]){1, 2, 0}), values[count - 1], 0);
    }
}

TEST(contraction_fuses_a_product_into_a_difference)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    GraphNode *product = add(&interpreter, STEP_MULTIPLY, NULL, NULL);
    add(&interpreter, STEP_SUBTRACT,
        graph_constant(&interpreter.graph, STEP_F32, steps_encode(STEP_F32, 1)), product);
    interpreter_rewrite(&interpreter, "contract", (RewriteOptions){0});
    require_near(interpreter_run(&interpreter, (double[]){1 + 0x1p-20, 1 - 0x1p-20, 0}), 0x1p-40,
                 0);
    require_near(applied(&interpreter, "contract"), 1, 0);
}

TEST(approximate_division_goes_through_the_reciprocal)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    interpreter_add(&interpreter, STEP_DIVIDE, STEP_F64, NULL, NULL);
    interpreter_rewrite(&interpreter, "approx", (RewriteOptions){0});
    require_near(interpreter_run(&interpreter, (double[]){49, 49, 0}), 1 - 0x1p-53, 0);
    require_near(applied(&interpreter, "approx"), 1, 0);
}

TEST(a_mask_chooses_the_sites_at_run_time)
{
    static const double expected[] = {3 * 0x1p-12, 0x1p-10, 0, 0x1p-10};
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    GraphNode *sum = add(&interpreter, STEP_ADD, NULL, NULL);
    add(&interpreter, STEP_SUBTRACT, sum, sum->operands[0]);
    interpreter_rewrite(&interpreter, "f16", (RewriteOptions){.quick = true, .masked = true});
    for (unsigned mask = 0; mask < 4; mask++) {
        interpreter.control[control_word(0, SITE_CHOSEN)] = mask & 1;
        interpreter.control[control_word(1, SITE_CHOSEN)] = mask >> 1;
        const double term = mask == 2 ? 0x1p-12 : 3 * 0x1p-12;
        require_near(interpreter_run(&interpreter, (double[]){1, term, 0}), expected[mask], 0);
    }
}

TEST(the_watch_notes_only_the_site_that_makes_an_infinity_or_a_nan)
{
    g_auto(Interpreter) interpreter;
    interpreter_init(&interpreter);
    GraphNode *product = add(&interpreter, STEP_MULTIPLY, NULL, NULL);
    GraphNode *twice = add(&interpreter, STEP_ADD, product, product);
    add(&interpreter, STEP_ADD, add(&interpreter, STEP_SUBTRACT, twice, product), NULL);
    interpreter_rewrite(&interpreter, "f16", (RewriteOptions){.watched = true});
    assert_true(isnan(interpreter_run(&interpreter, (double[]){300, 300, 0})));
    assert_int_equal(interpreter.control[CONTROL_FIRST], control_word(0, SITE_INFINITIES));
    for (size_t word = CONTROL_SITES; word < control_size(4); word++) {
        assert_int_equal(interpreter.control[word], word == control_word(0, SITE_INFINITIES) ||
                                                        word == control_word(2, SITE_NANS));
    }
}

TEST(what_a_mode_cannot_change_is_left_or_listed)
{
    g_auto(Interpreter) floats;
    interpreter_init(&floats);
    add(&floats, STEP_ADD, NULL, NULL);
    interpreter_rewrite(&floats, "f32", (RewriteOptions){0});
    assert_int_equal(floats.rewritten.control_words, 0);
    require_near(record_number(floats.rewritten.summary, "rewritten"), 0, 0);

    g_auto(Interpreter) call;
    interpreter_init(&call);
    add(&call, STEP_CALL, add(&call, STEP_ADD, NULL, NULL), NULL);
    interpreter_rewrite(&call, "sr", (RewriteOptions){0});
    require_near(record_number(call.rewritten.summary, "rewritten"), 1, 0);
    assert_int_equal(json_array_size(json_object_get(call.rewritten.summary, "uninstrumented")), 1);
}

RUN_TESTS(cmocka_unit_test(a_mode_has_one_spelling), cmocka_unit_test(a_bad_mode_is_explained),
          cmocka_unit_test(reassociation_loses_kahans_compensation),
          cmocka_unit_test(reassociation_regroups_a_chain),
          cmocka_unit_test(a_cube_has_no_other_shape),
          cmocka_unit_test(fast_math_keeps_the_value_of_exact_arithmetic),
          cmocka_unit_test(contraction_fuses_a_product_into_a_difference),
          cmocka_unit_test(approximate_division_goes_through_the_reciprocal),
          cmocka_unit_test(a_mask_chooses_the_sites_at_run_time),
          cmocka_unit_test(the_watch_notes_only_the_site_that_makes_an_infinity_or_a_nan),
          cmocka_unit_test(what_a_mode_cannot_change_is_left_or_listed))
