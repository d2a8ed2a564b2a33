#!/usr/bin/env bash
# Standbys and subscribers: what is measured of them, and that they follow in every kind of round.
# shellcheck source=tests/cli/lib.sh disable=SC2016
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/track/stand_in.sh
. "$tests/track/stand_in.sh"

# of_replica CONDITION...: as holds, on the comparison of the backlog.
of_replica() {
    local condition
    for condition in "$@"; do holds "\$all.comparisons[1] | $condition"; done
}

# A few transactions leave a replica behind, so a sliced round would only be done again.
serial=(--mode serial)

small() {
    echo 'CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT generate_series(1, 100), 0' >t.sql
    printf '%s\n' '\set id random(1, 100)' 'UPDATE t SET n = n + 1 WHERE id = :id;' >bump.sql
    bump=(--init t.sql -f bump.sql)
}

test_each_release_is_followed_by_both_kinds() {
    small
    local release kind
    # Before 12.4, a WAL sender can keep silent until the subscriber's next status message.
    bump+=(--set wal_receiver_status_interval=1 "${serial[@]}")
    for release in "${other_releases[@]}"; do
        for kind in standby subscriber; do
            compare "$release" --with "$kind" "${bump[@]}" "${cold[@]}" --rounds 1 -t 100 -o r.tpsdiff --force
            holds '$all.comparisons | map([.server, .part]) == [["primary", "workload"], ["'"$kind"'", "backlog"]]'
            of_replica '.rounds == 1 and .metric.name == "tps" and .tps.base > 0 and .cpu_us.new > 0' \
                '.live.cpu_us.base > 0'
        done
    done
    cp out measured
    expect 0 report r.tpsdiff --format json
    jq -e --slurpfile before measured '.comparisons == $before[0].comparisons' out >/dev/null ||
        fail "the stored result reads otherwise"
}

# on_subscriber STATEMENT: runs before each update that a subscriber applies.
on_subscriber() {
    small
    cat >>t.sql <<SQL
;
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN $1; RETURN NEW; END';
CREATE TRIGGER meddle BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION meddle();
ALTER TABLE t ENABLE REPLICA TRIGGER meddle;
SQL
}
nap="IF current_setting(''my.nap'', true) = ''on'' THEN PERFORM pg_sleep(0.002); END IF"

test_a_slow_subscriber_is_told_from_its_primary() {
    on_subscriber "$nap"
    compare "$postgres" --with subscriber --new-replica-set my.nap=on "${bump[@]}" "${cold[@]}" \
        --rounds 2 -t 200 -R 1000
    of_replica '.tps.change_pct < -50 and .tps.new < 500' \
        '.waits[0].name == "Timeout:PgSleep" and .waits[0].new_us > 1000' \
        '.counters.lag_us.new > 20000' '.live.cpu_us.change_pct > -40'
    holds '$all.warnings | all(contains("did not ask") | not)'
}

test_a_metric_of_the_replica_alone_leaves_the_primary_out() {
    on_subscriber "$nap"
    compare "$postgres" --with subscriber --replica-set my.nap=on "${bump[@]}" "${cold[@]}" \
        "${serial[@]}" --rounds 1 -t 50 --metric Timeout:PgSleep
    holds '$all.comparisons | map(.server) == ["subscriber"]' '.metric.base > 1000'
}

test_a_history_follows_the_replica() {
    on_subscriber "$nap"
    begin_branch
    server -c my.nap=on && commit naps
    expect 0 track start..master --repo repo --with subscriber "${bump[@]}" "${cold[@]}" -t 100 \
        "${serial[@]}" --rounds 1 --layouts fixed --format json
    holds '$all.history[-1] | .subject == "Add naps" and .change_pct < -50' \
        '$all.notes | any(contains("apply on the subscriber"))'
}

test_settled_servers_keep_their_replica_and_its_readers() {
    small
    echo 'SELECT sum(n), 1 / pg_is_in_recovery()::int FROM t' >read.sql
    compare "$postgres" --with standby --replica-reads read.sql --replica-clients 2 "${bump[@]}" \
        --set fsync=off --set synchronous_standby_names='*' --set synchronous_commit=remote_apply \
        --mode sliced --rounds 1 -t 300
    holds '.waits | any(.name == "IPC:SyncRep" and .base_us > 0)' \
        '$all.comparisons[2] | .server == "standby" and .part == "reads" and .tps.new > 0'
    of_replica '.counters.wal_bytes.base > 50'
}

