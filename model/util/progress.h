/* Beside g_message and g_warning: news of long work, which the next such line replaces. */
#pragma once

#include <glib.h>

#define LOG_LEVEL_PROGRESS ((GLogLevelFlags)(1 << G_LOG_LEVEL_USER_SHIFT))
#define log_progress(...) g_log(G_LOG_DOMAIN, LOG_LEVEL_PROGRESS, __VA_ARGS__)
