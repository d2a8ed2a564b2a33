#include "studies/table.h"
#include "tests/store/fixtures.h"

#include <float.h>
#include <math.h>

typedef struct {
    GRand *rand;
    Arena *arena;
} Dice;

static int below(Dice *dice, int limit)
{
    return g_rand_int_range(dice->rand, 0, limit);
}

/* Often one of a few, so that things repeat. */
static const char *text(Dice *dice)
{
    static const char *const usual[] = {
        "", "a", "007", "null", "caf\xc3\xa9", "caf\xe9", "\xed\xa0\x80", "'\"\\\n\x1b"};
    if (below(dice, 3))
        return usual[below(dice, G_N_ELEMENTS(usual))];
    char bytes[40] = {0};
    for (int i = below(dice, sizeof bytes); i-- > 0;)
        bytes[i] = (char)(1 + below(dice, 255));
    return arena_string(dice->arena, bytes);
}

static const char *maybe_text(Dice *dice)
{
    return below(dice, 3) ? text(dice) : NULL;
}

static double number(Dice *dice)
{
    static const double awkward[] = {NAN,     INFINITY,     -INFINITY, 0, -0.0,
                                     DBL_MAX, DBL_TRUE_MIN, 0x1p63,    42};
    return below(dice, 2) ? awkward[below(dice, G_N_ELEMENTS(awkward))]
                          : g_rand_double_range(dice->rand, -1e9, 1e9);
}

static void add_texts(Dice *dice, GPtrArray *list)
{
    for (int i = below(dice, 4); i > 0; i--)
        g_ptr_array_add(list, (void *)text(dice));
}

static Dict *add_pairs(Dice *dice, Dict *pairs)
{
    for (int i = below(dice, 4); i > 0; i--) {
        const char *name = text(dice);
        dict_set(pairs, name, text(dice));
    }
    return pairs;
}

static Blob *blob(Dice *dice)
{
    char data[64];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (char)(below(dice, 4) * 85);
    g_autofree char *name = g_strdelimit(g_strdup(text(dice)), "/", '_');
    return blob_new(dice->arena, name, data, below(dice, 3) * sizeof data / 2);
}

static void add_scripts(Dice *dice, GPtrArray *list)
{
    for (int i = below(dice, 3); i > 0; i--) {
        ScriptSpec *script = arena_make(dice->arena, ScriptSpec);
        script->builtin = maybe_text(dice);
        script->file = script->builtin ? NULL : blob(dice);
        script->weight = below(dice, 100);
        g_ptr_array_add(list, script);
    }
}

static void fill_workload(Dice *dice, Workload *load)
{
    load->label = text(dice);
    load->data =
        (Dataset){below(dice, 2), 1 + below(dice, 99), 10 + below(dice, 91), below(dice, 9),
                  below(dice, 2), text(dice),          load->data.init};
    for (int i = below(dice, 3); i > 0; i--) {
        InitFile *init = arena_make(dice->arena, InitFile);
        *init = (InitFile){.path = text(dice),
                           .digest = text(dice),
                           .content = below(dice, 2) ? blob(dice) : NULL};
        g_ptr_array_add(load->data.init, init);
    }
    add_scripts(dice, load->scripts);
    add_scripts(dice, load->background);
    add_pairs(dice, load->variables);
    load->command = maybe_text(dice);
    load->directory = maybe_text(dice);
    load->protocol = below(dice, 3);
    load->clients = 1 + below(dice, 999);
    load->threads = below(dice, 9);
    load->reconnect = below(dice, 2);
    load->rate = g_rand_double(dice->rand) * 1e5;
    load->latency_limit_ms = g_rand_double(dice->rand);
    load->max_tries = below(dice, 9);
    load->transactions = (gint64)below(dice, 999) << 32;
    load->idle_connections = below(dice, 999);
    load->age_seconds = g_rand_double(dice->rand);
}

static const Source *source(Dice *dice)
{
    Source *made = arena_make(dice->arena, Source);
    *made = (Source){below(dice, 4), text(dice), text(dice), NULL};
    made->commit = made->kind == SOURCE_REVISION ? text(dice) : NULL;
    return made;
}

static void fill_replica(Dice *dice, Replica *replica)
{
    replica->kind = below(dice, 3);
    add_pairs(dice, replica->settings);
    replica->source = below(dice, 2) ? source(dice) : NULL;
    for (int i = below(dice, 3); i > 0; i--)
        g_ptr_array_add(replica->patches, blob(dice));
    add_pairs(dice, replica->subscription);
    add_scripts(dice, replica->reads);
    replica->clients = 1 + below(dice, 999);
    replica->is_followed = below(dice, 2);
}

static void fill_cell(Dice *dice, Cell *cell)
{
    cell->label = text(dice);
    cell->build.source = *source(dice);
    for (int i = below(dice, 3); i > 0; i--)
        g_ptr_array_add(cell->build.patches, blob(dice));
    add_texts(dice, cell->build.cflags);
    add_texts(dice, cell->build.configure);
    add_texts(dice, cell->build.extensions);
    cell->build.system = maybe_text(dice);
    cell->build.server_only = below(dice, 2);
    add_texts(dice, cell->initdb);
    add_pairs(dice, cell->settings);
    add_pairs(dice, cell->environment);
    add_pairs(dice, cell->levels);
    fill_workload(dice, &cell->workload);
    cell->data_dir = maybe_text(dice);
    cell->wal_dir = maybe_text(dice);
    fill_replica(dice, &cell->replica);
    cell->transport = below(dice, 3);
    cell->authentication = cell->transport == TRANSPORT_UNIX ? below(dice, 2) : AUTH_SCRAM;
}

