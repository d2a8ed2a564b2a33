/* What it takes to link a server and its libraries again: objects, commands and padding objects. */
#pragma once

#include "collector/build/compile/build_system.h"

/* Inside a build's cache entry. Each command is in a file with the name of what it links. */
#define LINK_KIT "link"
#define LINK_KIT_COMMANDS LINK_KIT "/commands"
#define LINK_KIT_SERVER "postgres"

/* Padding number n is n times the step, which is the usual alignment of functions. */
enum { PADDINGS = 16, PADDING_STEP = 16 };
#define PADDING_FORMAT LINK_KIT "/padding%d.o"

/* The part of a kit that comes from one build directory: the server's, or an extension's. */
typedef struct {
    const BuildDirectory *build;
    const char *name;      /* of the kit's subdirectory for its files */
    const char *entry;     /* the draft of the cache entry that it was installed into */
    const char *pkglibdir; /* of that install */
} LinkKit;

/*
 * Both link_kit_add functions add nothing where a new link would be slow or would reorder the
 * objects, as with link-time optimization.
 */
bool link_kit_add_server(const LinkKit *kit, GError **error);

/*
 * Adds the installed libraries whose paths in the directory match the regular expression. One is
 * left out unless the kit's command gives the very file that was installed.
 */
bool link_kit_add_libraries(const LinkKit *kit, const char *pattern, GError **error);
