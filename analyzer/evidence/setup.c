#include "analyzer/evidence/evidence.h"

#include "model/observed/names.h"
#include "model/observed/recorded.h"

#define MOST_VALUES_LENGTH 200

static char *joined(const GPtrArray *words)
{
    GString *text = g_string_new(NULL);
    foreach_ptr (const char, word, words)
        g_string_append_printf(text, "%s%s", foreach_index(word) > 0 ? " " : "", word);
    return g_string_free(text, FALSE);
}

static bool words_differ(const GPtrArray *base, const GPtrArray *new)
{
    g_autofree char *base_text = joined(base);
    g_autofree char *new_text = joined(new);
    return !g_str_equal(base_text, new_text);
}

static const char *setting_of(const Cell *cell, const char *name)
{
    for (guint i = 0; i < cell->settings->count; i++)
        if (g_ascii_strcasecmp(cell->settings->items[i].name, name) == 0)
            return cell->settings->items[i].value;
    return NULL;
}

static bool setting_was_asked(const Cell *base, const Cell *new, const char *name)
{
    /* PostgreSQL derives some settings from shared_buffers. */
    bool derived =
        g_str_has_suffix(name, "_buffers") || g_str_has_prefix(name, "shared_memory_size");
    return g_strcmp0(setting_of(base, name), setting_of(new, name)) != 0 ||
           (derived &&
            g_strcmp0(setting_of(base, "shared_buffers"), setting_of(new, "shared_buffers")) != 0);
}

/* Whether the user's own choices explain that the sides differ in this row. */
static bool was_asked(const Pairing *pairing, const char *name)
{
    const Cell *base = pairing->cells[BASE];
    const Cell *new = pairing->cells[NEW];
    bool initdb = words_differ(base->initdb, new->initdb);
    if (g_strv_contains((const char *const[]){"commit", "patches", "source", "version",
                                              FACT_CLIENT_LIBRARY, FACT_CONNECTION, FACT_REPLICA,
                                              FACT_REPLICA_BUILD, NULL},
                        name) ||
        g_str_has_prefix(name, PREFIX_REPLICA_SETTING))
        return true;
    if (g_str_has_prefix(name, PREFIX_SETTING "ssl") && base->transport != new->transport)
        return true;
    if (g_str_has_prefix(name, PREFIX_SETTING "wal_") && base->replica.kind != new->replica.kind)
        return true;
    if (g_strv_contains((const char *const[]){"compiler", "cflags", "configure", FACT_ASSERTIONS,
                                              FACT_OPTIMIZATION, FACT_BUILD_SYSTEM, NULL},
                        name))
        return (base->build.system && new->build.system &&
                !g_str_equal(base->build.system, new->build.system)) ||
               words_differ(base->build.cflags, new->build.cflags) ||
               words_differ(base->build.configure, new->build.configure);
    if (g_str_has_prefix(name, PREFIX_SETTING))
        return initdb || setting_was_asked(base, new, name + strlen(PREFIX_SETTING));
    if (g_str_has_suffix(name, "filesystem"))
        return g_strcmp0(base->data_dir, new->data_dir) || g_strcmp0(base->wal_dir, new->wal_dir);
    if (g_str_equal(name, "huge pages"))
        return setting_was_asked(base, new, "huge_pages");
    return initdb && !g_str_equal(name, "NUMA node");
}

/* Leaves out a run's outcomes, and what strategies and executors note for themselves. */
static Dict *add_setup_facts(Dict *setup, const Dict *facts)
{
    static const char *const others[] = {
        FACT_WRITES,        FACT_ROWS_DIGEST,     FACT_FIRST_WARNING,
        FACT_PURPOSE,       FACT_JOBS_CUT_SHORT,  FACT_CLOCK_SECONDS,
        FACT_ROUND_SECONDS, FACT_OLD_AGE_SECONDS, NULL};
    for (guint i = 0; i < facts->count; i++) {
        DictEntry fact = facts->items[i];
        if (!g_strv_contains(others, fact.name) && !g_str_has_prefix(fact.name, PREFIX_INSTALL))
            dict_set(setup, fact.name, fact.value);
    }
    return setup;
}

static Dict *describe_side(Arena *arena, const Cell *cell, const CellRun *run)
{
    Dict *facts = dict_new(arena);
    const Commit *commit = run->build->commit;
    if (commit)
        dict_printf(facts, "commit", "%.12s %s", commit->hash, commit->subject);
    g_autoptr(GPtrArray) patches = g_ptr_array_new();
    foreach_ptr (const Blob, patch, cell->build.patches)
        g_ptr_array_add(patches, (void *)patch->name);
    if (patches->len > 0)
        dict_set(facts, "patches", arena_keep(arena, joined(patches), g_free));
    dict_set_all(facts, run->build->facts);
    return add_setup_facts(facts, run->facts);
}

/* Huge pages or a NUMA node may differ in some rounds only, and one is enough to show it. */
static void add_row(Arena *arena, GArray *rows, const char *name, const char *base, const char *new)
{
    bool differs = g_strcmp0(base, new) != 0;
    guint place = 0;
    while (place < rows->len && !g_str_equal(g_array_index(rows, SetupRow, place).name, name))
        place++;
    if (place < rows->len && (!differs || g_array_index(rows, SetupRow, place).differs))
        return;
    const char *absent = g_str_has_prefix(name, PREFIX_SETTING) ? "default" : "none";
    g_array_set_size(rows, MAX(rows->len, place + 1));
    g_array_index(rows, SetupRow, place) =
        (SetupRow){.name = arena_string(arena, name),
                   .base = arena_string(arena, base ? base : absent),
                   .new = arena_string(arena, new ? new : absent),
                   .differs = differs};
}

