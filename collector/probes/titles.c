#include "collector/probes/titles.h"

#include "collector/process/proc.h"
#include "model/observed/names.h"

#include <string.h>

/* The first that a title contains counts. Over TCP, a backend's has its port in parentheses. */
static const struct {
    const char *words;
    const char *role;
} titles[] = {
    {"walsender", ROLE_WAL_SENDER},
    {"[local]", ROLE_BACKEND},
    {"(", ROLE_BACKEND},
    {"parallel worker", ROLE_PARALLEL_WORKER},
    {"io worker", ROLE_IO_WORKER},
    {"checkpointer", ROLE_CHECKPOINTER},
    {"background writer", ROLE_BACKGROUND_WRITER},
    {"walwriter", ROLE_WAL_WRITER},
    {"walsummarizer", ROLE_WAL_SUMMARIZER},
    {"autovacuum", ROLE_AUTOVACUUM},
    {"stats collector", ROLE_STATISTICS_COLLECTOR},
    {"parallel apply worker", ROLE_PARALLEL_WORKER},
    {"worker for subscription", ROLE_APPLY_WORKER},
    {"logical replication", ROLE_LOGICAL_REPLICATION},
    {"walreceiver", ROLE_WAL_RECEIVER},
    {"startup", ROLE_RECOVERY},
    {"archiver", ROLE_ARCHIVER},
    {"logger", ROLE_LOGGER},
};

const char *title_role(pid_t pid)
{
    g_autofree char *title = proc_read("/proc/%d/cmdline", pid);
    if (!title || !g_str_has_prefix(title, "postgres: "))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (strstr(title, titles[i].words))
            return titles[i].role;
    return ROLE_OTHER;
}
