/* Many cells share a few builds. */
#pragma once

#include "model/equality.h"

/* Lists of Cell: one for each distinct build, with the cells that have it. */
GPtrArray *cells_by_build(Arena *arena, const GPtrArray *cells);
