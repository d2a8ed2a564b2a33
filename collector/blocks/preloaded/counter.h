/* What the parts of the preloaded library share. */
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Adds that many blocks, as if the code that will return to this address had run them. */
void counter_charge(void *return_address, uint64_t count);

/* The bytes that the process has from malloc, and the most that it has had since this was reset. */
extern int64_t heap_bytes, peak_heap_bytes;

#pragma GCC visibility pop
