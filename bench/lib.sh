# shellcheck shell=bash
# What the benchmarks share. Run them one at a time, on a machine that is doing nothing else.
# shellcheck disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/lib/common.sh
. scripts/lib/common.sh
# shellcheck source=scripts/lib/postgres.sh
. scripts/lib/postgres.sh

scripts/setup --checks
compile build bench/all
source=$(postgres_source 15)
results=build/bench-results
mkdir -p "$results"
usual=(-s 5 -c 2 -M prepared --set fsync=off)
# For what settling has no bearing on: these rounds begin at once.
cold=(--start cold --max-time 60)

# measure NAME OPTION...: compares, keeps the result and its page, and prints one line.
# If $experiment is set, it runs that file instead.
measure() {
    local name=$1 started=$SECONDS command=(compare "$source")
    shift
    [ -z "${experiment:-}" ] || command=(run "$experiment" --base "$source")
    "${program:-build/tpsdiff}" "${command[@]}" "$@" -o "$results/$name.tpsdiff" --html "$results/$name.html" \
        --force --format json >"$results/$name.json" 2>"$results/$name.log" ||
        die "$name failed; see $results/$name.log"
    summarize "$name" 0 "$name" " in $((SECONDS - started)) s"
}

# summarize NAME COMPARISON TITLE [TIME]
summarize() {
    local name=$1
    jq -r --argjson at "$2" --arg name "$3" --arg time "${4:-}" 'def r: if . then . * 100 | round / 100 else "?" end;
        .comparisons[$at] | [.functions[] | select(.significant)] as $found |
        "\($name): \(.verdict) \(.metric.change_pct | r)% \(.metric.ci_pct | map(r)), \(.mode), " +
        "\(.rounds) rounds\($time), unexplained \(.budget.unexplained | r), \($found | length) findings" +
        ($found[:3] | map("; \(.name) \(.delta_us | r) us") | add // "")' "$results/$name.json"
}

planted() {
    local patch=$1 name=$2
    shift 2
    measure "$name" --patch "tests/planted/$patch.patch" "${usual[@]}" "$@"
}

# bindir_with OPTION...: the bin directory of a build from source, as it lies in the cache.
bindir_with() {
    build/tpsdiff compare "$source" "$@" --layouts fixed --start cold --rounds 1 -T 0.1 \
        --command "pg_config --bindir >$results/bindir" \
        -o "$results/bindir.tpsdiff" --html "$results/bindir.html" --force >/dev/null 2>&1
    cat "$results/bindir"
}

cached_bindir() { bindir_with --set fsync=off; }
