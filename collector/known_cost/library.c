#include "collector/known_cost/library.h"

extern const char known_cost_bytes[];
extern const unsigned long known_cost_bytes_size;

char *known_cost_library(const Cache *cache, GError **error)
{
    return cache_provide_file(cache, "known_cost.so", known_cost_bytes, known_cost_bytes_size,
                              error);
}
