#!/usr/bin/env bash
# Servers settle, writers go through phases, and memory is measured. Nothing here judges speed.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_writer_logs_few_page_images_and_has_weighted_phases() {
    compare "$postgres" -b tpcb-like -M prepared --set fsync=off --rounds 1 -T 0.2
    holds '.counters.wal_bytes.base < 800' '.counters.hot_share.base > 0.9' \
        '.settling.phases | map(.name) == ["steady", "after a checkpoint", "during a checkpoint", "under vacuum"]' \
        '.settling.phases | map(.base_weight_pct) | add | . > 99.9 and . < 100.1' \
        '.settling.base_cycle > 50000'
    compare "$postgres" -b tpcb-like -M prepared --set fsync=off --rounds 1 -t 200 --start cold
    holds '.counters.wal_bytes.base > 3000' '.settling == null'
}

# Each transaction prepares one more statement on the new side.
test_a_leak_has_its_context_and_fails_a_gate() {
    cat >leak.sql <<'SQL'
DO $$ BEGIN IF current_setting('test.leak', true) = 'on' THEN
    EXECUTE format('PREPARE %I AS SELECT 1', gen_random_uuid()); END IF; END $$
SQL
    expect 3 compare "${releases[-1]}" -f leak.sql --new-set test.leak=on --set fsync=off -t 200 \
        --rounds 6 --fail-if-slower 99.9 -o r.tpsdiff --format json
    says "the gate found a memory leak"
    holds '.memory.leaks' '.memory.growth_bytes | .new > 2000 and .base < 200' \
        '.memory.contexts[0] | .significant and (.name | startswith("Cache"))'
    expect 0 report r.tpsdiff
    says "GATE FAILED: there is a memory leak"
    says "The new side leaks memory"
}

test_a_peak_within_a_statement_can_be_the_metric() {
    echo 'SELECT count(*) FROM (SELECT n FROM generate_series(1, 100000) n ORDER BY -n OFFSET 0) sorted' >sort.sql
    compare "$postgres" -f sort.sql --base-set work_mem=64kB --new-set work_mem=64MB --metric memory \
        --set fsync=off --rounds 3 -t 2
    holds '.verdict == "slower"' '.metric | .name == "memory" and .new > .base + 5000'
}

test_a_cold_start_has_peaks_too() {
    compare "$postgres" -f - "${few[@]}" --rounds 1 <<<"SELECT length(repeat('x', 50000000 + (0 * random())::int))"
    holds '.counters.peak_memory_bytes.base | . > 45e6 and . < 70e6' '.memory.peak_kb.base > 45000'
}

# Filling a segment with zeros stalls one side, and at the same age in every round.
test_a_settled_writer_finds_its_wal_segments_made() {
    local release
    echo "SELECT pg_logical_emit_message(true, 'p', repeat('x', 1000000))" >wal.sql
    for release in "${other_releases[@]}"; do
        compare "$release" -f wal.sql --set fsync=off --rounds 1 -t 20
        holds '.counters.wal_bytes.base > 1e6' \
            '[.callers[] | select(.name | test("XLogFileInit|pg_pwrite(v_with_retry|_zeros)")).base_us] | add + 0 < 100'
    done
}

test_a_table_that_the_load_makes_and_drops_is_not_vacuumed() {
    printf '%s\n' 'DROP TABLE IF EXISTS scratch;' 'CREATE TABLE scratch AS SELECT generate_series(1, 2000);' >churn.sql
    compare "$postgres" -f churn.sql --set fsync=off --rounds 1 -t 20
    holds '.settling.phases | all(.name != "under vacuum")'
}

test_a_queue_that_runs_dry_is_not_measured_as_empty() {
    echo 'CREATE TABLE queue AS SELECT generate_series(1, 45) AS id' >queue.sql
    echo 'DELETE FROM queue WHERE id = (SELECT min(id) FROM queue)' >take.sql
    local run=("$postgres" --init queue.sql -f take.sql --set fsync=off --rounds 1 -t 20)
    expect 1 compare "${run[@]}"
    says "used up its data"
    compare "${run[@]}" --start cold
}

test_large_tables_are_aged_once_on_every_side_in_serial_mode_too() {
    # shellcheck disable=SC2016
    local ballast='head -c 260M /dev/zero >"$(psql -Atc "SHOW data_directory")/ballast"'
    echo 'CREATE TABLE t AS SELECT 1 AS n' >init.sql
    compare "$postgres" --init init.sql --init-command "$ballast" --set fsync=off --rounds 2 -t 1 \
        --mode serial --command "psql -Atqc 'UPDATE t SET n = 1; SHOW data_directory' >>written"
    [ "$(sort -u written | wc -l)" = 2 ] || fail "the data directories were: $(sort -u written)"
    says "kept its tables"
}

test_a_misspelt_metric_ends_the_run_early() {
    expect 4 compare "$postgres" -S --new-set work_mem=8MB --metric LWLockAquire --fail-if-slower 5 \
        "${few[@]}" --rounds 20
    says 'Neither side had any "LWLockAquire"'
    says " 3 rounds"
}

test_a_reader_has_its_buffers_loaded_on_every_release() {
    local release
    for release in "${other_releases[@]}"; do
        compare "$release" -S -s 2 --set fsync=off --rounds 1 -t 300
        holds '.counters.buffer_reads.base < 0.1' '.settling.phases == []' '.memory.peak_kb.base > 500'
    done
}

run_tests
