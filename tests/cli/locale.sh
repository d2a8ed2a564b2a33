#!/usr/bin/env bash
# The locale of the databases, on a machine with en_US.UTF-8 and on one without.
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

is_root || skip "it takes root to mount over the machine's locales"
[ "${#releases[@]}" -gt 2 ] || skip "it takes releases with and without ICU's collations"
oldest=${releases[1]}
newest=${releases[-1]}

# has_locales BASE NEW ARGUMENT...: the machine has only the locales in ./locales.
has_locales() {
    mkdir -p locales
    unshare --mount sh -c 'mount --bind locales /usr/lib/locale && exec "$@"' sh \
        "$TPSDIFF" compare "${@:3}" -f "$scratch/one.sql" "${cold[@]}" --rounds 1 -t 1 \
        --format json >out 2>err || fail "compare ${*:3} failed"
    holds "[.setup[] | select(.name == \"locale\") | .base, .new] == [\"$1\", \"$2\"]"
}
echo 'SELECT 1' >"$scratch/one.sql"

test_english_is_the_default() {
    mkdir locales
    localedef -i en_US -f UTF-8 locales/en_US.utf8
    has_locales en_US.UTF-8 en_US.UTF-8 "$oldest" "$newest"
    has_locales en_US.UTF-8 C "$newest" --new-initdb --no-locale
    has_locales en_US.UTF-8 en_US.UTF-8 "$newest" --new-initdb --lc-ctype=C
    has_locales C C "$newest" --new-initdb '-E LATIN1'
}

test_icu_stands_in_if_every_side_has_it() {
    has_locales 'en-US (ICU)' 'en-US (ICU)' "$newest"
    has_locales C C "$oldest" "$newest"
}

run_tests