Spec *invent_spec(guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    Spec *spec = spec_new();
    spec->study = &study_compare;
    Dice *dice = &(Dice){rand, spec->arena};
    spec->id = key_add_number(0, seed);
    spec->command_line = text(dice);
    for (int i = 2 + below(dice, 3); i > 0; i--)
        fill_cell(dice, spec_add_cell(spec));
    for (int i = 1 + below(dice, 3); i > 0; i--) {
        GPtrArray *group = arena_list(spec->arena);
        for (int j = below(dice, spec->cells->len); j >= 0; j--)
            g_ptr_array_add(group, spec->cells->pdata[j]);
        g_ptr_array_add(spec->groups, group);
    }
    spec->limits = (Limits){below(dice, 99), below(dice, 9), g_rand_double(rand), below(dice, 9),
                            g_rand_double(rand)};
    spec->counting = below(dice, 4);
    spec->round_seconds = g_rand_double(rand);
    spec->margin_pct = g_rand_double(rand);
    spec->extended = below(dice, 2);
    spec->layouts = below(dice, 2);
    spec->mode = below(dice, 3);
    spec->start = below(dice, 2);
    spec->rounds_stretch = below(dice, 2);
    spec->metric = maybe_text(dice);
    spec->separate_data = below(dice, 2);
    spec->allow_different_work = below(dice, 2);
    spec->server_cpus = maybe_text(dice);
    spec->client_cpus = maybe_text(dice);
    add_texts(dice, spec->notes);
    spec->title = maybe_text(dice);
    spec->gate_pct = g_rand_double(rand);
    return spec;
}

static const Stack *stack(Dice *dice, Symbols *symbols)
{
    const Stack *top = NULL;
    for (int depth = 1 + below(dice, 5); depth > 0; depth--) {
        Function parts = {.object = "postgres", .name = depth % 2 ? "odd" : "even"};
        if (below(dice, 4) == 0)
            parts = (Function){0, text(dice), maybe_text(dice), text(dice), maybe_text(dice)};
        Frame frame = {0, symbols_function(symbols, parts), below(dice, 2), below(dice, 2)};
        top = symbols_stack(symbols, top, symbols_frame(symbols, frame));
    }
    return top;
}

static void fill_span(Dice *dice, Symbols *symbols, Span *span)
{
    for (int i = below(dice, 6); i > 0; i--) {
        const char *metric = text(dice);
        span_add(span, metric, number(dice));
    }
    for (int i = below(dice, 3); i > 0; i--) {
        GArray *series = span_series(span, text(dice));
        for (int j = below(dice, 3) * 9; j > 0; j--)
            g_array_append_vals(series, &(double){number(dice)}, 1);
    }
    for (int i = below(dice, 3); i > 0; i--) {
        Profile *profile = span_profile(span, text(dice));
        for (int j = below(dice, 8); j > 0; j--) {
            SampledCost cost = {below(dice, 300), (gint64)below(dice, 3) << below(dice, 44)};
            profile_add(profile, stack(dice, symbols), cost);
        }
    }
}

static const BuildRecord *build(Dice *dice)
{
    Commit *commit = arena_make(dice->arena, Commit);
    *commit = (Commit){text(dice), text(dice), text(dice)};
    BuildRecord *record = arena_make(dice->arena, BuildRecord);
    *record = (BuildRecord){text(dice), below(dice, 2) ? commit : NULL,
                            add_pairs(dice, dict_new(dice->arena))};
    return record;
}

static void add_source(Dice *dice, Round *round)
{
    for (int i = below(dice, 3); i > 0; i--) {
        Excerpt *excerpt = arena_make(dice->arena, Excerpt);
        *excerpt = (Excerpt){text(dice), text(dice), text(dice), below(dice, 9999), text(dice)};
        g_ptr_array_add(round->excerpts, excerpt);
    }
    for (int i = below(dice, 3); i > 0; i--) {
        Hunk *hunk = arena_make(dice->arena, Hunk);
        *hunk = (Hunk){text(dice), text(dice), below(dice, 2) ? "src/a.c" : "src/caf\xe9.c",
                       maybe_text(dice), text(dice)};
        g_ptr_array_add(round->hunks, hunk);
    }
}

Round *invent_round(Observations *owner, const Spec *spec, int number)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed((guint32)key_add_number(spec->id, number));
    Dice *dice = &(Dice){rand, owner->arena};
    Machine *machine = arena_make(owner->arena, Machine);
    *machine =
        (Machine){key_add_number(0, below(dice, 2)), add_pairs(dice, dict_new(owner->arena))};
    Round *round = round_new(number, machine);
    g_ptr_array_add(owner->rounds, round);
    round->started = text(dice);
    round->discarded = below(dice, 4) ? NULL : text(dice);
    add_pairs(dice, round->facts);
    for (int cell = below(dice, 3); cell-- > 0;) {
        CellRun *run = round_add_run(round, cell, build(dice));
        add_pairs(dice, run->facts);
        add_pairs(dice, run->plans);
        for (int step = below(dice, 3); step-- > 0;)
            fill_span(dice, owner->symbols, round_add_span(round, run, step));
    }
    add_source(dice, round);
    return round;
}
