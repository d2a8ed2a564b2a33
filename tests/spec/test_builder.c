/* The builder, on builds that are given and so need not be found. */
#include "tests/support/support.h"

#include "spec/experiment/experiment.h"
#include "spec/experiment/keys.h"
#include "spec/options/cell.h"
#include "spec/options/method.h"
#include "studies/table.h"

static Cache *cache;

/* Reads the file, and gives it the sides "a" and "b". */
static SpecBuilder *builder_of(Spec *spec, const Study *study, const char *yaml)
{
    Arena *arena = spec->arena;
    spec->study = study;
    SpecBuilder *builder = spec_builder_new(spec, cache, arguments_new(arena));
    const YamlNode *file = node_parse(arena, "e.yaml", &(Blob){"e.yaml", yaml, strlen(yaml)}, NULL);
    assert_true(file && experiment_read_file(builder, file, NULL, NULL));
    BuildSpec *build = arena_make(arena, BuildSpec);
    *build = build_spec_empty(arena);
    build->source = (Source){SOURCE_DIRECTORY, "source", "/source"};
    FactorDraft *sides = spec_builder_add_factor(builder, BUILD_FACTOR, NULL);
    factor_add_level(arena, sides, "a")->build = build;
    factor_add_level(arena, sides, "b")->build = build;
    return builder;
}

static const Cell *cell_in(const Spec *spec, guint group, guint position)
{
    return list_at(const GPtrArray, spec->groups, group)->pdata[position];
}

static const char two_workloads[] = "vary: {workload: [select-only, tpcb-like]}";

TEST(a_comparison_has_a_group_for_each_workload)
{
    g_autoptr(Spec) spec = spec_new();
    assert_true(spec_builder_finish(builder_of(spec, &study_compare, two_workloads), NULL));
    assert_null(spec->experiment);
    assert_int_equal(spec->groups->len, 2);
    assert_int_equal(cell_in(spec, 1, 1)->index, 3);
    assert_string_equal(cell_in(spec, 1, 1)->label, "b");
    assert_string_equal(cell_in(spec, 1, 1)->workload.label,
                        "tpcb-like, simple, 1 client, scale 1");
    assert_near(spec->limits.max_seconds, 30, 0);
}

TEST(a_matrix_of_the_same_factors_is_one_group)
{
    g_autoptr(Spec) spec = spec_new();
    assert_true(spec_builder_finish(builder_of(spec, &study_matrix, two_workloads), NULL));
    assert_int_equal(spec->experiment->factors->len, 2);
    assert_int_equal(spec->groups->len, 1);
    assert_string_equal(cell_in(spec, 0, 3)->label, "b, tpcb-like");
    assert_near(spec->limits.max_seconds, 60, 0);
}

TEST(a_typed_option_replaces_the_whole_choice_of_the_file)
{
    g_autoptr(Spec) spec = spec_new();
    SpecBuilder *builder =
        builder_of(spec, &study_matrix, "command: ls\nmax-time: 9\ncflags: -O1\ninit-sql: SELECT");
    keys_add(builder->typed, "builtin", "select-only", NULL);
    keys_add(builder->typed, "rounds", "3", NULL);
    keys_add(builder->typed, "cflags", "-O3", NULL);
    assert_true(spec_builder_finish(builder, NULL));
    assert_null(cell_in(spec, 0, 0)->workload.command);
    assert_near(spec->limits.max_seconds, 0, 0);
    assert_int_equal(cell_in(spec, 0, 0)->build.cflags->len, 2);
    /* The SQL was read once for both cells. */
    assert_ptr_equal(cell_in(spec, 0, 0)->workload.data.init->pdata[0],
                     cell_in(spec, 0, 1)->workload.data.init->pdata[0]);
}

