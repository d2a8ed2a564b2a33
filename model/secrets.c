#include "model/secrets.h"

#include "model/text.h"

#include <string.h>

#define STARS "***"
#define ELLIPSIS "..."

/* Shorter ones are hidden only where the text marks them, or every figure might be one. */
#define SHORTEST_UNMARKED 4

/* Enough to notice another value, and too little to confirm a guess: one in 4,096 passes. */
#define CHECK_DIGITS 3

/* How the name of a secret ends. */
#define PASSWORD "pass(?:word|wd|phrase)"
#define NAME                                                                                       \
    "(?:" PASSWORD "|(?<![a-z])(?:pass|pgpass|pwd|pw)|secret|token|credentials?|"                  \
    "(?:api|access|secret|private|encryption|license|auth|master|signing)[-_]?key|"                \
    "(?-i:_KEY|(?:PASSWORD|SECRET|TOKEN)_(?!FILE|PATH|DIR|ENCRYPTION)[A-Z0-9_]+))"
#define OPTION "(?:-(?!-no-)[-\\w]*" NAME "|(?-i:-W))"

/* Of the shell. One in lower case might as well be a password. */
#define VARIABLE "\\$(?:[{(]|(?-i:[A-Z_0-9]+)\\b)"
#define NO_CALL "(?!\\w+\\()"

/* Each alternative of a value captures it as group 1. Quotes may themselves be quoted. */
#define QUOTED                                                                                     \
    "'\\\\''(.*?)'\\\\'|''([\\w*].*?)''|\\\\\"(.*?)\\\\\"|\\\\'(.*?)\\\\'|\\$\\$(.*?)\\$\\$|"      \
    "E?'(?!\\s*\\|\\|)((?:\\\\.|'\\\\''|''|[^'\\\\])*+)|"                                          \
    "\"(?!" VARIABLE ")((?:\\\\.|[^\"\\\\])*+)"
/* Not a variable of psql or of the shell. Punctuation ends it only where a word could not go on. */
#define BARE                                                                                       \
    "(?!:[\\w'\"]|" VARIABLE "|[`'\"])"                                                            \
    "((?:\\\\.|[^\\s'\";&|),]|[;|),]++(?![\\s'\"]|$)|&(?![&\\s]|\\w+=|$)|['\"](?=\\w))++)"
#define VALUE "(?|" QUOTED "|" BARE ")"

static const char marked_pattern[] =
    "(?|" NAME "=" VALUE                                       /* a variable, option or keyword */
    "|" NAME "(?:\\s*=|\"?:|\"\\s+:)\\s*(?|" QUOTED ")"        /* SQL or JSON */
    "|(?<![.\\w])(?:ssl)?" PASSWORD "\\s*=\\s*+" NO_CALL VALUE /* libpq allows spaces */
    "|(?<!\\S)" OPTION "[ \\t]+(?!-)" VALUE                    /* within a shell's command */
    "|(?<![\\w'])" PASSWORD "(?:\\s+|(?='[\\w*]))(?=E?'|\\\\'|\\$\\$)(?|" QUOTED
    ")"                                                          /* SQL's PASSWORD '...' */
    "|\\\\set\\s+\\w*" NAME "[ \\t]++" NO_CALL VALUE             /* psql's variable */
    "|://[^:/@\\s]*:(?!" VARIABLE ")([^\\s'\"]+)@"               /* a URI */
    "|(?<!\\S)(?-i:-u|--user)[ =]['\"]?[\\w.@-]+:" BARE          /* curl's login */
    "|\\bAuthorization:\\s*(?:Bearer|Basic|token)\\s+" BARE ")"; /* an HTTP header */

typedef struct {
    GRegex *marked;
    GRegex *name;
    GRegex *hidden;
} Patterns;

#define FLAGS (G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL)

static const Patterns *patterns(void)
{
    static Patterns compiled;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        compiled = (Patterns){g_regex_new(marked_pattern, FLAGS, 0, NULL),
                              g_regex_new(NAME "$|\\.\\w*key$|^(?-i:KEY)$", FLAGS, 0, NULL),
                              g_regex_new("^\\*{3}$|\\*{3}\\d+\\*{3}", FLAGS, 0, NULL)};
        g_once_init_leave(&is_ready, 1);
    }
    return &compiled;
}

static bool names_a_secret(const char *name)
{
    return name && !g_str_equal(name, "PWD") && g_regex_match(patterns()->name, name, 0, NULL);
}

typedef struct {
    int start, end;
} Place;

static void add_unless_hidden(GArray *places, const char *text, Place place)
{
    g_autofree char *value = g_strndup(text + place.start, place.end - place.start);
    if (*value && !g_regex_match(patterns()->hidden, value, 0, NULL))
        g_array_append_val(places, place);
}

static GArray *marked_places(const char *name, const char *text)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
    Place place = {0, (int)strlen(text)};
    if (names_a_secret(name))
        add_unless_hidden(places, text, place);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(patterns()->marked, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        if (g_match_info_fetch_pos(match, 1, &place.start, &place.end) && place.start >= 0)
            add_unless_hidden(places, text, place);
    return places;
}

