/* A body of code, and what has been worked out about each address in it that a stack has met. */
#pragma once

#include "collector/sampler/symbols/lookup.h"
#include "collector/sampler/unwind/frame_rule.h"

typedef struct {
    Arena *arena; /* holds the binary itself, and all that it points to */
    const char *object;
    const Image *image; /* NULL for code that has no file, such as the kernel */
    bool is_kernel;
    const char *only_function; /* the name of all of it, as of the vDSO; or NULL */
    GHashTable *locations;     /* CodeLocation, by address */
    int idle_recordings;       /* how many have ended since it was last mapped */

    /* Not read until a location needs a name, which is after the measuring. */
    const GArray *symbol_table;
    DebugInfo *debug_info;
    const char *identity; /* a digest of the file, if it has no build id */
} Binary;

/* One instruction, in whatever process. It lives as long as its binary. */
typedef struct {
    guint64 address;
    Binary *binary;
    FrameRule *rule;      /* NULL until location_rule() */
    const Frame **frames; /* NULL until location_frames() */
} CodeLocation;

/* Takes over `image`. Either `image` or `only_function` may be NULL. */
Binary *binary_new(const char *object, const char *only_function, Image *image);
void binary_free(Binary *binary);

/* Finds or adds a location by file offset, or kernel address. NULL if no segment holds it. */
CodeLocation *binary_location(Binary *binary, guint64 offset);

/* The same, by the address that the linker gave it. */
CodeLocation *binary_location_at(Binary *binary, guint64 address);

const FrameRule *location_rule(CodeLocation *location);

/* The function that is there, then those inlined into it, then NULL. */
const Frame *const *location_frames(CodeLocation *location, Symbols *symbols);
