/* Counts a small program whose instructions are known, under the real callgrind. */
#include "tests/support/support.h"

#include "collector/counting/callgrind.h"
#include "collector/counting/tally.h"
#include "collector/process/child.h"

enum { TIMES = 1000 };

static Guardian *guardian;
static Arena *arena;
static Tallier *tallier;

static Tally count_subject(const char *offset)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Callgrind) callgrind = callgrind_new(guardian, true, &error);
    assert_ok(error);
    GPtrArray *argv = arena_list(arena);
    list_add_all(argv, callgrind_command(callgrind));
    list_add_all(argv, ARGV(SUBJECT, offset));
    g_autoptr(Child) child =
        child_start(guardian, &(Launch){.argv = list_terminate(argv), .as_invoker = true}, &error);
    assert_true(child && child_wait(child, &error));
    const GPtrArray *paths = callgrind_end(callgrind, child_pid(child), &error);
    assert_ok(error);
    assert_int_equal(paths->len, 1);
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(paths->pdata[0], &text, NULL, NULL));
    const Dump *dump = dump_parse(arena, text, &error);
    assert_ok(error);
    assert_true(dump->is_whole);
    assert_int_equal(dump->pid, child_pid(child));
    return tally_dump(tallier, arena, dump);
}

/* For each time round the subject's loop. `above` is any function on the stack, or NULL. */
static double own(GHashTable *costs, const char *function, const char *above)
{
    double sum = 0;
    g_autoptr(GArray) entries = costs_in_order(costs);
    foreach_item (const CostEntry, entry, entries)
        if (g_str_equal(stack_physical(entry->what)->frame->function->name, function) &&
            (!above || stack_has_function(entry->what, above)))
            sum += (double)entry->cost.weight;
    return sum / TIMES;
}

TEST(instructions_and_calls_are_exact_for_each_caller)
{
    Tally tally = count_subject("0");
    assert_near(own(tally.instructions, "twenty", "twice"), 2 * 20, 0);
    assert_near(own(tally.instructions, "twenty", "main"), 3 * 20, 0);
    assert_near(own(tally.calls, "twenty", NULL), 3, 0);
    assert_near(own(tally.calls, "twice", NULL), 1, 0);
}

TEST(work_on_a_timer_is_set_aside_with_all_that_it_calls)
{
    Tally tally = count_subject("0");
    assert_near(own(tally.instructions, "twenty", "pgstat_flush_pending_entries"), 0, 0);
    assert_between(tally.timer_driven / TIMES, 21, 25);
}

/* Callgrind itself counts 98,304 where the C library uses rep stosb. */
TEST(a_large_memset_costs_its_caller_about_an_instruction_for_32_bytes)
{
    assert_between(own(count_subject("0").instructions, "clear", NULL), 2500, 8000);
}

TEST(the_alignment_of_a_string_changes_only_what_is_set_aside)
{
    Tally aligned = count_subject("0");
    Tally across_pages = count_subject("4087");
    assert_near(own(across_pages.instructions, "copy", NULL),
                own(aligned.instructions, "copy", NULL), 0);
    assert_true(across_pages.by_alignment != aligned.by_alignment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_and_calls_are_exact_for_each_caller),
        cmocka_unit_test(work_on_a_timer_is_set_aside_with_all_that_it_calls),
        cmocka_unit_test(a_large_memset_costs_its_caller_about_an_instruction_for_32_bytes),
        cmocka_unit_test(the_alignment_of_a_string_changes_only_what_is_set_aside),
    };
    guardian = guardian_start(NULL);
    arena = arena_new();
    Symbols *symbols = arena_keep(arena, symbols_new(), (GDestroyNotify)symbols_free);
    tallier = arena_keep(arena, tallier_new(symbols), (GDestroyNotify)tallier_free);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    guardian_stop(guardian);
    return failures;
}