/* Where the value stands as a whole word, or straight after a one-letter option. */
static void add_occurrences(GArray *places, const char *text, const char *value)
{
    int length = value ? (int)strlen(value) : 0;
    for (const char *at = text; length >= SHORTEST_UNMARKED && (at = strstr(at, value)); at++) {
        int start = (int)(at - text);
        bool begins = start == 0 || !g_ascii_isalnum(at[-1]) || (start > 1 && at[-2] == '-');
        if (begins && !g_ascii_isalnum(at[length]))
            g_array_append_vals(places, &(Place){start, start + length}, 1);
    }
}

/* The same for what is left of it where a long statement was cut short at either end. */
static void add_remnants(GArray *places, const char *text, const char *value)
{
    int length = value ? (int)strlen(value) : 0;
    for (const char *dots = text; length > 0 && (dots = strstr(dots, ELLIPSIS)); dots++) {
        int before = (int)(dots - text);
        int after = before + (int)strlen(ELLIPSIS);
        for (int size = SHORTEST_UNMARKED; size < length; size++) {
            if (size <= before && strncmp(dots - size, value, size) == 0)
                g_array_append_vals(places, &(Place){before - size, before}, 1);
            if (g_str_has_prefix(text + after, value + length - size))
                g_array_append_vals(places, &(Place){after, after + size}, 1);
        }
    }
}

static int by_start(const void *one, const void *other)
{
    const Place *a = one;
    const Place *b = other;
    return a->start != b->start ? a->start - b->start : b->end - a->end;
}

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

/* One that an earlier run had, as a history's did, gets its number again. */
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
    *(Secret *)spec->secrets->pdata[position] = (Secret){
        arena_string(spec->arena, value), arena_keep(spec->arena, check_of(spec, value), g_free)};
    return position;
}

static char *mark_for(const Spec *spec, const char *value, bool learns)
{
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        if (g_strcmp0(((const Secret *)spec->secrets->pdata[i])->value, value) == 0)
            return secret_mark(i);
    return learns ? secret_mark(learn(spec, value)) : g_strdup(STARS);
}

static char *replace(const Spec *spec, const char *text, GArray *places, bool learns)
{
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        add_occurrences(places, text, ((const Secret *)spec->secrets->pdata[i])->value);
    g_array_sort(places, by_start);
    GString *hidden = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        if (place.end <= done)
            continue;
        int start = MAX(place.start, done);
        g_autofree char *value = g_strndup(text + start, place.end - start);
        g_autofree char *mark = mark_for(spec, value, learns);
        g_string_append(g_string_append_len(hidden, text + done, start - done), mark);
        done = place.end;
    }
    return g_string_free(g_string_append(hidden, text + done), FALSE);
}

char *secrets_hide(const Spec *spec, const char *name, const char *text)
{
    g_autoptr(GArray) places = marked_places(name, text);
    for (guint i = 0; spec && i < spec->secrets->len; i++)
        add_remnants(places, text, ((const Secret *)spec->secrets->pdata[i])->value);
    return replace(spec, text, places, false);
}

char *secrets_number(const Spec *spec, const char *name, const char *text)
{
    g_autoptr(GArray) places = marked_places(name, text);
    return replace(spec, text, places, true);
}

char *secrets_restore(const Spec *spec, const char *text)
{
    GString *restored = g_string_new(text);
    for (guint i = 0; i < spec->secrets->len; i++) {
        const char *value = ((const Secret *)spec->secrets->pdata[i])->value;
        g_autofree char *mark = secret_mark(i);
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
    g_autoptr(GArray) places = marked_places(NULL, word);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, word, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        Place value = {.end = (int)strlen(word)};
        g_match_info_fetch_pos(match, 0, NULL, &value.start);
        if (names_a_secret(name))
            add_unless_hidden(places, word, value);
    }
    return replace(spec, word, places, false);
}

char *secrets_hide_in_words(const Spec *spec, const char *const *words, guint count)
{
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const char *before = i > 0 ? words[i - 1] : "";
        bool is_shell = g_regex_match_simple("^--(init-)?command$", before, FLAGS, 0);
        g_autofree char *hidden = g_regex_match_simple("^" OPTION "$", before, FLAGS, 0)
                                      ? g_strdup(STARS)
                                  : is_shell ? secrets_hide(spec, NULL, words[i])
                                             : hide_in_word(spec, words[i]);
        g_autofree char *word = text_shell_word(hidden);
        g_string_append_printf(line, "%s%s", i > 0 ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

char *secrets_hide_inherited(const char *text)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (names_a_secret(*name))
            add_occurrences(places, text, g_getenv(*name));
    return replace(NULL, text, places, false);
}

guint secrets_count(const char *text)
{
    g_autoptr(GArray) places = marked_places(NULL, text);
    return places->len;
}

bool secrets_suspect_setting(const char *name)
{
    return g_regex_match_simple("conninfo|_command$|\\..*(?:key|" NAME ")", name, FLAGS, 0);
}