TEST(a_mistake_is_given_the_line_that_made_it)
{
    static const DictEntry mistakes[] = {
        {"scale: 1\nclients: 0\nidle: 1", "e.yaml, line 2: --client takes"},
        {"clients: 2\nscale: 1\ncommand: ls", "e.yaml, line 3: --command and --client"},
        {"command: ls\nset:\n  jit: on\n  port: 1\n  fsync: on",
         "e.yaml, line 4: the setting port"},
        {"script:\n- SELECT 1\n- \\set x +*\n- SELECT 2", "e.yaml, line 3: script:1:"},
        {"builtin:\n- select-only@0\n- tpcb-like@0", "e.yaml, line 2: no script has a weight"},
        {"define:\n  1x: 2\n  y: 3\nscript: SELECT 1", "e.yaml, line 2: -D:"},
        {"command: ls\nbackground: /dev/null\ndefine: {1x: 2}", "e.yaml, line 3: -D:"},
        {"command: ls\ninit: /no/such.sql\nidle: 1", "e.yaml, line 2: could not read"},
        {"command: ls\nrounds: 1\nquick: {rounds: 0}", "e.yaml, line 3: --rounds takes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autoptr(Spec) spec = spec_new();
        g_autoptr(GError) error = NULL;
        assert_false(
            spec_builder_finish(builder_of(spec, &study_matrix, mistakes[i].name), &error));
        assert_contains(error->message, mistakes[i].value);
    }
}

TEST(each_cell_of_the_default_workloads_has_its_own_scale)
{
    g_autoptr(Spec) spec = spec_new();
    SpecBuilder *builder = builder_of(spec, &study_matrix, "vary: {scale: [10, none]}");
    assert_true(spec_builder_complete_factors(builder, NULL));
    builder->default_settings = dict_new(spec->arena); /* checking a setting takes a real build */
    assert_true(spec_builder_finish(builder, NULL));
    assert_int_equal(cell_in(spec, 0, 0)->workload.data.scale, 10);
    assert_int_equal(cell_in(spec, 0, 2)->workload.data.scale, 5);
}

TEST(steps_do_not_load_the_tables_that_a_dump_creates)
{
    const char *steps = "steps: [{name: a, builtin: select-only}]\n";
    const char *dump = "init-sql: CREATE TABLE public.pgbench_accounts (aid int);";
    for (int has_dump = 0; has_dump <= 1; has_dump++) {
        g_autoptr(Spec) spec = spec_new();
        const char *yaml = arena_printf(spec->arena, "%s%s", steps, has_dump ? dump : "");
        assert_true(spec_builder_finish(builder_of(spec, &study_matrix, yaml), NULL));
        assert_int_equal(cell_in(spec, 0, 0)->workload.data.pgbench_tables, !has_dump);
    }
}

/* Each run of track reads its options into the Spec that the last one stored. */
TEST(a_slice_is_not_kept_from_an_earlier_reading)
{
    g_autoptr(Spec) spec = spec_new();
    spec->study = &study_track;
    Arguments *options = arguments_new(spec->arena);
    keys_add(options, "slice", "20", NULL);
    MethodDefaults defaults = {.group_size = 2};
    assert_true(method_options_read(options, spec, defaults, NULL));
    assert_near(spec->slice_ms, 20, 0);
    assert_true(method_options_read(arguments_new(spec->arena), spec, defaults, NULL));
    assert_near(spec->slice_ms, 0, 0);
}

/* Labels are stored, so their order must not follow that of the command line. */
TEST(a_side_is_labelled_in_the_order_of_the_table)
{
    static const DictEntry given[] = {
        {"extension", "hstore"}, {"compiler", "gcc"}, {"compiler", "cc"},
        {"wal-dir", "/w"},       {"env", "A=1"},      {"set", "Jit=on"},
        {"cflags", "-O3"},       {"patch", "d/a.p"},  {"patch", "b.p"}};
    g_autoptr(Arena) arena = arena_new();
    Arguments *own = arguments_new(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        keys_add(own, given[i].name, given[i].value, NULL);
    assert_string_equal(cell_options_label(own, "HEAD"),
                        "HEAD + a.p and 1 more, -O3, jit=on, A=1, wal-dir /w, cc, hstore");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comparison_has_a_group_for_each_workload),
        cmocka_unit_test(a_matrix_of_the_same_factors_is_one_group),
        cmocka_unit_test(a_typed_option_replaces_the_whole_choice_of_the_file),
        cmocka_unit_test(a_mistake_is_given_the_line_that_made_it),
        cmocka_unit_test(each_cell_of_the_default_workloads_has_its_own_scale),
        cmocka_unit_test(steps_do_not_load_the_tables_that_a_dump_creates),
        cmocka_unit_test(a_slice_is_not_kept_from_an_earlier_reading),
        cmocka_unit_test(a_side_is_labelled_in_the_order_of_the_table),
    };
    Guardian *guardian = guardian_start(NULL);
    g_autofree char *scratch = guardian_make_directory(guardian, "/tmp", NULL);
    g_autofree char *path = g_build_filename(scratch, "cache", NULL);
    g_setenv("TPSDIFF_CACHE", path, TRUE);
    cache = cache_open(guardian, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cache_free(cache);
    guardian_stop(guardian);
    return failures;
}
