#include "tests/import/fixture.h"

#include <math.h>

static const char *const names[] = {
    "add",        "main", "Set<int, 3>::put(char const*) const", "net/http.(*Conn).serve",
    "operator()", "face"};
static const char *const commands[] = {"postgres", "wal writer 2", "dd", ":-1", "a:b"};

static const char *pick(GRand *rand, const char *const *choices, int count)
{
    return choices[g_rand_int_range(rand, 0, count)];
}

/* Appends the same sample to both texts, and returns its period. */
static int invent_sample(GRand *rand, int style, GString *script, GString *folded)
{
    int period = g_rand_int_range(rand, 1, 5000);
    g_string_append_printf(script, "%s %5d ", pick(rand, commands, G_N_ELEMENTS(commands)),
                           g_rand_int_range(rand, 1, 4000000));
    g_string_append(script, style & 1 ? "[003] " : "");
    g_string_append(script, style & 2 ? "" : style & 4 ? "  17,000001: " : "  17.000001: ");
    g_string_append_printf(script, "%10d cycles:u: \n", period);
    g_autoptr(GString) stack = g_string_new(NULL);
    for (int depth = g_rand_int_range(rand, 1, 6); depth > 0; depth--) {
        const char *name = pick(rand, names, G_N_ELEMENTS(names));
        g_string_append_printf(script, "%s%16x %s%s (/bin/db)\n", style & 8 ? "    " : "\t",
                               g_rand_int(rand), name, style & 16 ? "+0x1f" : "");
        g_string_prepend(g_string_prepend(stack, stack->len ? ";" : ""), name);
    }
    g_string_append(script, "\n");
    g_string_append_printf(folded, "top;%s %d\n", stack->str, period);
    return period;
}

TEST(a_profile_is_the_same_however_it_is_printed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 128; trial++) {
        g_autoptr(GString) script = g_string_new(NULL), folded = g_string_new(NULL);
        SampledCost total = {g_rand_int_range(rand, 1, 40), 0};
        for (int i = 0; i < total.samples; i++)
            total.weight += invent_sample(rand, trial % 32, script, folded);
        const ImportedProfile *sampled = profile_at(read_text(script->str), 0);
        const ImportedProfile *summed = profile_at(read_text(folded->str), 0);
        assert_memory_equal(&sampled->total, &total, sizeof total);
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            assert_near(self_pct(sampled, names[i]), self_pct(summed, names[i]), 1e-9);
    }
}

TEST(runs_are_found_under_any_prefix)
{
    static const char *const prefixes[] = {"", "\t", "> > ", "[db1] out: ", "# ", "- ", "12:00 | "};
    g_autoptr(GRand) rand = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 100; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        int count = g_rand_int_range(rand, 1, 6), first = g_rand_int_range(rand, 1, 100000);
        for (int i = 0; i < count; i++) {
            g_string_append_printf(text, "%s\nnumber of clients: %d\nduration: 5 s\n",
                                   g_rand_boolean(rand) ? "Then I ran it again." : "", i + 1);
            bool is_old = g_rand_boolean(rand);
            g_string_append(text, is_old ? "tps = 0.5 (including connections establishing)\n" : "");
            g_string_append_printf(text, "tps = %d.250000 (%s)\n", first + i,
                                   is_old ? "excluding connections establishing"
                                          : "without initial connection time");
        }
        g_autofree char *newline =
            g_strconcat("\n", pick(rand, prefixes, G_N_ELEMENTS(prefixes)), NULL);
        g_string_replace(text, "\n", newline, 0);
        const Imported *imported = read_text(text->str);
        assert_int_equal(imported->runs->len, count);
        for (int i = 0; i < count; i++) {
            const ImportedRun *run = run_at(imported, i);
            assert_true(run->tps == first + i + 0.25 && run->clients == i + 1 && !run->aborted);
        }
    }
}

static void damage(GRand *rand, GString *text)
{
    static const char awkward[] = "0123456789 \t\n%.,:;()[]>-\xff";
    for (int count = g_rand_int_range(rand, 1, 4); count > 0 && text->len > 0; count--) {
        int at = g_rand_int_range(rand, 0, (int)text->len), kind = g_rand_int_range(rand, 0, 4);
        if (kind == 0)
            g_string_truncate(text, at);
        else if (kind == 1)
            g_string_erase(text, at, 1);
        else
            g_string_insert_c(text, at, awkward[g_rand_int_range(rand, 0, sizeof awkward - 1)]);
    }
}

static void check_sane(const Imported *imported)
{
    assert_true(imported->runs->len + imported->profiles->len > 0);
    for (guint i = 0; i < imported->profiles->len; i++) {
        const ImportedProfile *profile = profile_at(imported, i);
        assert_between(self_pct(profile, top_function(profile)->name), 0, 102);
    }
    for (guint i = 0; i < imported->runs->len; i++) {
        const ImportedRun *run = run_at(imported, i);
        assert_true(run->aborted || run->log || (run->tps > 0 && isfinite(run->tps)));
    }
}

