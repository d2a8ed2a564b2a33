#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_changed_plan_comes_first_in_each_release() {
    for release in "${other_releases[@]}"; do
        compare "$release" -S -M prepared "${cold[@]}" --rounds 4 -T 0.1 \
            --new-set enable_indexscan=off --new-set enable_bitmapscan=off
        holds '.verdict == "slower"' '.tps.change_pct < -90' '.plans[0].changed' \
            '.summary | tostring | test("^.?.?The plan changed")' '.counters.buffer_hits.new > 10'
    done
}

test_a_wait_is_named_in_each_release() {
    cat >nap.sql <<<"SELECT pg_sleep(current_setting('my.nap')::float8)"
    for release in "${other_releases[@]}"; do
        compare "$release" -f nap.sql -c 2 --base-set my.nap=0.001 --new-set my.nap=0.01 \
            "${cold[@]}" --rounds 4 -T 0.2
        holds '.verdict == "slower"' '.waits[0].name == "Timeout:PgSleep"' \
            '.blocked[0].name == "pg_sleep"' '.budget.waits < 0.7 * .tps.change_pct'
    done
}

test_a_fixed_rate_is_serial_and_judged_by_latency() {
    compare "$postgres" -S -R 300 -c 2 "${cold[@]}" --rounds 2 -T 0.5
    holds '.mode == "serial"' '.metric.name == "latency"' '.tps.base < 450'
}

test_slices_that_would_mislead_give_way_to_serial() {
    printf '\\set ms random(1, 200)\n\\sleep :ms ms\nSELECT 1;' >tail.sql
    compare "$postgres" -f tail.sql -c 20 "${cold[@]}" --rounds 2 -T 0.5
    holds '.mode == "serial"' '.mode_reason | contains("idle")'
}

run_tests
