#!/usr/bin/env bash
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

signals=(INT TERM HUP KILL)

# Each phase runs `./pass NAME`, which waits for as long as the file stall-NAME exists.
prepare_phases() {
    mkdir -m 777 marks
    # shellcheck disable=SC2016
    printf '#!/bin/sh\ncd %s\nwhile [ -e "stall-$1" ]; do touch "marks/$1"; sleep 0.05; done\n' "$PWD" >pass
    chmod +x pass
    begin_branch
    sed -i "s|^install: .*|& \&\& $PWD/pass building \&\& touch \$(top)/bin/whole|" repo/Makefile
    sed -i "2i case \"\$*\" in *measured*) $PWD/pass starting ;; esac" repo/src/backend/postgres
    commit stalling
    echo 'TABLE whole' >query.sql
    run=(compare stalling --repo repo -f query.sql --set cluster_name=measured "${few[@]}"
        --init-command "./pass loading && psql -c 'CREATE TABLE whole ()'" -o r.tpsdiff)
}

test_each_signal_before_the_measuring() {
    prepare_phases
    touch stall-{building,loading,starting}
    for phase in building loading starting; do
        for signal in "${signals[@]}"; do
            rm -f "marks/$phase" r.tpsdiff
            launch "${run[@]}"
            await test -e "marks/$phase"
            kill "-$signal" "$running"
            ends_with $((128 + $(kill -l "$signal")))
            [ "$signal" = KILL ] || says "tpsdiff: interrupted"
        done
        rm "stall-$phase"
    done
    expect 0 resume r.tpsdiff --yes --format json
    holds '.rounds == 2'
    [ "$(find "$TPSDIFF_CACHE" -path '*/builds/*/bin/whole' | wc -l)" = 1 ] || fail "half a build was used"
}

is_bootstrapping() { find "$TPSDIFF_CACHE" -name pg_control | grep -q .; }

test_each_signal_while_initdb_has_shared_memory() {
    for signal in "${signals[@]}"; do
        export TPSDIFF_CACHE=$PWD/cache-$signal
        launch compare "$postgres" -S "${few[@]}" -o "$signal.tpsdiff"
        await is_bootstrapping
        kill "-$signal" "$running"
        ends_with $((128 + $(kill -l "$signal")))
    done
}

test_each_signal_while_measuring() {
    for signal in "${signals[@]}"; do
        launch compare "$postgres" -S "${cold[@]}" --rounds 3 -T 0.2 -o "$signal.tpsdiff"
        await grep -q "round 2" err
        sleep 0.3
        kill "-$signal" "$running"
        ends_with $((128 + $(kill -l "$signal")))
        [ "$signal" = KILL ] || says "tpsdiff resume $signal.tpsdiff"
        expect 0 report "$signal.tpsdiff" --format json
        holds '.rounds >= 1'
        expect 0 resume "$signal.tpsdiff" --yes --format json
        holds '.rounds == 3'
    done
}

test_closed_outputs_lose_no_round() {
    "$TPSDIFF" compare "$postgres" -S "${few[@]}" -o piped.tpsdiff 2>&1 | true
    "$TPSDIFF" compare "$postgres" -S "${few[@]}" -o closed.tpsdiff <&- >&- 2>&-
    nothing_is_left
    for name in piped closed; do
        [ -s "$name.html" ] || fail "there is no page"
        expect 0 report "$name.tpsdiff" --format json
        holds '.rounds == 2'
    done
}

test_a_round_with_a_suspend_is_measured_again() {
    launch compare "$postgres" -S "${cold[@]}" --rounds 2 -T 0.5 --format json
    await grep -q "round 2" err
    sleep 0.5
    kill -STOP "$running"
    sleep 0.5
    kill -CONT "$running"
    ends_with 0
    # shellcheck disable=SC2016
    holds '.rounds == 2' '.quality.discarded_rounds >= 1' '$all.warnings | any(contains("suspended"))'
}

run_tests
