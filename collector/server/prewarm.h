#pragma once

#include "collector/server/server.h"

/* It goes by the server's statistics, so the clients must have reported theirs. */
bool prewarm_buffers(PGconn *connection, GError **error);
