#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

source=${TPSDIFF_TEST_SOURCE:?run this through scripts/test}
export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?}
patience=1100 # the first run compiles and replays

# All replays have it, so that the cache has one of the base.
own_workload() {
    echo 'CREATE TABLE own AS SELECT :n AS x;' >init.sql
    printf '\\set x random(1, 9)\nSELECT * FROM own WHERE x = :x;\n' >own.sql
    own=(--init init.sql -f own.sql -D n=3)
}

test_a_slowdown_is_found_and_handed_back() {
    own_workload
    expect 0 review "$source" "${own[@]}" --patch "$tests/planted/lwlock-5.patch" --max-time 4 --rounds 1 \
        -o r.tpsdiff --format json
    # shellcheck disable=SC2016
    holds '$all.review.changed | any(.name == "LWLockAcquire" and .statements > 10000)' \
        '$all.review | .workloads[0] | .comparison == 0 and (.origin | startswith("src/"))' \
        '.rounds == 1 and .tps.new > 0'
    local directory
    directory=$(jq -r '.review.workloads[0].directory' out)
    expect 0 report r.tpsdiff
    says "Coverage"
    compare "$postgres" --init "$directory/init.sql" -f "$directory/query.sql" "${few[@]}"
    holds '.rounds == 2'
}

test_a_comment_changes_no_code_and_passes() {
    local file=src/backend/access/brin/brin.c
    sed '1i /* Each error below now has another line number. */' "$source/$file" |
        diff -u --label "a/$file" --label "b/$file" "$source/$file" - >comment.patch || true
    expect 0 review "$source" --patch comment.patch --fail-if-slower 1
    says "build the same code"
}

test_code_that_nothing_reaches_is_undecided() {
    own_workload
    expect 4 review "$source" "${own[@]}" --patch "$tests/planted/layout-only.patch" --max-time 1 --fail-if-slower 5
    says "no statement reached the change"
    says "never_called"
}

test_a_script_that_needs_answers_is_refused() {
    echo 'SELECT 1 AS x \gset' >asks.sql
    expect 2 review "$source" --patch "$tests/planted/lwlock-5.patch" -f asks.sql
    says "asks.sql cannot be replayed"
}

test_an_install_is_refused() {
    expect 2 review "$postgres"
    says "needs its source"
}

run_tests
