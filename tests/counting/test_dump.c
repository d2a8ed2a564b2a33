#include "tests/support/support.h"

#include "collector/counting/tally.h"

#include <inttypes.h>

enum { SEEDS = 200, CONTEXTS = 6 };

static const char example[] = "# callgrind format\npid: 77\npositions: instr\nevents: Ir\n\n"
                              "ob=(1) /bin/server\nfl=(1) a.c\nfn=(4) outer'main\n0x100 5\n+4 5\n"
                              "cob=(2) ???\ncfn=(9) 0x0000000000000040'outer'main\n"
                              "calls=5 0x40\n* 15\n-2 1\n\n"
                              "ob=(2)\nfn=(9)\n0x40 15\n\ntotals: 26\n";

static const Dump *parse(Arena *arena, const char *text, GError **error)
{
    return dump_parse(arena, arena_keep(arena, g_strdup(text), g_free), error);
}

TEST(names_are_given_once_and_addresses_in_steps)
{
    g_autoptr(Arena) arena = arena_new();
    const Dump *dump = parse(arena, example, NULL);
    assert_true(dump->is_whole);
    assert_int_equal(dump->pid, 77);
    const DumpContext *outer = dump->contexts->pdata[0];
    assert_string_equal(outer->symbol, "outer");
    assert_string_equal(outer->object, "/bin/server");
    assert_int_equal(g_array_index(outer->instructions, DumpInstruction, 2).address, 0x102);
    const DumpCall *call = &g_array_index(outer->calls, DumpCall, 0);
    assert_int_equal(call->address, 0x104);
    assert_int_equal(call->count, 5);
    assert_int_equal(call->instructions, 15);
    assert_ptr_equal(call->callee, dump->contexts->pdata[1]);
    assert_null(call->callee->object);
}

TEST(another_layout_is_refused)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    assert_null(parse(arena, "positions: instr line\n", &error));
    assert_contains(error_detail(error), "instr line");
    assert_null(parse(arena, "0x10 3\n", NULL));
}

/* Its calls go anywhere, in circles too. `sums` gets each context's addresses times counts. */
static GString *invent(GRand *random, guint64 sums[CONTEXTS])
{
    GString *text = g_string_new("positions: instr\nob=(1) " SUBJECT "\n");
    for (int i = 0; i < CONTEXTS; i++)
        g_string_append_printf(text, "fn=(%d) f%d\n", i, i);
    guint64 address = 0x1000;
    g_string_append(text, "0x1000 0\n");
    for (int line = 0; line < 100; line++) {
        int context = g_rand_int_range(random, 0, CONTEXTS);
        int step = g_rand_int_range(random, -3, 9);
        int count = g_rand_int_range(random, 0, 1000);
        bool is_call = g_rand_boolean(random);
        address += (guint64)step;
        g_string_append_printf(text, "fn=(%d)\n", context);
        if (is_call)
            g_string_append_printf(text, "cfn=(%d)\ncalls=1 +7\n",
                                   g_rand_int_range(random, 0, CONTEXTS));
        if (g_rand_boolean(random))
            g_string_append_printf(text, "0x%" PRIx64 " %d\n", address, count);
        else if (step == 0)
            g_string_append_printf(text, "* %d\n", count);
        else
            g_string_append_printf(text, "%+d %d\n", step, count);
        sums[context] += is_call ? 0 : address * (guint64)count;
    }
    return g_string_append(text, "totals: 0\n");
}

TEST(any_spelling_gives_the_same_counts_and_any_cut_is_not_whole)
{
    g_autoptr(Symbols) symbols = symbols_new();
    g_autoptr(Tallier) tallier = tallier_new(symbols);
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        guint64 sums[CONTEXTS] = {0};
        g_autoptr(GString) text = invent(random, sums);
        const Dump *dump = parse(arena, text->str, NULL);
        foreach_ptr (const DumpContext, context, dump->contexts) {
            guint64 sum = 0;
            foreach_item (const DumpInstruction, instruction, context->instructions)
                sum += instruction->address * instruction->count;
            assert_int_equal(sum, sums[context->index]);
        }
        assert_near(tally_dump(tallier, arena, dump).timer_driven, 0, 0);
        g_string_truncate(text, g_rand_int_range(random, 0, (gint32)text->len - 10));
        dump = parse(arena, text->str, NULL);
        assert_true(!dump || !dump->is_whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_given_once_and_addresses_in_steps),
        cmocka_unit_test(another_layout_is_refused),
        cmocka_unit_test(any_spelling_gives_the_same_counts_and_any_cut_is_not_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
