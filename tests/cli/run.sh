#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# A source that knows two settings, in the two ways that releases list them, and is never compiled.
make_source() {
    mkdir -p source/src/backend/utils/misc
    touch source/configure
    echo '{"work_mem", PGC_USERSET' >source/src/backend/utils/misc/guc_tables.c
    echo "{ name => 'fsync', type => 'bool'" >source/src/backend/utils/misc/guc_parameters.dat
}

plan() { expect 0 run "$@" --dry-run; }

# refused YAML MESSAGE...
refused() {
    printf '%b\n' "$1" >e.yaml
    expect 2 run e.yaml --base "$postgres"
    shift
    for message in "$@"; do says "$message"; done
}

test_mistakes_are_refused_with_their_line() {
    export TPSDIFF_CACHE=$PWD/cache
    refused 'scale: 1\nclinets: 2' 'line 2: there is no key "clinets"' '"clients"'
    refused 'full:\n  roudns: 2' 'line 2' '"rounds"'
    refused 'vary:\n  fsync: [on]\n  sacle: [1, 2]' 'line 3: the factor "sacle"' '"scale"'
    refused 'set:\n  jit_expressions: on\n  wrok_mem: 1MB' 'line 3: there is no setting' '"work_mem"'
    refused 'vary:\n  clients:\n  - 1\n  - many' 'line 4' 'whole number'
    refused 'clients: [1, 2]' 'line 1' 'under "vary:"'
    refused 'scale: 1\nscript: \\set x 1 +* 2' 'line 2: script:1'
    refused 'vary: {rounds: [1, 2]}' 'cannot vary'
    refused 'vary:\n  fsync: [on, off]\n  x: {a: {}, b: {set: {FSYNC: on}}}' 'line 3' 'both decide'
    refused 'vary: {cflags: [none, -O3]}' 'line 1: cflags=-O3 needs a source'
    refused 'steps: [{name: a, sql: SELECT 1}]\nvary: {clients: [1, 8]}' 'line 2' 'no step would use'
    refused 'env: {LD_PRELOAD: /no/such.so}' 'line 1' 'could not preload'
    refused "vary: {scale: [$(seq -s , 20)], clients: [$(seq -s , 20)]}" '256 is the limit'
    expect 2 run hot-updates --base "$postgres" -c 3
    says "would have no effect"
    expect 2 run hot-update
    says '"hot-updates"'
    [ -z "$(find . "$TPSDIFF_CACHE" -name templates -o -name '*.tpsdiff')" ] || fail "something ran"
}

test_settings_are_learnt_from_a_patched_source() {
    make_source
    printf '%s\n' '--- /dev/null' '+++ b/src/backend/utils/misc/guc.c' '@@ -0,0 +1 @@' \
        '+{"new_knob", PGC_USERSET' >knob.patch
    expect 2 compare source -S --vary new_knob=1,2 --dry-run
    expect 2 compare source -S --patch knob.patch --set new_knob=1 --dry-run
    says "--new-set"
    expect 0 compare source -S --patch knob.patch --new-set new_knob=1 --vary fsync=on,off --dry-run
    says "source + knob.patch, new_knob=1, fsync=off"
    says "2 builds"
}

test_recipes_are_ordinary_files() {
    make_source
    truncate -s 0 source/src/backend/utils/misc/*
    expect 0 run --list
    says flush-after
    while read -r name _; do
        "$TPSDIFF" run "$name" --print >copy.yaml
        plan "$name" --base source --size full
        mv out wanted
        plan copy.yaml --base source --size full
        cmp wanted out || fail "the copy of $name is another experiment"
    done < <("$TPSDIFF" run --list)
}

test_sizes_and_the_command_line_override_the_file() {
    make_source
    mkdir below
    echo 'SELECT 1' >below/q.sql
    cat >below/e.yaml <<'END'
builds: {old: ../source, new: {build: ../source, compiler: cc}}
file: q.sql
connect: true
max-time: 1
vary:
  memory: {little: {}, much: {set: {work_mem: 1GB}}}
full: {builtin: select-only, connect: false, rounds: 7, vary: {clients: [1, 2, 3]}}
END
    plan below/e.yaml
    says "4 cells"
    says "source, with make CC=cc: to be compiled"
    says "q.sql, simple, 1 client, reconnecting"
    plan below/e.yaml --size full --base "$postgres" --vary memory=much -M prepared
    says "3 cells"
    says "in 7 rounds"
    grep -q "memory=much, clients=3 *select-only, prepared, 3 clients, scale 1$" out || fail "a cell differs"
}

test_unlike_cells_share_rounds_and_outlive_a_failure() {
    cat >e.yaml <<'END'
script: SELECT pg_sleep(:ms / 1000.0)
set: {fsync: off}
start: cold
vary:
  ms: [2, 20]
  load:
    one: {}
    two: {clients: 2}
    broken: {set: {jit: banana}}
rounds: 1
round-time: 0.1
mode: sliced
END
    expect 0 run e.yaml --base "$postgres"
    says "going on without"
    expect 0 resume e.tpsdiff --rounds 2 --yes --format json
    holds '.rounds == 2 and .new_cell == {ms: "20"} and .tps.new < 0.5 * .tps.base'
    holds '$all.comparisons[] | select(.new_cell == {load: "two"} and .cell.ms == "20") |
        .tps.new > 1.3 * .tps.base'
}

test_compare_varies_a_piped_script() {
    compare "$postgres" -f - --new-env TZ=UTC --vary work_mem=1MB,2MB "${few[@]}" --rounds 1 <<<'SELECT 1'
    holds '[$all.comparisons[].cell.work_mem] == ["1MB", "2MB"]' '.tps.new > 0'
}

test_a_broken_build_is_tried_once_and_leaves_no_answer() {
    make_source
    expect 1 compare source source source -S --vary fsync=on,off
    says "6 of 6 cells failed"
    [ "$(grep -c '^Building' err)" = 1 ] || fail "it was not built just once"
}

test_losing_the_new_build_is_a_failure() {
    make_source
    echo 'SELECT 1' >q.sql
    expect 1 compare "$postgres" source -f q.sql --vary work_mem=1MB,2MB "${few[@]}" --rounds 1
    says "leaves only one build"
}

run_tests
