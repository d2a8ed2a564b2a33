#!/usr/bin/env bash
# Which build system and options the sides get. Nothing is compiled.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Commits "old", which has only makefiles, and "new", which has meson too.
make_repository() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=A GIT_COMMITTER_NAME=A EMAIL=a@example.invalid
    cp -R "$tests/build/fake" pg
    cd pg
    git init -q
    commit old
    cp -R "$tests/build/fake_meson/." .
    commit new
    echo '/* A change. */' >>src/backend/main.c
    commit newer
}

commit() { git add -A && git commit -qm "$1" && git tag "$1"; }

# builds 'SYSTEM [OPTION...]' 'SYSTEM [OPTION...]' ARGUMENT...
builds() {
    expect 0 compare "${@:3}" -S --dry-run
    local found
    found=$(sed -nE 's/.*, with (.*): to be compiled/\1/p' out | paste -sd '|')
    [ "$found" = "$1|$2" ] || fail "compare ${*:3} would build with $found"
}

test_meson_is_used_where_it_suits_every_side() {
    make_repository
    builds meson meson new newer
    builds make make old newer
    builds meson make newer --new-build-system make
    builds 'make' 'make --enable-cassert' newer --new-configure --enable-cassert
    builds 'meson' 'meson -Dcassert=true' newer --new-configure -Dcassert=true
    builds make 'make LIBS=-lm' newer --new-configure LIBS=-lm
    builds meson 'meson LDFLAGS=-lm' newer --new-configure LDFLAGS=-lm
    expect 2 compare newer --build-system meson --configure LIBS=-lm
    expect 2 compare old newer --build-system meson
    says "old is too old to be built with meson"
    expect 2 compare newer --build-system ninja
    says 'there is no build system "ninja"'
}

test_a_change_to_the_makefiles_alone_is_built_with_make() {
    make_repository
    echo 'CFLAGS += -O3' >>Makefile
    git diff >../flags.patch
    builds make make newer --patch ../flags.patch
    builds make make new newer --common-patch ../flags.patch
    builds make make
    echo "add_project_arguments('-O3', language: 'c')" >>src/backend/meson.build
    builds meson meson
}

test_a_build_directory_lends_its_options_to_the_other_side() {
    make_repository
    meson setup ../checked -Dcassert=true >out
    meson setup ../plain >out
    cp -R ../plain ../twin
    local checked='meson CC=cc -Dcassert=true -Dlz4=enabled' plain='meson CC=cc -Dlz4=enabled'
    builds "$checked" "$checked" new ../checked
    builds "$plain" "$checked" ../plain ../checked
    builds "$plain -Dlz4=disabled" "$plain -Dlz4=disabled" new newer --options-from ../plain \
        --configure -Dlz4=disabled
    mkdir -p ../vpath/src
    echo 'CC = cc' >../vpath/src/Makefile.global
    builds make 'make CC=cc' newer --new-options-from ../vpath
    sed -i /lz4/d meson_options.txt
    builds 'meson CC=cc -Dcassert=true' 'meson CC=cc -Dcassert=true' new ../checked
    expect 2 compare ../plain ../twin
    says "have the same source and options"
    expect 2 compare new --options-from src
    says "not a build directory"
}

run_tests
