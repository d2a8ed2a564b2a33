/* The readers of those rows of cell_options that are about a replica. */
#pragma once

#include "spec/options/arguments.h"

typedef bool CellOptionReader(const GivenOption *given, Arena *arena, Cell *cell, GError **error);

CellOptionReader replica_read_kind, replica_read_setting, replica_read_patch,
    replica_read_subscription, replica_read_script, replica_read_clients;

/* It only notes the build's name, as its label. The builder finds the source. */
CellOptionReader replica_read_build;

/* Once all are read: refuses those that would have no effect. */
bool replica_options_check(const Arguments *arguments, Cell *cell, GError **error);
