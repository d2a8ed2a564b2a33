#!/usr/bin/env bash
# What is loaded, and when it is loaded or copied again.
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_default_workloads() {
    compare "$postgres" -s 1 --start cold --rounds 1 -t 3
    holds '$all.comparisons | length == 3' '$all.notes[0] | contains("No workload was given")'
}

test_data_is_loaded_again_when_what_it_came_from_changes() {
    mkdir -p sql/parts
    printf '%s\n' '\ir :part' '\copy t from rows.txt' >sql/init.sql
    printf '%s\n' '\i nested.sql' >sql/parts/first.sql
    echo 'CREATE TABLE t AS SELECT 1 * :factor AS n' >nested.sql
    echo 10 >rows.txt
    local run=("$postgres" --init sql/init.sql -D part=parts/first.sql -D factor=2 --rounds 1 -t 1
        "${cold[@]}" --command "psql -Atc 'SELECT sum(n) FROM t' >sum")
    compare "${run[@]}"
    [ "$(grep -c 'Running init.sql' err) $(cat sum)" = '1 12' ] || fail "it was not loaded just once"
    sed -i s/1/200/ nested.sql rows.txt
    compare "${run[@]}"
    [ "$(cat sum)" = 2400 ] || fail "old data was used"
}

test_a_command_loads_under_the_sides_environment_and_may_allow_errors() {
    echo 'DROP TABLE t; CREATE TABLE t (n int);' >a.sql
    echo "COPY t FROM PROGRAM 'echo \$N'" >>a.sql
    compare "$postgres" --base-env N=1 --new-env N=2 "${cold[@]}" --rounds 1 -t 1 \
        --init-command "exec 2>/dev/null; export PSQLRC=/dev/null PGOPTIONS='-c log_min_messages=fatal';
            psql -f a.sql" \
        --command "psql -Atc 'TABLE t' >>seen"
    [ "$(sort -u seen | xargs)" = '1 2' ] || fail "a side did not load its own"
    ! grep -q 'each round will load' err || fail "a load that repeats was taken to vary"
}

# draws INIT QUERY [DATABASE]: how many values the query gives in two rounds of two sides that load apart.
draws() {
    echo "$1" >init.sql
    compare "$postgres" --separate-data --init init.sql "${cold[@]}" --rounds 2 -t 1 \
        --command "psql -Atc '$2' ${3:-} >>seen"
    sort -u seen | wc -l
}

test_sides_that_load_apart_are_analyzed_for_each_round() {
    [ "$(draws 'CREATE TABLE t AS SELECT random() AS r FROM generate_series(1, 40000)' \
        'SELECT sum(r)::text FROM t UNION
         SELECT histogram_bounds::text FROM pg_stats WHERE attname = $$r$$')" = 5 ] ||
        fail "there were not four samples of the same rows"
}

test_a_load_that_does_not_repeat_is_drawn_for_each_round() {
    [ "$(draws $'\\connect postgres\nCREATE TABLE t AS SELECT pg_backend_pid()' 'TABLE t' postgres)" = 4 ] ||
        fail "a load was used twice"
}

test_a_dump_of_pgbenchs_tables_replaces_them() {
    echo 'CREATE TABLE public.pgbench_accounts (aid int, abalance int);' >dump.sql
    compare "$postgres" --init dump.sql -S -n -r -P 1 "${cold[@]}" --rounds 1 -t 1
    ! grep -q "Loading pgbench's tables" err || fail "they were loaded too"
}

test_a_large_database_is_copied_again_only_if_it_was_written_to() {
    echo 'CREATE TABLE t AS SELECT 0 AS n' >init.sql
    local ballast='head -c 260M /dev/zero >"$(psql -Atc "SHOW data_directory")/ballast"'
    local run=("$postgres" --init init.sql --init-command "$ballast" "${cold[@]}" --rounds 2 -t 1)
    compare "${run[@]}" --command "psql -Atc 'SHOW data_directory' >>read"
    [ "$(sort -u read | wc -l)" = 2 ] || fail "unwritten data was copied again"
    compare "${run[@]}" --command "psql -Atqc 'UPDATE t SET n = 1; SHOW data_directory' >>written"
    [ "$(sort -u written | wc -l)" = 4 ] || fail "written data was used again"
}

test_clients_do_not_run_as_root_if_the_program_is_private() {
    [ "${#releases[@]}" -gt 1 ] || skip "it takes two releases for the libraries to differ"
    install -m 700 "$TPSDIFF" private
    printf '%s\n' '\shell ps -ww -o uid=,args= --ppid $PPID >>children' 'SELECT 1' >who.sql
    TPSDIFF=$PWD/private compare "$postgres" "${releases[-1]}" -f who.sql "${cold[@]}" --rounds 1 -t 1
    grep 'libpq\.so' children >clients || fail "the clients had no process of their own"
    ! grep '^ *0 ' clients || fail "a side's libpq ran as root"
}

test_different_rows_are_noticed() {
    compare "$postgres" -f - --new-set work_mem=5MB "${few[@]}" <<<'SHOW work_mem'
    holds '$all.warnings | any(contains("different rows"))'
}

run_tests
