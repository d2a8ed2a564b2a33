#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# refuses MESSAGE STEP...: each step is one line of the file, from its second on.
refuses() {
    local message=$1
    shift
    printf 'steps:\n' >e.yaml
    printf '  - %s\n' "$@" >>e.yaml
    expect 2 run e.yaml --base "$postgres" --dry-run
    says "$message"
}

test_mistakes_are_refused_with_their_line() {
    local good='{name: a, sql: SELECT 1}'
    refuses 'e.yaml, line 3: there is no step "chekpoint"' "$good" chekpoint
    says checkpoint
    refuses 'e.yaml, line 2:' '{name: a, sql: SELECT 1, time: 5}'
    says times
    refuses 'e.yaml, line 2: the step does not say what to do' '{name: a}'
    refuses 'either sql or command' '{name: a, sql: SELECT 1, command: ls}'
    refuses 'e.yaml, line 3: two steps have the same name' "$good" "$good"
    refuses 'no step has a name' checkpoint
    refuses 'no earlier step has the name "b"' "$good" '{name: b, do: connect, against: b}'
    refuses 'runs once in a round' '{name: a, do: crash, times: 2}'
    refuses 'has one client' '{name: a, sql: SELECT 1, transaction: one, clients: 2}'
    refuses 'only a command' '{name: a, sql: SELECT 1, server: stopped}'
    refuses 'there is no variable "n"' '{name: a, sql: SELECT 1, times: ":n"}'
    refuses 'e.yaml, line 3: sql:1:8:' "$good" "{sql: \"SELECT 'open\"}"
    refuses 'missing.sql' '{name: a, file: missing.sql}'
}

test_steps_are_compared_kept_and_disclosed() {
    cat >e.yaml <<'END'
set: {fsync: off}
define: {naps: 3}
rounds: 2
steps:
  - command: echo ran >>marks
    server: stopped
  - name: short
    sql: SELECT 1
    seconds: 0.02
  - name: long
    setup: SET my.nap = 0.05
    sql: SELECT pg_sleep(current_setting('my.nap')::float)
    times: :naps
    seconds: 0.01
    against: short
END
    expect 0 run e.yaml --base "$postgres" -o r.tpsdiff --format json
    holds '.base_step == "short" and .new_step == "long"' '.metric.name == "seconds"' \
        '.metric.new >= 0.15 and .metric.new > 3 * .metric.base'
    "$TPSDIFF" resume r.tpsdiff --rounds 3 </dev/null >out 2>err && fail "it did not ask"
    says "shell command echo ran >>marks"
    expect 0 resume r.tpsdiff --yes --rounds 3 --format json
    holds '.rounds == 3'
    [ "$(wc -l <marks)" = 3 ] || fail "the command did not run once in each round"
}

# Each table is a file to be flushed, and each flush is a sleep.
test_the_checkpointers_waits_have_names() {
    cat >e.yaml <<'END'
vary: {work_mem: [1MB, 2MB]}
steps:
  - sql: DO $$ BEGIN FOR i IN 1..300 LOOP EXECUTE format('CREATE TABLE t%s AS SELECT 1', i); END LOOP; END $$
  - {name: flush, do: checkpoint}
END
    expect 0 run e.yaml --base "${releases[1]:-$postgres}" --rounds 1 --format json
    holds 'any(.waits[]; .name | startswith("IO:"))'
}

test_recipes_run() {
    expect 0 run table-aging --base "$postgres" -D rows=5000 --rounds 1 --set fsync=off
    says "count after update"
    expect 0 run wisconsin --base "$postgres" -D rows=1000 -D seconds=0.01 -D changes=20 --rounds 1
    says "join of three"
    expect 0 run classic --base "$postgres" -D rows=20 -D loaded=100 -D seconds=0.01 --rounds 1 \
        --vary assertions=off --vary fsync=off --vary shared_buffers=16MB
    says "inserts with the index"
}

run_tests
