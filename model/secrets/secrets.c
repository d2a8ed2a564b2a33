#include "model/secrets/secrets.h"

#include "model/secrets/syntax.h"
#include "model/util/text.h"

#include <string.h>

#define STARS "***"
#define ELLIPSIS "..."

/* A shorter piece of a secret might as well be a piece of anything. */
#define SHORTEST_REMNANT 4

/* Enough to notice another value, and too little to confirm a guess: one in 4,096 passes. */
#define CHECK_DIGITS 3

#define FLAGS (G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL)

/* Adds each range where the value stands as a whole word, or straight after a one-letter option. */
static void add_occurrences(GArray *ranges, const char *text, const char *value)
{
    if (!value || is_ordinary_word(value, text))
        return;
    int length = (int)strlen(value);
    for (const char *at = text; (at = strstr(at, value)); at++) {
        int start = (int)(at - text);
        bool begins = start == 0 || !g_ascii_isalnum(at[-1]) || (start > 1 && at[-2] == '-');
        if (begins && !g_ascii_isalnum(at[length]))
            g_array_append_vals(ranges, &(TextRange){start, start + length}, 1);
    }
}

/* Adds what is left of the value where a long statement was cut short at either end. */
static void add_remnants(GArray *ranges, const char *text, const char *value)
{
    if (!value || is_ordinary_word(value, text))
        return;
    int length = (int)strlen(value);
    for (const char *dots = text; (dots = strstr(dots, ELLIPSIS)); dots++) {
        int before = (int)(dots - text);
        int after = before + (int)strlen(ELLIPSIS);
        for (int size = SHORTEST_REMNANT; size < length; size++) {
            if (size <= before && strncmp(dots - size, value, size) == 0)
                g_array_append_vals(ranges, &(TextRange){before - size, before}, 1);
            if (g_str_has_prefix(text + after, value + length - size))
                g_array_append_vals(ranges, &(TextRange){after, after + size}, 1);
        }
    }
}

static int by_start(const void *one, const void *other)
{
    const TextRange *a = one;
    const TextRange *b = other;
    return a->start != b->start ? a->start - b->start : b->end - a->end;
}

/* The first digits of an HMAC-SHA-256, keyed by the result's random id. */
static char *check_of(const Spec *spec, const char *value)
{
    g_autofree char *salt = g_strdup_printf("%" G_GINT64_FORMAT, spec->id);
    g_autofree char *digest =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (guchar *)salt, strlen(salt), value, -1);
    return g_strndup(digest, CHECK_DIGITS);
}

bool secret_matches(const Spec *spec, const Secret *secret, const char *value)
{
    g_autofree char *check = check_of(spec, value);
    return g_str_equal(check, secret->check);
}

char *secret_mark(guint position)
{
    return g_strdup_printf(STARS "%u" STARS, position + 1);
}

/* Returns its position. A secret that the result knows from an earlier command keeps its number. */
static guint learn(const Spec *spec, const char *value)
{
    guint position = 0;
    for (; position < spec->secrets->len; position++) {
        const Secret *earlier = spec->secrets->pdata[position];
        if (!earlier->value && secret_matches(spec, earlier, value))
            break;
    }
    if (position == spec->secrets->len)
        g_ptr_array_add(spec->secrets, arena_make(spec->arena, Secret));
    *list_at(Secret, spec->secrets, position) = (Secret){
        arena_string(spec->arena, value), arena_keep(spec->arena, check_of(spec, value), g_free)};
    return position;
}

static char *mark_for(const Spec *spec, const char *value, bool learns)
{
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        if (g_strcmp0(list_at(const Secret, spec->secrets, i)->value, value) == 0)
            return secret_mark(i);
    return learns ? secret_mark(learn(spec, value)) : g_strdup(STARS);
}

/* Puts a mark for each of the ranges, and for each occurrence of a secret that the Spec knows. */
static char *replace(const Spec *spec, const char *text, GArray *ranges, bool learns)
{
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        add_occurrences(ranges, text, list_at(const Secret, spec->secrets, i)->value);
    g_array_sort(ranges, by_start);
    GString *hidden = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; i < ranges->len; i++) {
        TextRange range = g_array_index(ranges, TextRange, i);
        if (range.end <= done)
            continue;
        int start = MAX(range.start, done);
        g_autofree char *value = g_strndup(text + start, range.end - start);
        g_autofree char *mark = mark_for(spec, value, learns);
        g_string_append(g_string_append_len(hidden, text + done, start - done), mark);
        done = range.end;
    }
    return g_string_free(g_string_append(hidden, text + done), FALSE);
}

char *secrets_hide(const Spec *spec, const char *name, const char *text)
{
    g_autoptr(GArray) ranges = marked_ranges(name, text);
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        add_remnants(ranges, text, list_at(const Secret, spec->secrets, i)->value);
    return replace(spec, text, ranges, false);
}

char *secrets_hide_numbered(const Spec *spec, const char *name, const char *text)
{
    g_autoptr(GArray) ranges = marked_ranges(name, text);
    return replace(spec, text, ranges, true);
}

char *secrets_restore(const Spec *spec, const char *text)
{
    GString *restored = g_string_new(text);
    foreach_ptr (const Secret, secret, spec->secrets) {
        const char *value = secret->value;
        g_autofree char *mark = secret_mark(foreach_index(secret));
        if (value)
            g_string_replace(restored, mark, value, 0);
    }
    return g_string_free(restored, FALSE);
}

/* In a word of its own, as NAME=VALUE or --env=NAME=VALUE, the value goes on past any space. */
static char *hide_in_word(const Spec *spec, const char *word)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "^(?:--[-\\w]+=)?(?!(?-i:(?:ssl)?password)=)([-\\w.]+)=(?!.*\\*{3})", FLAGS, 0, NULL);
    g_autoptr(GArray) ranges = marked_ranges(NULL, word);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, word, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        TextRange value = {.end = (int)strlen(word)};
        g_match_info_fetch_pos(match, 0, NULL, &value.start);
        if (names_a_secret(name))
            add_unless_hidden(ranges, word, value);
    }
    return replace(spec, word, ranges, false);
}

char *secrets_hide_in_words(const Spec *spec, const char *const *words, guint count)
{
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const char *before = i > 0 ? words[i - 1] : "";
        bool is_shell = g_regex_match_simple("^--(init-)?command$", before, FLAGS, 0);
        g_autofree char *hidden = option_takes_a_secret(before) ? g_strdup(STARS)
                                  : is_shell                    ? secrets_hide(spec, NULL, words[i])
                                                                : hide_in_word(spec, words[i]);
        g_autofree char *word = text_shell_word(hidden);
        g_string_append_printf(line, "%s%s", i > 0 ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

char *secrets_hide_inherited(const char *text)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TextRange));
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (names_a_secret(*name))
            add_occurrences(ranges, text, g_getenv(*name));
    return replace(NULL, text, ranges, false);
}

guint secrets_count(const char *text)
{
    g_autoptr(GArray) ranges = marked_ranges(NULL, text);
    return ranges->len;
}

bool secrets_suspect_setting(const char *name)
{
    return g_regex_match_simple("conninfo|_command$", name, FLAGS, 0) ||
           extension_setting_may_be_secret(name);
}
