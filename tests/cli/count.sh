#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

source=${TPSDIFF_TEST_SOURCE:?run this through scripts/test}

test_twenty_instructions_are_the_only_finding_in_every_format_without_perf_events() {
    export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?}
    "${WITHOUT_PERF:?}" "$TPSDIFF" compare "$source" --patch "$tests/planted/count-20.patch" -S -M prepared \
        "${cold[@]}" --rounds 2 --layouts fixed --count -t 200 -o r.tpsdiff --html page.html --format json >out 2>err ||
        fail "it did not run"
    holds '.metric.name == "tps" and .rounds == 2' '.counts.instructions.ci_pct[0] > 0' \
        '.counts.functions | map(select(.significant)) | length == 1' \
        '.counts.functions[0] | .name == "standard_ExecutorEnd" and .delta == 20 and .new_calls == 1' \
        '.counts.functions[0] | .called_from[0].name == "ExecutorEnd" and any(.new_lines[]; .instructions == 20)'
    for format in text markdown; do
        expect 0 report r.tpsdiff --format "$format"
        says "1 call of"
        says "rept 20"
    done
    expect 0 report r.tpsdiff --format csv
    grep -q ',instructions,standard_ExecutorEnd,.*,20,.*significant' out || fail "the CSV lacks it"
    expect 0 report r.tpsdiff --format folded
    [ "$(awk '/;standard_ExecutorEnd [0-9]/ { print $3 - $2 }' out)" = 20000000 ] || fail "the stacks lack it"
    grep -q 'instructions per transaction' page.html || fail "the page has no flame graph of them"
}

# Each connection is a process that is forked and ends within the count.
test_a_command_is_counted_with_its_backends() {
    compare "${releases[-1]}" --set fsync=off --start cold --metric instructions --rounds 1 \
        --command "psql -c 'SELECT 1' -c 'SELECT sum(n) FROM generate_series(1, 10000) n'"
    holds '.mode == "counted" and .tps.base == null and .cost_unit == "instructions"' \
        '.counts.instructions.change_pct | fabs < 2' \
        '.counts.functions | any(.name == "generate_series_step_int4" and .base_calls == 10001)'
}

test_what_cannot_be_counted_is_refused_at_once() {
    mkdir bin
    ln -s "$(type -P git)" "$(type -P test)" "$(type -P sh)" bin
    PATH=$PWD/bin "$TPSDIFF" compare "$postgres" -S --count >out 2>err && fail "it ran without valgrind"
    says "needs valgrind"
}

run_tests
