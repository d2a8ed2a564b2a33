#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_help_has_examples() {
    local commands command
    expect 0 --help
    commands=$(sed -n 's/^  \([a-z][a-z]*\)  *[A-Z].*/\1/p' out)
    [ "$(wc -w <<<"$commands")" -ge 11 ] || fail "it lists too few commands"
    for command in $commands; do
        expect 0 "$command" --help
        grep -qE "^  tpsdiff $command( |$)" out || fail "$command has no example"
        "$TPSDIFF" "$command" -h | cmp -s - out || fail "$command -h is not its help"
    done
    expect 0 --version
    expect 2
    expect 2 comprae
}

refused() {
    local message=$1
    shift
    expect 2 compare "$postgres" "$@"
    says "$message"
    [ "$(ls -- *.tpsdiff *.html 2>/dev/null)" = "" ] || fail "a refused run left files"
}

test_nonsense_is_refused_before_anything_runs() {
    printf 'SELECT 1;\n\\set x 1 +* 2\n' >bad.sql
    refused "bad.sql:2:11" -f bad.sql
    refused "could not read missing.sql" -f missing.sql
    refused "whole number from 1" -c 0
    refused "whole number" -c 1.5
    refused "takes a number" --max-time nan
    refused "simple, extended, prepared" -M quick
    refused "NAME=VALUE" --set fsync
    refused "cannot be used together" --command true -c 2
    refused "cannot be used together" -t 5 -T 1
    refused "cannot pause" -R 10 --mode sliced
    refused "unclosed quote" --initdb "'x"
    refused "listen_addresses" --set listen_addresses=x
    refused "could not write" -o nowhere/r.tpsdiff
    refused "different names" -o r.tpsdiff --html ./r.tpsdiff --force
    mkfifo pipe
    refused "not a regular file" -o pipe --force
    refused "is empty" --command " "
    printf 'PGDMP\1' >custom.dump
    refused "takes plain SQL" --init custom.dump
    gzip <bad.sql >dump.gz
    refused "takes plain SQL" --init dump.gz
    refused "there is no option" --no-such-option
    refused "no-such-build" no-such-build
    [ -z "$(find "$TPSDIFF_CACHE" -name templates)" ] || fail "a database was loaded"
}

# repeated COUNT TEXT: prints it so many times, a line each.
repeated() { TEXT=$2 awk -v count="$1" 'BEGIN { while (count-- > 0) print ENVIRON["TEXT"] }'; }

# The figures are those of docs/limits.md.
test_going_beyond_a_limit_is_refused_before_anything_runs() {
    refused "from 1 to 20000" -c 20001
    refused "from 0 to 20000" --idle 20001
    refused "from 1 to 20000" -b select-only --vary clients=1,20001

    local builds factors
    mapfile -t builds < <(repeated 32 "$postgres")
    refused "at most 32 builds" "${builds[@]}"
    mapfile -t factors < <(seq -f '--vary=my.setting%g=1,2' 8)
    refused "9 factors, and 8 is the limit" -b select-only "${factors[@]}"
    refused "258 cells, and 256 is the limit" -b select-only --vary "clients=$(seq -s, 129)"

    head -c $(((16 << 20) + 1)) /dev/zero | tr '\0' ' ' >large.sql
    refused "larger than 16 MB" -f large.sql
    repeated 100001 'SELECT 1;' >long.sql
    refused "more than 100000 commands" -f long.sql
    repeated 100001 '\if true' >ifs.sql
    refused "more than 100000 commands" -f ifs.sql
    printf '\\set x %s\n' "$(repeated 100000 '(' | tr -d '\n')" >deep.sql
    refused "more than 1000 levels deep" -f deep.sql

    { echo steps: && repeated 201 '- checkpoint'; } >steps.yaml
    expect 2 run steps.yaml --base "$postgres"
    says "from 1 to 200 steps"
    repeated 17 '[' >deep.yaml
    expect 2 run deep.yaml --base "$postgres"
    says "nested more than 16 deep"
    expect 2 run ./large.sql --base "$postgres"
    says "larger than 4 MB"

    [ -z "$(find "$TPSDIFF_CACHE" -name builds -o -name templates)" ] ||
        fail "something was built or loaded"
}

test_a_history_and_its_page_need_different_names() {
    expect 2 track HEAD --html ./history.tpsdiff
    says "different names"
}

test_a_recipe_that_cannot_be_printed_is_a_failure() {
    ! "$TPSDIFF" run cflags --print >/dev/full 2>err || fail "a full disk went unnoticed"
    grep -qF "could not print" err || fail "it did not say why"
}

test_messages_cannot_drive_the_terminal() {
    expect 2 compare "$postgres" -f $'\e[2Jx.sql'
    ! grep -q $'\e' err || fail "an escape got through"
}

test_what_is_no_result_is_refused() {
    echo text >note
    expect 1 report note
    expect 1 resume note --yes
    [ "$(cat note)" = text ] || fail "it was changed"
}

test_the_words_of_a_shells_pattern_are_all_patches() {
    echo 'a letter' >v2-0001.patch
    expect 2 compare "$postgres" --patch v2-0001.patch v2-0002.patch
    says 'could not read v2-0002.patch'
}

run_tests
