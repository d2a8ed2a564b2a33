#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_added_cost_is_there_and_is_named() {
    expect 0 calibrate "$postgres" --trials 4 --max-time 2 -T 0.15 -o r.tpsdiff --format json
    holds '$all.calibration.coverage.trials == 4' '$all.calibration.trials[3].true_pct < 0' \
        '$all.comparisons[3].callers[] | select(.name == "tpsdiff_known_cost") |
            .base_us == 0 and .new_us > 0.3 and .new_us < 3'
    expect 0 report r.tpsdiff
    says "The 95% interval held the true change in"
    says "the truth in the interval"
}

run_tests
