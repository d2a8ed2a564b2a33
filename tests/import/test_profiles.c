#include "tests/import/fixture.h"

#include "pprof.pb-c.h"

#define HEADER "postgres 1 5.000001: 10 cycles:\n"
#define FRAME "\t 4010 main (/bin/postgres)\n"

TEST(perf_script_keeps_events_and_commands_apart)
{
    const Imported *imported = read_sample("perf_script/graphs.txt");
    const ImportedProfile *clock = profile_at(imported, 0);
    assert_string_equal(
        stacks_of(clock),
        "pgbench: ![unknown] 1 250000\n"
        "postgres: postgres!main;postgres!LWLockAcquire 1 250000\n"
        "postgres: postgres!main;postgres!LWLockAcquire;postgres!LWLockAttemptLock* 1 250000\n"
        "wal writer 2: postgres!main;!__write;[kernel]!clear_page 1 250000\n");
    assert_near(self_pct(clock, "LWLockAcquire"), 50, 0);
    assert_true(clock->unit == WEIGHT_NANOSECONDS && clock->lost_samples == 7 && clock->has_stacks);
    assert_near(clock->seconds, 2, 1e-6);
    assert_string_equal(profile_at(imported, 1)->event, "page-faults");
    assert_string_equal(stacks_of(profile_at(imported, 1)), "postgres: libc.so.6!__memset 1 3\n");
    assert_string_equal(dict_get(imported->facts, "host"), "db1");
}

