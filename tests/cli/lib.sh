# shellcheck shell=bash
# Each script defines functions named test_*, and run_tests runs each in an empty directory.
# ONLY=name runs just those that begin with test_name.
# shellcheck disable=SC2034
set -euo pipefail
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
IFS=: read -ra releases <<<"${TPSDIFF_TEST_POSTGRES:-system}"
postgres=${releases[0]}
# Nearly every case runs on that one, so a case that goes through the releases takes the others.
other_releases=("${releases[@]:1}")
[ "${#releases[@]}" -gt 1 ] || other_releases=("$postgres")
# Settling takes seconds, so tests that are not about it start cold.
cold=(--set fsync=off --start cold)
brief=("${cold[@]}" --rounds 2 -T 0.1)
few=("${cold[@]}" --rounds 2 -t 3) # a third of the cost, since it needs no warm-up
# The planted patch lwlock-5 slows these index lookups by well over 10%.
lookups='SELECT sum((SELECT abalance FROM pgbench_accounts WHERE aid = n)) FROM generate_series(1, 100) n'
patience=300 # seconds for one command

scratch=$(mktemp -d)
chmod 755 "$scratch"
trap 'rm -rf "$scratch"' EXIT
export TPSDIFF_CACHE=$scratch/cache

fail() {
    echo "FAILED: $*"
    tail -n 30 out err 2>/dev/null
    exit 1
}

# skip REASON: ends a test that this machine cannot run. scripts/test lists each reason at its end.
skip() {
    echo "SKIPPED ${current_test:-${0##*/}}: $*"
    exit 0
}

is_root() { [ "$(id -u)" = 0 ]; }

# expect STATUS ARGUMENT...: runs tpsdiff, and leaves what it printed in out and err.
expect() {
    local wanted=$1 status=0
    shift
    timeout "$patience" "$TPSDIFF" "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "tpsdiff $* exited with status $status, not $wanted"
}

says() { grep -qF -- "$1" out err || fail "it did not say: $1"; }

compare() { expect 0 compare "$@" --format json; }

# holds CONDITION...: each is a jq expression on the first comparison in out. $all is the whole.
holds() {
    local condition
    for condition in "$@"; do
        jq -e ". as \$all | .comparisons[0] | $condition" out >/dev/null || {
            jq -c '.warnings, (.comparisons[0] | .summary, .metric, .budget, .quality)' out
            rm out
            fail "this does not hold: $condition"
        }
    done
}

run_tests() {
    local current_test
    compgen -A function "test_${ONLY:-}" >/dev/null || fail "there is no such test"
    for current_test in $(compgen -A function "test_${ONLY:-}"); do
        echo "$current_test, after $SECONDS s"
        mkdir "$scratch/$current_test"
        (
            cd "$scratch/$current_test"
            "$current_test"
        )
    done
}
