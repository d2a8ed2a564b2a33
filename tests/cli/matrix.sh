#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_any_pair_opens() {
    cat >sleeps.yaml <<'END'
set: {fsync: off}
start: cold
define: {ms: 2}
vary:
  ms: [2, 10, 50]
steps:
  - {name: once, sql: "SELECT pg_sleep(:ms / 1000.0)", times: 2}
  - {name: more, sql: "SELECT pg_sleep(:ms / 1000.0)", times: 8, against: once}
rounds: 2
END
    expect 0 run sleeps.yaml --base "$postgres" -o r.tpsdiff --format json
    holds '$all.matrix.cells | length == 6' '$all.matrix.pairs | length == 7' \
        '.base_cell.ms == "2" and .new_cell.ms == "10" and .base_step == "once"'
    grep -q '<g class="series' r.html || fail "the page has no curve"

    expect 0 report r.tpsdiff --base-cell ms=10 --new-cell ms=50 --format json
    holds '$all.comparisons | length == 2' '.base_cell.ms == "10" and .metric.change_pct > 50'
    expect 0 report r.tpsdiff --cell ms=50 --base-step more --new-step once --format json
    holds '.cell.ms == "50" and .base_step == "more" and .metric.change_pct < -30'

    expect 2 report r.tpsdiff --new-cell mss=10
    says 'no factor "mss"'
    expect 2 report r.tpsdiff --new-cell ms=11
    says "2; 10; 50"
    expect 2 report r.tpsdiff --new-cell ms=10 --step onse
    says 'no timed step "onse"'
    expect 2 report r.tpsdiff --step once
    says "the two sides are the same"
}

test_the_mail_is_enough_to_repeat_it() {
    echo 'CREATE TABLE t AS SELECT generate_series(1, 100) AS a' >init.sql
    echo 'SELECT count(*) FROM t WHERE a < :n' >q.sql
    expect 0 compare "$postgres" --init init.sql -f q.sql -D n=100 --vary n=10,50 -M prepared \
        --new-set work_mem=64kB "${few[@]}" --rounds 1
    says "variables  n=10|50"
    says "work_mem=default|64kB"
    says "like pgbench -f q.sql -M prepared -c 1 -t 3"
    says "$(<init.sql)"
    says "$(<q.sql)"
    grep -q '^compiler  ' out || fail "it names no compiler"
    grep -q '^tpsdiff compare ' out || fail "it lacks the command"
}

test_progress_keeps_to_one_quantity() {
    echo 'steps: [{name: a, sql: SELECT pg_sleep(0.05)}, {name: b, sql: SELECT pg_sleep(0.1), against: a}]' >e.yaml
    expect 0 run e.yaml --base "$postgres" "${cold[@]}" --rounds 7
    says "round 7, widest interval so far ±"
    ! grep seconds err || fail "a percentage is called seconds"
}

test_survey_runs() {
    expect 0 run survey --base "$postgres" --new "$postgres" --rounds 1 --format json \
        -D rows=5000 -D seconds=0.02 -D updates=20 -D batches=1
    holds '$all.comparisons | length == 16' '[$all.matrix.cells[].value > 0] | all' \
        '$all.matrix.quality.failed_transactions == 0'
}

test_a_matrix_that_lost_its_new_side_fails_when_resumed_too() {
    local broken=("$postgres" -f - --new-set jit=banana --vary "work_mem=4MB,8MB" "${few[@]}" --rounds 1)
    expect 1 compare "${broken[@]}" -o plain.tpsdiff <<<'SELECT 1'
    expect 1 resume plain.tpsdiff
    says "2 of 4 cells failed"
    expect 4 compare "${broken[@]}" --fail-if-slower 20 <<<'SELECT 1'
    says "2 cells could not be measured"
}

run_tests
