#include "collector/blocks/replay.h"

#include "collector/blocks/preloaded/shared.h"
#include "collector/build/digest.h"
#include "model/util/progress.h"

#include <math.h>

#define STATEMENT_SECONDS 30
#define COUNTS_FILE "counts"
#define STATEMENTS_BETWEEN_NEWS 2000

static void add_reach(Replay *replay, const CountedServer *server, const StatementCount *count)
{
    const guint64 *blocks = counted_server_blocks_by_function(server);
    for (guint i = 0; i < MIN(replay->reach->len, MOST_WATCHED_RANGES); i++) {
        Reach *reach = &g_array_index(replay->reach, Reach, i);
        double share = (double)blocks[i] / fmax(count->blocks, 1);
        reach->statements += blocks[i] > 0;
        if (count->outcome == STATEMENT_SUCCEEDED && share > reach->best_share)
            *reach = (Reach){reach->statements, replay->counts->len, share};
    }
}

static Replay *replay_new(Arena *arena)
{
    Replay *replay = arena_make(arena, Replay);
    *replay =
        (Replay){arena_array(arena, sizeof(StatementCount)), arena_array(arena, sizeof(Reach))};
    return replay;
}

Replay *replay_run(Arena *arena, const CountedBuild *build, const GPtrArray *statements,
                   GHashTable *incidents, GError **error)
{
    g_autoptr(CountedServer) server = counted_server_new(build, STATEMENT_SECONDS, error);
    if (!server)
        return NULL;
    Replay *replay = replay_new(arena);
    g_array_set_size(replay->reach, build->functions);
    foreach_ptr (SqlStatement, statement, statements) {
        StatementCount count;
        if (build->functions > 0 && foreach_index(statement) % STATEMENTS_BETWEEN_NEWS == 0)
            log_progress("  %u of %u statements", foreach_index(statement), statements->len);
        if (!counted_server_begin(server, statement->start, error) ||
            !counted_server_run(server, statement, &count, error)) {
            g_prefix_error(error, "%s:%d, on %s: ", statement->file, statement->line,
                           build->cell->label);
            return NULL;
        }
        if (count.outcome == STATEMENT_SUCCEEDED && count.blocks == 0) {
            fail(error, "the server of %s counts no blocks", build->cell->label);
            with_detail(error, "It may have been unable to load %s.", build->counter);
            return NULL;
        }
        if (counted_server_incident(server))
            g_hash_table_insert(incidents, statement,
                                (char *)arena_string(arena, counted_server_incident(server)));
        add_reach(replay, server, &count);
        g_array_append_val(replay->counts, count);
    }
    return replay;
}

char *replay_key(const CountedBuild *build, const GPtrArray *statements)
{
    Key key = key_add_text(key_add_text(0, build->counter), build->template->path);
    for (guint i = 0; i < build->cell->settings->count; i++)
        key = key_add_text(key_add_text(key, build->cell->settings->items[i].name),
                           build->cell->settings->items[i].value);
    foreach_item (const WatchedRange, range, build->ranges)
        key = key_add_number(key_add_number(key, (gint64)range->start), range->function);
    key = key_add_number(key, build->changed);
    foreach_ptr (const SqlStatement, statement, statements)
        key = key_add_text(key_add_text(key_add_number(key, statement->start), statement->text),
                           statement->copy_data);
    return g_strdup_printf("%s-%016" G_GINT64_MODIFIER "x", build->install->record.id, key);
}

/* The file holds the two arrays as they are in memory. */
Replay *replay_load(Arena *arena, const LockedCacheEntry *entry, guint statements, guint functions)
{
    g_autofree char *path = g_build_filename(entry->path, COUNTS_FILE, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL) ||
        size != statements * sizeof(StatementCount) + functions * sizeof(Reach))
        return NULL;
    Replay *replay = replay_new(arena);
    g_array_append_vals(replay->counts, bytes, statements);
    g_array_append_vals(replay->reach, bytes + statements * sizeof(StatementCount), functions);
    return replay;
}

bool replay_save(const Replay *replay, LockedCacheEntry *entry, GError **error)
{
    g_autoptr(GString) bytes = g_string_new_len(
        replay->counts->data, (gssize)(replay->counts->len * sizeof(StatementCount)));
    g_string_append_len(bytes, replay->reach->data, (gssize)(replay->reach->len * sizeof(Reach)));
    if (!cache_entry_begin(entry, error))
        return false;
    g_autofree char *path = g_build_filename(entry->draft, COUNTS_FILE, NULL);
    return g_file_set_contents(path, bytes->str, (gssize)bytes->len, error) &&
           cache_entry_publish(entry, error);
}
