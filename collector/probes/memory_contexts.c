#include "collector/probes/memory_contexts.h"

#include "collector/server/server_log.h"
#include "collector/server/sql.h"
#include "model/util/regex.h"

#define ANSWER_US (G_USEC_PER_SEC / 2)
#define PAUSE_US 500
#define DEEPEST 100
#define LAST_LINE "Grand total: "

/* Past a hundred children of one parent, one line sums up the rest. */
static const char line_pattern[] =
    "level: (\\d+); (?:\\d+ more child contexts containing|(.*?):) (\\d+) total in .*? (\\d+) used";
enum { GROUP_LEVEL = 1, GROUP_NAME, GROUP_HELD, GROUP_USED };

void bytes_add(GHashTable *table, const char *name, double bytes)
{
    double *sum = g_hash_table_lookup(table, name);
    if (!sum)
        g_hash_table_insert(table, (char *)g_intern_string(name), sum = g_new0(double, 1));
    *sum += bytes;
}

static ContextListing *listing_new(Arena *arena)
{
    ContextListing *listing = arena_make(arena, ContextListing);
    listing->held = arena_table(arena, g_str_hash, g_str_equal, g_free);
    listing->used = arena_table(arena, g_str_hash, g_str_equal, g_free);
    return listing;
}

GPtrArray *contexts_parse(Arena *arena, const char *log)
{
    const GRegex *regex = regex_new(arena, line_pattern);
    GPtrArray *listings = arena_list(arena);
    ContextListing *listing = listing_new(arena);
    /* The line that sums up children has their parent's level, and counts for that parent. */
    const char *last_names[DEEPEST] = {0};
    g_auto(GStrv) lines = g_strsplit_set(log, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) groups = strstr(*line, "level: ") ? regex_groups(regex, *line) : NULL;
        if (groups) {
            guint level = MIN(g_ascii_strtoull(groups[GROUP_LEVEL], NULL, 10), DEEPEST - 1);
            if (*groups[GROUP_NAME] || !last_names[level])
                last_names[level] = g_intern_string(groups[GROUP_NAME]);
            double held = g_ascii_strtod(groups[GROUP_HELD], NULL);
            bytes_add(listing->held, last_names[level], held);
            bytes_add(listing->used, last_names[level], g_ascii_strtod(groups[GROUP_USED], NULL));
            listing->all_held += held;
        } else if (strstr(*line, LAST_LINE)) {
            g_ptr_array_add(listings, listing);
            listing = listing_new(arena);
        }
    }
    return listings;
}

/* Appends the process's listing, if it is still there. Returns false if that does not reach our
 * log. */
static bool fetch_one(Arena *arena, int log, PGconn *connection, pid_t pid, GPtrArray *listings)
{
    gint64 from = server_log_size(log);
    g_autofree char *asked = sql_value(
        connection, arena_printf(arena, "SELECT pg_log_backend_memory_contexts(%d)", pid), NULL);
    if (g_strcmp0(asked, "t") != 0)
        return asked != NULL;
    for (gint64 deadline = g_get_monotonic_time() + ANSWER_US; g_get_monotonic_time() < deadline;
         g_usleep(PAUSE_US)) {
        g_autofree char *text = server_log_since(log, from);
        if (strstr(text, LAST_LINE)) {
            g_ptr_array_extend(listings, contexts_parse(arena, text), NULL, NULL);
            return true;
        }
    }
    return false;
}

/* One after another, or their lines would be mixed. */
GPtrArray *contexts_fetch(Arena *arena, const Server *server, PGconn *connection,
                          const GArray *pids)
{
    GPtrArray *listings = arena_list(arena);
    foreach_item (const pid_t, pid, pids)
        if (!fetch_one(arena, server_log_descriptor(server), connection, *pid, listings))
            return arena_list(arena);
    return listings;
}
