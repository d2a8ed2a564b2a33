/* Tells whether two builds of different sources came out the same. */
#pragma once

#include "collector/build/build.h"

/* A digest of the installed code and of the files that it reads; NULL if it came prebuilt or cannot
 * be read. */
char *install_contents(const Install *install);
