/* Spells another tool's names as our sampler does, so that the two compare. */
#pragma once

#include "collector/import/stream.h"

#define SPELLING_UNKNOWN "[unknown]"

/* Less an offset at its end, which differs between builds: +35, +0x23, or +0x23/0x80. */
Chars spelling_without_offset(Chars name);

/*
 * The caller frees these. A function loses its offset, the compiler's suffixes and its symbol
 * version, and a bare address is SPELLING_UNKNOWN. A binary loses its directory, the kernel has one
 * name, and an unknown one "".
 */
char *spelling_of_function(const char *printed);
char *spelling_of_object(const char *path);
