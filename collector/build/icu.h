/* Whether a build can give a whole database one of ICU's collations, as from 15 on it may. */
#pragma once

#include "collector/build/sources/git_store.h"

bool icu_is_in_install(const char *bindir);

/* `arguments` are those of configure or of meson. */
bool icu_will_be_built(GitStore *trees, const char *tree, const GPtrArray *arguments);