static void add_rows(Arena *arena, GArray *rows, const Dict *base, const Dict *new)
{
    for (guint i = 0; i < base->count + new->count; i++) {
        const char *name = i < base->count ? base->items[i].name : new->items[i - base->count].name;
        add_row(arena, rows, name, dict_get(base, name), dict_get(new, name));
    }
}

/* A fact that differs among one side's runs gets their values in a list. */
static void merge_facts(Dict *all, const Dict *facts)
{
    for (guint i = 0; i < facts->count; i++) {
        DictEntry fact = facts->items[i];
        const char *known = dict_get(all, fact.name);
        if (g_str_has_prefix(fact.name, PREFIX_UNSEEN) || !fact.value)
            continue;
        g_auto(GStrv) values = g_strsplit(known ? known : "", "; ", -1);
        if (!known)
            dict_set(all, fact.name, fact.value);
        else if (!g_str_equal(known, fact.value) &&
                 !g_strv_contains((const char **)values, fact.value) &&
                 strlen(known) < MOST_VALUES_LENGTH)
            dict_printf(all, fact.name, "%s; %s", known, fact.value);
    }
}

/* Nobody said what should differ between unpaired runs, and a file may be silent on anything. */
static void list_unpaired(Arena *arena, const Pairing *pairing, GArray *rows)
{
    g_autoptr(Arena) scratch = arena_new();
    Dict *facts[SIDES];
    bool settings[SIDES] = {0};
    for (Side side = BASE; side < SIDES; side++) {
        facts[side] = dict_new(scratch);
        for (guint i = 0; i < pairing_count(pairing, side); i++) {
            const Round *round = pairing_round(pairing, i, side);
            merge_facts(facts[side], describe_side(scratch, pairing->cells[side],
                                                   pairing->rounds[i].runs[side]));
            merge_facts(facts[side], round->machine->facts);
            merge_facts(facts[side], round->facts);
        }
        for (guint i = 0; i < facts[side]->count; i++)
            settings[side] |= g_str_has_prefix(facts[side]->items[i].name, PREFIX_SETTING);
    }
    for (Side side = BASE; side < SIDES; side++)
        for (guint i = 0; i < facts[side]->count; i++) {
            const char *name = facts[side]->items[i].name;
            bool is_default = settings[!side] && g_str_has_prefix(name, PREFIX_SETTING);
            if (is_default || dict_get(facts[!side], name))
                add_row(arena, rows, name, dict_get(facts[BASE], name), dict_get(facts[NEW], name));
        }
}

void setup_find(Arena *arena, const Pairing *pairing, Comparison *comparison, Remarks *remarks)
{
    if (pairing->unpaired) {
        list_unpaired(arena, pairing, comparison->evidence.setup);
        return;
    }
    g_autoptr(Arena) scratch = arena_new();
    for (guint i = 0; i < pairing->count; i++) {
        const CellRun *const *runs = pairing->rounds[i].runs;
        add_rows(arena, comparison->evidence.setup,
                 describe_side(scratch, pairing->cells[BASE], runs[BASE]),
                 describe_side(scratch, pairing->cells[NEW], runs[NEW]));
    }
    const Round *first = pairing->rounds[0].round;
    add_rows(arena, comparison->evidence.setup, first->machine->facts, first->machine->facts);
    const Dict *facts = add_setup_facts(dict_new(scratch), first->facts);
    add_rows(arena, comparison->evidence.setup, facts, facts);

    g_autoptr(GString) unasked = g_string_new(NULL);
    foreach_item (SetupRow, row, comparison->evidence.setup) {
        row->unasked = row->differs && !was_asked(pairing, row->name);
        if (row->unasked)
            g_string_append_printf(unasked, "%s%s", unasked->len > 0 ? ", " : "", row->name);
    }
    if (unasked->len > 0)
        remarks_warn(remarks, "The sides also differ in ways that you did not ask for: %s.",
                     unasked->str);
}

/* "without optimization (-O0)", or NULL for a build such as people run. */
static char *debug_flags(const BuildRecord *build)
{
    const char *level = dict_get(build->facts, FACT_OPTIMIZATION);
    const char *configure = dict_get(build->facts, "configure");
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(level, "-O0") == 0 || g_strcmp0(level, "-Og") == 0)
        g_string_printf(text, "without optimization (%s)", level);
    if (g_strcmp0(dict_get(build->facts, FACT_ASSERTIONS), "on") == 0)
        g_string_append_printf(text, "%swith assertions (%s)", text->len > 0 ? " and " : "",
                               configure && strstr(configure, "--enable-cassert")
                                   ? "--enable-cassert"
                                   : "USE_ASSERT_CHECKING");
    return text->len > 0 ? g_strdup(text->str) : NULL;
}

static void alert(Findings *findings, const char *subject, const char *flags, const char *effect)
{
    if (!flags)
        return;
    const char *text = arena_printf(findings->arena, "%s built %s. %s", subject, flags, effect);
    if (!g_ptr_array_find_with_equal_func(findings->alerts, text, g_str_equal, NULL))
        g_ptr_array_add(findings->alerts, (char *)text);
}

void setup_alert_to_debug_builds(const Pairing *pairing, Findings *findings)
{
    static const char explains[] = "That alone can explain a large difference.";
    g_autofree char *base = debug_flags(pairing->rounds[0].runs[BASE]->build);
    g_autofree char *new = debug_flags(pairing->rounds[0].runs[NEW]->build);
    if (g_strcmp0(base, new) == 0) {
        alert(findings, "Both sides were", base, "A release build spends its time elsewhere.");
        return;
    }
    alert(findings, "The base side was", base, explains);
    alert(findings, "The new side was", new, explains);
}