test_steps_give_a_backlog_each_and_may_restart() {
    cat >e.yaml <<'YAML'
init-sql: CREATE TABLE t (id int PRIMARY KEY)
vary:
  with: [standby, subscriber]
steps:
  - {name: insert, sql: "INSERT INTO t SELECT generate_series(1, 1000)"}
  - {name: recovery, do: crash}
  - {name: count, sql: SELECT count(*) FROM t}
  - {name: delete, sql: DELETE FROM t WHERE id > 10}
  - restart
YAML
    expect 0 run e.yaml --base "$postgres" --set fsync=off --rounds 1 --format json
    holds '[$all.matrix.cells[] | select(.part == "backlog" and .rounds == 1) | [.server, .step]] | sort ==
        [["standby", "delete"], ["standby", "insert"], ["subscriber", "delete"], ["subscriber", "insert"]]'
}

test_a_workload_that_only_reads_has_no_backlog() {
    echo 'SELECT 1' >one.sql
    compare "$postgres" --with standby -f one.sql "${few[@]}"
    holds '$all.comparisons | length == 1' '$all.notes | any(contains("nothing to apply"))'
}

test_a_search_needs_something_to_apply() {
    echo 'SELECT 1' >one.sql
    begin_branch
    server -c work_mem=5MB && commit other
    expect 2 bisect start master --repo repo --with standby -f one.sql "${few[@]}" --layouts fixed
    says 'the standby had nothing to apply'
}

test_a_backlog_has_no_background_script_in_it() {
    small
    echo 'UPDATE t SET n = n WHERE id = 0; SELECT pg_logical_emit_message(true, '"'x', repeat('x', 99999)); SELECT pg_sleep(0.005)" >wal.sql
    compare "$postgres" --with standby "${bump[@]}" --background wal.sql "${cold[@]}" --rounds 1 -t 500
    of_replica '.counters.wal_bytes.base < 250'
}

test_a_side_without_a_replica_waits_for_none() {
    small
    compare "$postgres" --new-with standby --set synchronous_standby_names='*' "${bump[@]}" "${cold[@]}" --rounds 1 -t 20
    holds '$all.comparisons | length == 1' '.rounds == 1'
}

test_a_subscriber_may_be_of_another_release() {
    small
    compare "$postgres" --with subscriber --new-replica-build "${releases[-1]}" "${bump[@]}" "${cold[@]}" \
        "${serial[@]}" --rounds 1 -t 20 --subscription binary=false
    of_replica '.rounds == 1' '.setup | any(.name == "replica'"'"'s build" and .differs)'
}

test_a_subscriber_that_fails_breaks_the_round_with_its_log() {
    echo 'CREATE TABLE IF NOT EXISTS late (n int); INSERT INTO late VALUES (1);' >late.sql
    expect 1 compare "$postgres" --with subscriber -f late.sql "${few[@]}"
    says 'the subscriber: it stopped applying'
    says 'relation "public.late" does not exist'
}

test_a_subscriber_that_skips_changes_breaks_the_round() {
    on_subscriber 'RETURN NULL'
    expect 1 compare "$postgres" --with subscriber "${bump[@]}" "${few[@]}"
    says 'its rows in public.t are not those of the primary'
}

test_a_subscriber_that_stalls_breaks_the_round() {
    on_subscriber 'PERFORM pg_sleep(1000)'
    TPSDIFF_PATIENCE=5 expect 1 compare "$postgres" --with subscriber "${bump[@]}" "${few[@]}"
    says 'the subscriber: it had applied nothing more'
}

test_options_without_effect_are_refused() {
    expect 2 compare "$postgres" --replica-set work_mem=1MB
    says 'needs --with'
    expect 2 compare "$postgres" --with standby --subscription binary=true
    says 'needs --with subscriber'
    expect 2 compare "$postgres" --with standby --replica-set wrok_mem=1MB
    says 'there is no setting "wrok_mem"'
    expect 2 compare "$postgres" --with replica
    says 'takes one of none, standby, subscriber'
}

run_tests
