#include "analyzer/studies/review/candidates.h"

#include "model/sql/tokens.h"

#include <math.h>

/* What any transaction costs besides: its round trip in the kernel, and a backend's own memory. */
#define OTHER_BLOCKS 10000
#define OTHER_BYTES 1e6

/* Nearly all statements repeat within this. */
#define LEAST_RATIO 0.002
#define WEIGHT_IF_DOUBTFUL 0.1
/* Where catalog pages are pruned and split differs from run to run, by about this many blocks. */
#define NOISE_OF_CATALOGS 50000
#define CHANGES_CATALOGS                                                                           \
    "create|alter|drop|grant|revoke|comment|truncate|analyze|vacuum|cluster|reindex|do"
/* For each better statement of the same file. */
#define WEIGHT_OF_NEXT_IN_FILE 0.6
#define MOST_FOR_AN_AIM 150

/* These need a state of the session, leave one, or reach beyond the database. */
#define CANNOT_BE_REPEATED                                                                         \
    "begin|start|commit|end|rollback|abort|savepoint|release|set|reset|show|prepare|"              \
    "deallocate|declare|close|discard|lock|unlisten|load|checkpoint"

double aim_score(ReviewAim aim, const StatementCount *base, const StatementCount *new)
{
    if (aim == AIM_MORE_MEMORY)
        return log((new->peak_bytes + OTHER_BYTES) / (base->peak_bytes + OTHER_BYTES));
    if (aim == AIM_CHANGED_CODE)
        return new->changed_blocks / (new->blocks + OTHER_BLOCKS);
    double more = log((new->blocks + OTHER_BLOCKS) / (base->blocks + OTHER_BLOCKS));
    return aim == AIM_MORE_WORK ? more : -more;
}

bool counts_are_comparable(const StatementCount *base, const StatementCount *new)
{
    return base->outcome == STATEMENT_SUCCEEDED && new->outcome == STATEMENT_SUCCEEDED &&
           base->result == new->result;
}

const char *statement_origin(Arena *arena, const SqlStatement *statement)
{
    return arena_printf(arena, "%s:%d", statement->file, statement->line);
}

/* The same for statements that differ only in their constants. 0 if pgbench could not run it. */
static Key shape_of(const SqlStatement *statement)
{
    g_autoptr(Arena) scratch = arena_new();
    const SqlToken *first = sql_tokens(scratch, statement->text);
    if (sql_is(first, CANNOT_BE_REPEATED) || sql_find(first, ";")->kind != SQL_END ||
        (sql_is(first, "create|alter|drop") &&
         sql_is(first + 1, "database|tablespace|subscription|system")))
        return 0;
    /* The name of a file or a command must not be grown. */
    if (sql_has(first, "program|lo_export") ||
        (sql_is(first, "copy") && sql_has(first, "to") && !sql_has(first, "stdout")))
        return 0;
    Key shape = 1;
    for (const SqlToken *token = first; token->kind != SQL_END; token++)
        if (token->kind != SQL_NUMBER && token->kind != SQL_STRING)
            shape = key_add_bytes(shape, token->start, token->end - token->start);
    return shape;
}