TEST(perf_script_is_read_with_any_fields)
{
    assert_string_equal(stacks_of(profile_at(read_sample("perf_script/flat.txt"), 0)),
                        "dd: dd!add 1 900\ndd: libq.so.1!Queue<int>::pop(bool) const 1 100\n");
    static const DictEntry cases[] = {
        {"dd 41 cycles:\n4010 f (/a)\n4020 g (/a)\n", "dd: a!g;a!f 1 1\n"},
        {"dd         41 cycles:\n\t 4010 f (/a)\n", "dd: a!f 1 41\n"},
        {"io 2 4100 cycles:\n\t 4010 f (/a)\n", "io 2: a!f 1 1\n"},
        {"dd 41/42\n\t 4010 f (/a)\n", "dd: a!f 1 1\n"},
        {"\n\t            4010 f\n\t            4020 g\n\n", ": !g;!f 1 1\n"},
        {"             4010 f\n             4020 g\n", ": !f 1 1\n: !g 1 1\n"},
        {"      dd  4100              4010 f\n", "dd: !f 1 1\n"},
        {HEADER "\t 4010 f+0x1\n  a.c:1 (inlined)\n\t 4010 g (/a)\n  a.c:2\n",
         "postgres: a!g;a!f* 1 10\n"},
        {"db 1 [0] 5.000001: sched:sched_switch: prev_comm=db ==> next_pid=0\n\t 4010 f (/a)\n",
         "db: a!f 1 1\n"},
        {"Here it is:\n\n" HEADER FRAME, "postgres: postgres!main 1 10\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(stacks_of(profile_at(read_text(cases[i].name), 0)), cases[i].value);
}

TEST(damaged_perf_script_is_refused)
{
    assert_contains(refusal(HEADER FRAME "\t 4020 mai"), "f:3: the frame is cut short");
    assert_contains(refusal(HEADER FRAME "\n" HEADER), "f:4: the file is cut short");
    assert_contains(refusal(HEADER FRAME "\npostgres 1 5.0"), "f:4: expected");
    assert_contains(refusal(HEADER FRAME "\n" FRAME), "f:4: expected the header");
    assert_contains(refusal(FRAME "\n" HEADER FRAME), "f:3: the frames before");
    assert_contains(refusal(HEADER "what?\n" FRAME), "f:2: expected a frame");
    assert_contains(refusal(HEADER FRAME "\npostgres 1 5.000002: cycles:\n" FRAME), "f:4: some");
}

TEST(perf_report_gives_self_shares_and_its_cut_off)
{
    const Imported *imported = read_sample("perf_report/children.txt");
    const ImportedProfile *profile = profile_at(imported, 0);
    assert_string_equal(stacks_of(profile), "postgres: postgres!GetSnapshotData 1200 600000\n"
                                            "postgres: postgres![unknown] 180 90000\n"
                                            "postgres: postgres!main 20 10000\n"
                                            "wal writer: [kernel]!clear_page 400 200000\n");
    assert_true(profile->cut_off && profile->cutoff_pct == 4 && profile->listed_pct == 90);
    assert_true(profile->total.samples == 2000 && profile->total.weight == 1000000);
    assert_true(profile->samples_estimated && profile->lost_samples == 3);
    assert_contains(warnings_of(imported), "call graphs are not read");
}

TEST(the_events_of_a_group_stay_apart)
{
    const ImportedProfile *second = profile_at(read_sample("perf_report/group.txt"), 1);
    assert_string_equal(second->event, "instructions");
    assert_true(second->unit == WEIGHT_SHARES && !second->cut_off && !second->samples_estimated);
    assert_true(second->total.samples == 10 && second->total.weight == 0);
    assert_string_equal(top_function(second)->object, "libc.so.6");
    assert_near(self_pct(second, "memcpy"), 90, 0);
}

TEST(listings_in_a_mail_stay_apart)
{
    const Imported *imported = read_sample("perf_report/quoted.txt");
    assert_near(self_pct(profile_at(imported, 0), "hash_search_with_hash_value"), 9.25, 0);
    assert_near(self_pct(profile_at(imported, 0), "memcpy"), 2, 0);
    assert_near(self_pct(profile_at(imported, 1), "hash_search_with_hash_value"), 12, 0);
    assert_contains(warnings_of(imported), "Line 9 begins another listing");
}

TEST(a_listing_that_would_mislead_is_refused)
{
    assert_contains(refusal(" 9.00%  [.] a\n 8.00%  postg"), "f:2: expected");
    assert_contains(refusal(" 9.00%  [.] a\n x%  [.] b\n"), "f:2: expected");
    assert_contains(refusal(" 9.00%  [.] a     8.00%  [.] b\n"), "side by side");
    assert_contains(refusal(" 90.00%  [.] a\n 80.00%  [.] b\n"), "add up to 170.0%");
    assert_contains(refusal("# Children  Symbol\n 9.00%  [.] a\n"), "own share");
    assert_contains(refusal("# Baseline  Delta  Symbol\n 9.00%  +1.00%  [.] a\n"), "perf diff");
    assert_contains(refusal("# Overhead  Command\n 9.00%  postgres\n"),
                    "any row that has a symbol");
}

TEST(opreport_is_read_by_its_columns)
{
    const Imported *imported = read_sample("opreport/events.txt");
    const ImportedProfile *cycles = profile_at(imported, 0), *misses = profile_at(imported, 1);
    assert_string_equal(stacks_of(cycles), "postgres: [kernel]![unknown] 50 50\n"
                                           "postgres: libc-2.5.so!std::swap(int, int) 250 250\n"
                                           "postgres: postgres!AllocSetAlloc 600 600\n");
    assert_true(cycles->cut_off && cycles->cutoff_pct == 5 && cycles->whole == 1000);
    assert_string_equal(misses->event, "L2_MISS");
    assert_true(!misses->cut_off && misses->whole == 40);
    assert_string_equal(stacks_of(profile_at(read_sample("opreport/graph.txt"), 0)),
                        ": !AllocSetAlloc 90 90\n: !memcpy 10 10\n");
    assert_string_equal(stacks_of(profile_at(read_text("30  30.0000  postgres  s_lock\n"), 0)),
                        ": postgres!s_lock 30 30\n");
    assert_contains(refusal("samples  %  symbol name\n30  30.0000  a\n20  20.0"), "f:3: expected");
}

TEST(folded_stacks_are_read)
{
    assert_string_equal(stacks_of(profile_at(read_sample("folded/stacks.txt"), 0)),
                        ": !postgres 1 1\n"
                        ": !postgres;!main;!Sort<int>::run(int, long) 6 6\n"
                        ": !postgres;!main;!write;[kernel]!clear_page 3 3\n");
    const ImportedProfile *periods = profile_at(read_text("a;b 250000000\na 10101010\n"), 0);
    assert_true(periods->total.samples == 0 && periods->total.weight == 260101010);
    assert_contains(refusal("a;b 1\na;c 2\na;d\n"), "f:3: expected a stack");
    assert_contains(refusal("a;b 1 2\na;c 3 4\n"), "two counts");
    assert_contains(refusal("a;b 4000000000000000000\na;c 4000000000000000000\n"), "too large");
}

/* One sample, in `inner` inlined into `outer`. */
static GString *pprof_with(guint64 location_id, gint64 nanoseconds)
{
    char *strings[] = {"", "samples", "count", "cpu", "nanoseconds", "inner", "outer", "/bin/db"};
    Pprof__Quantity quantities[] = {PPROF__QUANTITY__INIT, PPROF__QUANTITY__INIT};
    Pprof__Function functions[] = {PPROF__FUNCTION__INIT, PPROF__FUNCTION__INIT};
    Pprof__Line lines[] = {PPROF__LINE__INIT, PPROF__LINE__INIT};
    for (int i = 0; i < 2; i++) {
        quantities[i].name = 1 + 2 * i;
        quantities[i].unit = 2 + 2 * i;
        functions[i].id = lines[i].function = 1 + i;
        functions[i].name = 5 + i;
    }
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = 1;
    mapping.file = 7;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = location.mapping = 1;
    location.n_lines = 2;
    location.lines = (Pprof__Line *[]){&lines[0], &lines[1]};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.n_locations = 1;
    sample.locations = &location_id;
    sample.n_values = 2;
    sample.values = (gint64[]){3, nanoseconds};

    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_quantities = profile.n_functions = 2;
    profile.n_samples = profile.n_mappings = profile.n_locations = 1;
    profile.n_strings = G_N_ELEMENTS(strings);
    profile.quantities = (Pprof__Quantity *[]){&quantities[0], &quantities[1]};
    profile.functions = (Pprof__Function *[]){&functions[0], &functions[1]};
    profile.samples = (Pprof__Sample *[]){&sample};
    profile.mappings = (Pprof__Mapping *[]){&mapping};
    profile.locations = (Pprof__Location *[]){&location};
    profile.strings = strings;
    GString *packed =
        g_string_set_size(g_string_new(""), pprof__profile__get_packed_size(&profile));
    pprof__profile__pack(&profile, (guint8 *)packed->str);
    return packed;
}

TEST(pprof_is_read_and_checked)
{
    g_autoptr(GString) good = pprof_with(1, 30), dangling = pprof_with(2, 30);
    g_autoptr(GString) negative = pprof_with(1, -30);
    g_autoptr(GError) error = NULL;
    const Imported *imported = try_bytes(good->str, good->len, &error);
    assert_ok(error);
    assert_int_equal(imported->profiles->len, 1);
    assert_int_equal(profile_at(imported, 0)->unit, WEIGHT_NANOSECONDS);
    assert_string_equal(stacks_of(profile_at(imported, 0)), ": db!outer;db!inner 3 30\n");
    assert_contains(refusal_of(good->str, good->len - 1), "nor a whole pprof");
    assert_contains(refusal_of(dangling->str, dangling->len), "a location that it does not hold");
    assert_contains(refusal_of(negative->str, negative->len), "negative values");
}

TEST(an_offset_is_no_part_of_a_name)
{
    static const char *const offsets[] = {"+35",
                                          "+0x23",
                                          "+0x2F/0x80",
                                          "+35/128",
                                          " + 35",
                                          ".isra.0+0x23",
                                          "+0x23_[k]",
                                          "+0x23/0x80 [xfs]",
                                          "+35 (/bin/postgres)"};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        g_autofree char *stacks = g_strdup_printf("main+1;scan%s 3\nmain+2;sort 1\n", offsets[i]);
        assert_near(self_pct(profile_at(read_text(stacks), 0), "scan"), 75, 1e-9);
    }
    static const char *const others[] = {
        " 50.00%  db  [.] scan+0x10\n 25.00%  db  [.] scan+0x24\n 25.00%  db  [.] sort\n",
        "db 1 1.0: 3 cycles:\n\t1a scan+16/64 (/db)\n\ndb 1 2.0: 1 cycles:\n\t2b sort+8 (/db)\n",
        "samples  %        symbol name\n3        75.0000  scan+35\n1        25.0000  sort+9\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_near(self_pct(profile_at(read_text(others[i]), 0), "scan"), 75, 1e-9);
    assert_string_equal(stacks_of(profile_at(read_text("a+face;operator++;N<1+2>;x/2 1\n"), 0)),
                        ": !a+face;!operator++;!N<1+2>;!x/2 1 1\n");
}

TEST(rows_without_a_header_are_read_only_where_they_have_one_meaning)
{
    static const char *const differences[] = {
        " 21.00%  -2.50%  db  [.] scan\n", " 21.00%  db  [.] scan\n  5.00%  +7.00%  db  [.] sort\n",
        "         +7.00%  db  [.] sort\n", " 21.00%  0.880952  db  [.] scan\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        assert_contains(refusal(differences[i]), "the output of perf diff");
    assert_contains(refusal(" 21.00%  9.00%  db  [.] scan\n 5.00%  1.00%  db  [.] sort\n"),
                    "f:1: the rows have two shares");
    assert_contains(refusal(" 21.00%  21.00%  db  [.] scan\n 5.00%  7.00%  db  [.] sort\n"),
                    "f:2: the rows have two shares");
    static const char *const with_children[] = {
        "Children  Self\n 21.00%  9.00%  db  [.] scan\n", "+  21.00%  9.00%  db  [.] scan\n",
        " 21.00%  9.00%  db  [.] scan\n 5.00%  5.00%  db  [.] sort\n",
        " 95.00%  0.00%  db  [.] main\n 21.00%  9.00%  db  [.] scan\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(with_children); i++)
        assert_near(self_pct(profile_at(read_text(with_children[i]), 0), "scan"), 9, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(perf_script_keeps_events_and_commands_apart),
        cmocka_unit_test(perf_script_is_read_with_any_fields),
        cmocka_unit_test(damaged_perf_script_is_refused),
        cmocka_unit_test(perf_report_gives_self_shares_and_its_cut_off),
        cmocka_unit_test(the_events_of_a_group_stay_apart),
        cmocka_unit_test(listings_in_a_mail_stay_apart),
        cmocka_unit_test(a_listing_that_would_mislead_is_refused),
        cmocka_unit_test(opreport_is_read_by_its_columns),
        cmocka_unit_test(folded_stacks_are_read),
        cmocka_unit_test(pprof_is_read_and_checked),
        cmocka_unit_test(an_offset_is_no_part_of_a_name),
        cmocka_unit_test(rows_without_a_header_are_read_only_where_they_have_one_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
