/*
 * A server's memory contexts, which from 14 on its processes write to the log when they are asked.
 * That works in the middle of a statement too. Tables and lists live in the arena that is given.
 */
#pragma once

#include "collector/server/server.h"

/* One process's contexts at one moment. Those of one name are added up. */
typedef struct {
    GHashTable *held; /* name -> double: the bytes that they have from malloc */
    GHashTable *used; /* name -> double: of those, the bytes that are allocated */
    double all_held;
} ContextListing;

/* A ContextListing for each whole one in the text of a log. */
GPtrArray *contexts_parse(Arena *arena, const char *log);

/* Has the processes log theirs, and returns those. It is empty if they do not reach our log. */
GPtrArray *contexts_fetch(Arena *arena, const Server *server, PGconn *connection,
                          const GArray *pids);

/* Adds `bytes` to an entry of a table like `held`. */
void bytes_add(GHashTable *table, const char *name, double bytes);