static int by_score(const void *first, const void *second)
{
    const Candidate *a = first;
    const Candidate *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

typedef struct {
    Arena *scratch;
    const Replays *replays;
    Key *shapes; /* 0 for a statement that is no candidate */
} Ranking;

static const StatementCount *count_at(const Replay *replay, guint position)
{
    return &g_array_index(replay->counts, StatementCount, position);
}

static const SqlStatement *statement_at(const Ranking *ranking, guint position)
{
    return ranking->replays->statements->pdata[position];
}

static Candidate candidate_at(const Ranking *ranking, guint position, ReviewAim aim)
{
    return (Candidate){position, aim,
                       aim_score(aim, count_at(ranking->replays->base, position),
                                 count_at(ranking->replays->new, position))};
}

static bool may_be_noise(const Ranking *ranking, guint position)
{
    SqlToken first = sql_first_code(statement_at(ranking, position)->text);
    return sql_is(&first, CHANGES_CATALOGS) &&
           fabs(count_at(ranking->replays->new, position)->blocks -
                count_at(ranking->replays->base, position)->blocks) < NOISE_OF_CATALOGS;
}

/* Ranks the statements that reached the changed code, or else those that did not. */
static GArray *rank_for_aim(const Ranking *ranking, ReviewAim aim, bool reached)
{
    GArray *ranked = arena_array(ranking->scratch, sizeof(Candidate));
    foreach_item (const StatementCount, count, ranking->replays->new->counts) {
        Candidate candidate = candidate_at(ranking, foreach_index(count), aim);
        if (!ranking->shapes[candidate.position] || (count->changed_blocks > 0) != reached ||
            candidate.score <= (aim == AIM_CHANGED_CODE ? 0 : LEAST_RATIO))
            continue;
        if (aim != AIM_CHANGED_CODE && may_be_noise(ranking, candidate.position))
            candidate.score *= WEIGHT_IF_DOUBTFUL;
        g_array_append_val(ranked, candidate);
    }
    g_array_sort(ranked, by_score);
    GHashTable *in_file = arena_table(ranking->scratch, NULL, NULL, NULL);
    foreach_item (Candidate, candidate, ranked) {
        const char *file = statement_at(ranking, candidate->position)->file;
        guint better = GPOINTER_TO_UINT(g_hash_table_lookup(in_file, file));
        g_hash_table_insert(in_file, (char *)file, GUINT_TO_POINTER(better + 1));
        candidate->score *= pow(WEIGHT_OF_NEXT_IN_FILE, better);
    }
    g_array_sort(ranked, by_score);
    return ranked;
}

static void add_best(const Ranking *ranking, guint function, GArray *ranked)
{
    const Reach *reach = &g_array_index(ranking->replays->new->reach, Reach, function);
    if (reach->best_share > 0 && ranking->shapes[reach->best])
        g_array_append_vals(ranked, &(Candidate){reach->best, AIM_CHANGED_CODE, reach->best_share},
                            1);
}

/*
 * So that a changed function which is seldom run is not crowded out by one that always is. One that
 * is never run may be, once a statement that runs its caller is larger.
 */
static GArray *best_of_each_function(const Ranking *ranking)
{
    GArray *ranked = arena_array(ranking->scratch, sizeof(Candidate));
    for (guint function = 0; function < ranking->replays->changed; function++)
        add_best(ranking, function, ranked);
    foreach_item (const Call, call, ranking->replays->calls)
        if (g_array_index(ranking->replays->new->reach, Reach, call->callee).statements == 0)
            add_best(ranking, call->caller, ranked);
    g_array_sort(ranked, by_score);
    return ranked;
}

GArray *candidates_rank(Arena *arena, const Replays *replays)
{
    g_autoptr(Arena) scratch = arena_new();
    Ranking ranking = {scratch, replays, arena_make_n(scratch, Key, replays->statements->len)};
    foreach_ptr (const SqlStatement, statement, replays->statements) {
        guint i = foreach_index(statement);
        if (counts_are_comparable(count_at(replays->base, i), count_at(replays->new, i)))
            ranking.shapes[i] = shape_of(statement);
    }
    /* The changed code may also have left other data, on which unchanged code does more work. */
    enum { BY_FUNCTION = AIMS, INDIRECT, LISTS };
    GArray *lists[LISTS] = {[BY_FUNCTION] = best_of_each_function(&ranking),
                            [INDIRECT] = rank_for_aim(&ranking, AIM_MORE_WORK, false)};
    for (ReviewAim aim = 0; aim < AIMS; aim++)
        lists[aim] = rank_for_aim(&ranking, aim, true);

    static const int turns[] = {AIM_MORE_WORK, BY_FUNCTION,     AIM_CHANGED_CODE, AIM_MORE_WORK,
                                INDIRECT,      AIM_MORE_MEMORY, AIM_LESS_WORK,    AIM_MORE_WORK};
    guint taken[LISTS] = {0};
    GHashTable *seen = arena_table(scratch, g_int64_hash, g_int64_equal, NULL);
    GArray *ranked = arena_array(arena, sizeof(Candidate));
    for (guint turn = 0; turn < MOST_FOR_AN_AIM * G_N_ELEMENTS(turns); turn++) {
        int list = turns[turn % G_N_ELEMENTS(turns)];
        for (bool is_new = false; !is_new && taken[list] < lists[list]->len;) {
            Candidate next = g_array_index(lists[list], Candidate, taken[list]++);
            next = candidate_at(&ranking, next.position, next.aim);
            is_new = g_hash_table_add(seen, &ranking.shapes[next.position]);
            if (is_new)
                g_array_append_val(ranked, next);
        }
    }
    return ranked;
}