TEST(a_damaged_file_is_read_sanely_or_refused_by_name)
{
    static const char *const samples[] = {
        "folded/stacks.txt",       "opreport/events.txt",       "perf_report/children.txt",
        "perf_report/group.txt",   "perf_script/graphs.txt",    "pgbench_log/intervals.log",
        "pgbench_output/mail.txt", "pgbench_output/session.md", "pgbench_log/transactions.log",
        "psql_timing/session.txt", "result_table/tables.md",    "saved_mail/thread.mbox",
        "sysbench/versions.txt"};
    g_autoptr(GRand) rand = g_rand_new_with_seed(3);
    int refused = 0, trials = 1000;
    for (int trial = 0; trial < trials; trial++) {
        g_autoptr(GString) text = sample_text(pick(rand, samples, G_N_ELEMENTS(samples)));
        damage(rand, text);
        g_autoptr(GError) error = NULL;
        const Imported *imported = try_bytes(text->str, text->len, &error);
        if (imported)
            check_sane(imported);
        else
            assert_true(g_str_has_prefix(error->message, "f:"));
        refused += !imported;
    }
    assert_between(refused, 0.1 * trials, 0.9 * trials);
}

TEST(sysbench_runs_are_found_with_any_lines_left_out)
{
    static const char *const prefixes[] = {"", "\t", "> ", "[db1] out: ", "12:00 | "};
    static const char *const others[] = {"General statistics:", "total time: 10.0000s",
                                         "Latency (ms):", "avg: 4.00", "Once more."};
    g_autoptr(GRand) rand = g_rand_new_with_seed(4);
    for (int trial = 0; trial < 50; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        int count = g_rand_int_range(rand, 1, 6), first = g_rand_int_range(rand, 1, 100000);
        const char *prefix = pick(rand, prefixes, G_N_ELEMENTS(prefixes));
        for (int i = 0; i < count; i++) {
            g_string_append_printf(text, "%sNumber of threads: %d\n", prefix, i + 1);
            g_string_append_printf(text, "%s  transactions:%*d (%d.00 per sec.)\n", prefix,
                                   g_rand_int_range(rand, 9, 30), 10 * (first + i), first + i);
            for (size_t j = 0; j < G_N_ELEMENTS(others); j++)
                if (g_rand_boolean(rand))
                    g_string_append_printf(text, "%s%s\n", prefix, others[j]);
        }
        const Imported *imported = read_text(text->str);
        assert_int_equal(imported->runs->len, count);
        for (int i = 0; i < count; i++) {
            const ImportedRun *run = run_at(imported, i);
            assert_true(run->tps == first + i && run->clients == i + 1 && run->seconds == 10);
        }
    }
}

TEST(each_time_goes_with_its_statement_in_any_order)
{
    static const char *const statements[] = {"select a from t", "UPDATE t SET a = 1", "vacuum t"};
    static const char *const outputs[] = {"  a\n------\n select\n(1 row)\n\n", "UPDATE 7\n",
                                          "VACUUM\n"};
    static const char *const prompts[] = {"", "db=# ", "me@host:5432/db=> ", "db=*# "};
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);
    for (int trial = 0; trial < 50; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        const char *prompt = pick(rand, prompts, G_N_ELEMENTS(prompts));
        int chosen[8], ms[8];
        for (int i = 0; i < 8; i++) {
            chosen[i] = g_rand_int_range(rand, 0, 3);
            ms[i] = g_rand_int_range(rand, 0, 5000);
            g_string_append_printf(text, "%s%s;\n%sTime: %d%c250 ms%s\n", prompt,
                                   statements[chosen[i]],
                                   g_rand_boolean(rand) ? outputs[chosen[i]] : "", ms[i],
                                   trial % 2 ? ',' : '.', ms[i] >= 1000 ? " (00:01.000)" : "");
        }
        const Imported *imported = read_text(text->str);
        assert_int_equal(imported->runs->len, 8);
        for (int i = 0; i < 8; i++) {
            assert_string_equal(run_at(imported, i)->script, statements[chosen[i]]);
            assert_near(run_at(imported, i)->latency_ms, ms[i] + 0.25, 0);
        }
    }
}

TEST(a_table_is_the_same_in_any_order_of_columns)
{
    static const char *const headers[] = {"Build", "clients", "TPS", "latency (ms)"};
    g_autoptr(GRand) rand = g_rand_new_with_seed(6);
    for (int trial = 0; trial < 32; trial++) {
        g_autoptr(Arena) arena = arena_new();
        int tps = g_rand_int_range(rand, 1, 100000), step = trial & 4 ? 3 : 1;
        const char *const cells[] = {"patched", "16", arena_printf(arena, "%d.5", tps), "0.25"};
        const char *const *const rows[] = {headers, (const char *[]){"-", ":-", "-:", "-"}, cells};
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 12; i++)
            g_string_append_printf(text, "|%*s%s", g_rand_int_range(rand, 0, 14),
                                   rows[i / 4][(trial + step * i) % 4], i % 4 == 3 ? "|\n" : "");
        const Imported *imported = read_text(text->str);
        assert_int_equal(imported->runs->len, 1);
        assert_true(run_at(imported, 0)->tps == tps + 0.5 && run_at(imported, 0)->clients == 16);
        assert_string_equal(run_at(imported, 0)->heading, "patched");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_is_the_same_however_it_is_printed),
        cmocka_unit_test(runs_are_found_under_any_prefix),
        cmocka_unit_test(a_damaged_file_is_read_sanely_or_refused_by_name),
        cmocka_unit_test(sysbench_runs_are_found_with_any_lines_left_out),
        cmocka_unit_test(each_time_goes_with_its_statement_in_any_order),
        cmocka_unit_test(a_table_is_the_same_in_any_order_of_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
