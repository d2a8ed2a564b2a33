#include "tests/support/support.h"

#include "collector/process/files.h"
#include "collector/sampler/sample_rate.h"
#include "collector/sampler/symbols/binaries.h"
#include "collector/sampler/symbols/names.h"
#include "model/util/cpu_list.h"

#include <dlfcn.h>

static void assert_named(char *name, const char *expected)
{
    assert_non_null(name);
    assert_string_equal(name, expected);
    g_free(name);
}

TEST(suffixes_and_versions_are_dropped)
{
    assert_named(name_of_function("heap_fetch.isra.0.part.3.cold"), "heap_fetch");
    assert_named(name_of_function("memcpy@@GLIBC_2.14"), "memcpy");
    assert_named(name_of_object("/opt/a.so.1.2/libpq.so.5.15"), "libpq.so.5");
    assert_named(name_of_object("/opt/lib/plpgsql.so"), "plpgsql.so");
}

TEST(a_source_file_has_one_name_however_it_was_built)
{
    const char *ways[][2] = {
        {"/home/me/pg/src/backend/access/heap", "heapam.c"},
        {"/tmp/vpath/src/backend/access/heap", "/src/pg/src/backend/access/heap/heapam.c"},
        {"./build/src/backend/access/heap", "./build/../src/backend/access/heap/heapam.c"},
        {"/home/contrib/pg/meson-build", "../src/backend/access/heap/heapam.c"},
        {NULL, "src/backend/access/heap/heapam.c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        assert_named(name_of_source(ways[i][0], ways[i][1]), "src/backend/access/heap/heapam.c");
    assert_named(name_of_source("/pg/src/backend/port", "../../../src/include/port/atomics.h"),
                 "src/include/port/atomics.h");
    assert_named(name_of_source("/src/test/pg/contrib/bloom", "blscan.c"),
                 "contrib/bloom/blscan.c");
    assert_null(name_of_source("/pg/src/backend", "/usr/include/stdlib.h"));
}

TEST(a_packaged_server_is_not_part_of_the_system)
{
    assert_true(name_is_of_system("/usr/lib/x86_64-linux-gnu/libc.so.6"));
    assert_false(name_is_of_system("/usr/lib/postgresql/15/lib/plpgsql.so"));
    assert_false(name_is_of_system("/home/me/lib/mine.so"));
}

TEST(the_plainest_alias_names_a_function)
{
    g_autoptr(Arena) arena = arena_new();
    char text[] = "1000 T __do_read\n1000 t read_alias\n1000 W read\n1100 D data\nbroken\n\n"
                  "1200 t in_module\t[xfs]\n";
    const GArray *table = symbol_table_from_kallsyms(arena, text);
    assert_null(ranges_find(table, 0xfff));
    assert_string_equal(ranges_find(table, 0x11ff), "read");
    assert_string_equal(ranges_find(table, 0x1200), "in_module");
    assert_null(ranges_find(table, 0x1000000));

    const GArray *hidden = symbol_table_from_kallsyms(arena, (char[]){"0000 T read\n"});
    assert_null(ranges_find(hidden, 1));
}

/* At a function's first instruction, the return address is where the call left it. */
TEST(the_unwind_tables_give_the_start_of_a_function_and_its_caller)
{
    Dl_info self;
    assert_true(dladdr((void *)name_is_of_system, &self));
    g_autoptr(Image) image = image_open("/proc/self/exe");
    guint64 address = (guintptr)name_is_of_system - (guintptr)self.dli_fbase +
                      g_array_index(image->segments, GElf_Phdr, 0).p_vaddr;
    g_autofree FrameRule *inside = frame_rule_new(image, address + 4);
    assert_int_equal(inside->function_start, address);

    const guint64 return_address = 0x1234;
    StackCopy stack = {0x7000, {(const guint8 *)&return_address, sizeof return_address}};
    Registers callee = {0};
    registers_set(&callee, REGISTER_SP, stack.start);
    registers_set(&callee, REGISTER_FP, 0x8000);
    registers_set(&callee, ARCH_CALL_PUSHES > 0 ? 0 : REGISTER_LINK, return_address);
    g_autofree FrameRule *rule = frame_rule_new(image, address);
    assert_int_equal(rule->kind, FRAME_CALLED);
    Registers caller = frame_rule_apply(rule, &callee, &stack);
    assert_int_equal(caller.value[REGISTER_IP], return_address);
    assert_int_equal(caller.value[REGISTER_SP], stack.start + ARCH_CALL_PUSHES);
    assert_int_equal(caller.value[REGISTER_FP], 0x8000);

    g_autofree FrameRule *outside = frame_rule_new(image, G_MAXUINT32);
    assert_int_equal(outside->kind, FRAME_OPAQUE);
}

TEST(a_file_that_is_not_what_was_mapped_lends_no_names)
{
    g_autoptr(Binaries) binaries = binaries_new();
    Binary *unknown = binaries->unknown;
    Binary *shell = binaries_find(binaries, "/bin/sh", (ByteRange){0});
    assert_ptr_not_equal(shell, unknown);
    binaries_end_recording(binaries);
    assert_ptr_equal(binaries_find(binaries, "/bin/sh", (ByteRange){0}), shell);
    assert_ptr_equal(binaries_find(binaries, "/bin/sh", (ByteRange){(const guint8 *)"id", 2}),
                     unknown);
    assert_ptr_equal(binaries_find(binaries, "/bin/sh (deleted)", (ByteRange){0}), unknown);
    assert_ptr_equal(binaries_find(binaries, "/etc/passwd", (ByteRange){0}), unknown);
}

TEST(the_frequency_is_a_prime_that_costs_six_percent_within_bounds)
{
    assert_int_equal(sample_rate_for_cost(16000, 100000, 1), 3739);
    assert_int_equal(sample_rate_for_cost(1e6, 100000, 1), 503);
    assert_int_equal(sample_rate_for_cost(0, 100000, 1), 7993);
    assert_int_equal(sample_rate_for_cost(1000, 2000, 1), 997);
}

TEST(many_cpus_are_each_sampled_less_often)
{
    assert_int_equal(sample_rate_for_cost(0, 100000, 4), 7993);
    assert_int_equal(sample_rate_for_cost(0, 100000, 64), 619);
    assert_int_equal(sample_rate_for_cost(1e6, 100000, 384), 103);
}

TEST(cycles_are_not_sampled_across_two_kinds_of_core)
{
    g_autofree char *devices = g_dir_make_tmp(NULL, NULL);
    const char *const lists[][2] = {{"cpu_core", "0-7\n"}, {"cpu_atom", "8-11\n"}};
    cpu_set_t fast;
    cpu_set_t mixed;
    cpu_list_parse("2-7", &fast, NULL);
    cpu_list_parse("7-8", &mixed, NULL);
    assert_true(cpus_share_a_pmu(&mixed, devices));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *pmu = g_build_filename(devices, lists[i][0], NULL);
        g_autofree char *file = g_build_filename(pmu, "cpus", NULL);
        g_mkdir_with_parents(pmu, 0700);
        g_file_set_contents(file, lists[i][1], -1, NULL);
    }
    assert_true(cpus_share_a_pmu(&fast, devices));
    assert_false(cpus_share_a_pmu(&mixed, devices));
    remove_tree(devices, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suffixes_and_versions_are_dropped),
        cmocka_unit_test(a_source_file_has_one_name_however_it_was_built),
        cmocka_unit_test(a_packaged_server_is_not_part_of_the_system),
        cmocka_unit_test(the_plainest_alias_names_a_function),
        cmocka_unit_test(the_unwind_tables_give_the_start_of_a_function_and_its_caller),
        cmocka_unit_test(a_file_that_is_not_what_was_mapped_lends_no_names),
        cmocka_unit_test(the_frequency_is_a_prime_that_costs_six_percent_within_bounds),
        cmocka_unit_test(many_cpus_are_each_sampled_less_often),
        cmocka_unit_test(cycles_are_not_sampled_across_two_kinds_of_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
