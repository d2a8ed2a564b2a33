#include "tests/support/support.h"

#include "collector/probes/memory_contexts.h"

static const char log_text[] =
    "LOG:  logging memory contexts of PID 7\n"
    "LOG:  level: 0; TopMemoryContext: 1000 total in 2 blocks; 400 free (3 chunks); 600 used\n"
    "LOG:  level: 1; index info: 200 total in 1 blocks; 50 free (0 chunks); 150 used: a: b_idx\n"
    "LOG:  a line of another process\n"
    "LOG:  level: 1; index info: 300 total in 1 blocks; 0 free (0 chunks); 300 used: c_idx\n"
    "LOG:  level: 0; 9 more child contexts containing 900 total in 9 blocks; 0 free (0 chunks); "
    "900 used\n"
    "LOG:  Grand total: 2400 bytes in 13 blocks; 450 free (3 chunks); 1950 used\n"
    "LOG:  level: 0; TopMemoryContext: 5 total in 1 blocks; 1 free (3 chunks); 4 used\n";

static double bytes_of(GHashTable *table, const char *name)
{
    const double *bytes = g_hash_table_lookup(table, name);
    return bytes ? *bytes : -1;
}

TEST(contexts_are_summed_by_name_and_an_unfinished_listing_is_left_out)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *listings = contexts_parse(arena, log_text);
    assert_int_equal(listings->len, 1);
    const ContextListing *listing = listings->pdata[0];
    assert_near(listing->all_held, 2400, 0);
    assert_near(bytes_of(listing->used, "TopMemoryContext"), 1500, 0);
    assert_near(bytes_of(listing->held, "index info"), 500, 0);
    assert_near(bytes_of(listing->used, "index info"), 450, 0);
}

TEST(a_damaged_log_gives_no_more_listings_than_it_had)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 300; i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autofree char *text = g_strdup(log_text);
        for (int changes = 0; changes < 8; changes++)
            text[g_rand_int_range(random, 0, sizeof log_text - 1)] =
                (char)g_rand_int_range(random, 1, 256);
        assert_between(contexts_parse(arena, text)->len, 0, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contexts_are_summed_by_name_and_an_unfinished_listing_is_left_out),
        cmocka_unit_test(a_damaged_log_gives_no_more_listings_than_it_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
