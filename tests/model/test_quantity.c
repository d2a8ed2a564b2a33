#include "tests/support/support.h"

#include "model/observed/names.h"
#include "model/observed/observations.h"
#include "model/quantity.h"

#include <math.h>

static Span *span_of_100_transactions(Round *round)
{
    Span *span = round_add_span(round, round_add_run(round, 0, NULL), 0);
    span_add(span, TOTAL_TRANSACTIONS, 100);
    return span;
}

TEST(every_row_is_found_by_its_own_name_and_can_be_read)
{
    g_autoptr(Arena) arena = arena_new();
    foreach_quantity (row) {
        assert_ptr_equal(quantity_row(row->name), row);
        assert_true(row->family == FAMILY_AUXILIARY || row->family == FAMILY_COUNTED ||
                    quantity_named(arena, row->name) == row);
        assert_non_null(row->label);
        assert_true(row->total || row->read);
    }
}

TEST(a_counter_has_one_source_and_its_queries_are_in_order)
{
    foreach_quantity (row) {
        assert_true(!!row->queries[0].text + !!row->proc + !!row->perf <= 1);
        for (int i = 1; i < MOST_COUNTER_QUERIES && row->queries[i].text; i++)
            assert_true(row->queries[i].first_major > row->queries[i - 1].first_major);
    }
}

TEST(a_name_that_is_no_row_is_a_wait_or_a_function)
{
    static const struct {
        const char *given;
        QuantityFamily family;
        const char *name;
    } cases[] = {
        {"counter:wal_bytes", FAMILY_COUNTER, "wal_bytes"},
        {"counter:unheard_of", FAMILY_COUNTER, "unheard_of"},
        {"IO:WALSync", FAMILY_WAIT, "IO:WALSync"},
        {"wait:no wait event", FAMILY_WAIT, "no wait event"},
        {"LWLockAcquire", FAMILY_FUNCTION, "LWLockAcquire"},
        {"llvm::verify", FAMILY_FUNCTION, "llvm::verify"},
        {"function:cpu", FAMILY_FUNCTION, "cpu"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Quantity *quantity = quantity_named(arena, cases[i].given);
        assert_int_equal(quantity->family, cases[i].family);
        assert_string_equal(quantity->name, cases[i].name);
    }
    assert_ptr_equal(quantity_named(arena, "counter:wal_bytes"), quantity_row("wal_bytes"));
}

TEST(a_wait_is_read_in_any_case_and_is_zero_if_never_seen)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Round) round = round_new(0, NULL);
    Span *span = span_of_100_transactions(round);
    span_add(span, PREFIX_WAIT "IO:WalSync", 0.5);
    assert_near(quantity_value(quantity_named(arena, "IO:WALSync"), span, NULL), 5000, 1e-9);
    assert_near(quantity_value(quantity_named(arena, "Lock:tuple"), span, NULL), 0, 0);
    assert_true(isnan(quantity_value(quantity_named(arena, "wal_bytes"), span, NULL)));
}

TEST(a_script_is_divided_by_its_own_count)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Round) round = round_new(0, NULL);
    Span *span = span_of_100_transactions(round);
    span_add(span, PREFIX_SCRIPT_SECONDS "a.sql", 0.02);
    span_add(span, PREFIX_SCRIPT_COUNT "a.sql", 10);
    assert_near(quantity_value(quantity_member(arena, FAMILY_SCRIPT, "a.sql"), span, NULL), 2,
                1e-9);
}

TEST(a_count_that_fell_was_reset_unless_it_can_shrink)
{
    g_autoptr(Round) round = round_new(0, NULL);
    Span *span = span_of_100_transactions(round);
    const Quantity *hits = quantity_row("buffer_hits");
    const Quantity *size = quantity_row("table_growth_bytes");
    counter_add_growth(hits, span, -5);
    counter_add_growth(size, span, -8192);
    counter_add_growth(size, span, NAN);
    assert_true(isnan(span_value(span, hits->total)));
    assert_near(span_value(span, size->total), -8192, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_found_by_its_own_name_and_can_be_read),
        cmocka_unit_test(a_counter_has_one_source_and_its_queries_are_in_order),
        cmocka_unit_test(a_name_that_is_no_row_is_a_wait_or_a_function),
        cmocka_unit_test(a_wait_is_read_in_any_case_and_is_zero_if_never_seen),
        cmocka_unit_test(a_script_is_divided_by_its_own_count),
        cmocka_unit_test(a_count_that_fell_was_reset_unless_it_can_shrink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
