/* Tells a server's processes apart by the titles that they give themselves. */
#pragma once

#include <sys/types.h>

/* One of the roles of names.h, or another static name. NULL until it has a title. */
const char *title_role(pid_t pid);
