#include "model/util/error.h"

#include <errno.h>

#define BECAUSE ", because "

typedef struct {
    char *detail;
    char *hint;
} TpsdiffErrorPrivate;

static void tpsdiff_error_private_init(TpsdiffErrorPrivate *parts)
{
    *parts = (TpsdiffErrorPrivate){0};
}

static void tpsdiff_error_private_copy(const TpsdiffErrorPrivate *from, TpsdiffErrorPrivate *to)
{
    to->detail = g_strdup(from->detail);
    to->hint = g_strdup(from->hint);
}

static void tpsdiff_error_private_clear(TpsdiffErrorPrivate *parts)
{
    g_free(parts->detail);
    g_free(parts->hint);
}

GQuark tpsdiff_error_quark(void);
G_DEFINE_EXTENDED_ERROR(TpsdiffError, tpsdiff_error)

/* GLib would register it at the first error, without a lock, and two threads may fail at once. */
__attribute__((constructor)) static void register_domain(void)
{
    tpsdiff_error_quark();
}

/* Errors that GLib itself sets have no room for the extra parts. */
static TpsdiffErrorPrivate *parts_of(const GError *error)
{
    bool ours = error && error->domain == tpsdiff_error_quark();
    return ours ? tpsdiff_error_get_private(error) : NULL;
}

static TpsdiffErrorPrivate *make_room_for_parts(GError **error)
{
    if (!error || !*error)
        return NULL;
    if (!parts_of(*error)) {
        g_autoptr(GError) foreign = g_steal_pointer(error);
        fail(error, "%s", foreign->message);
    }
    return parts_of(*error);
}

static void set_error(GError **error, ErrorCode code, const char *format, va_list arguments)
{
    g_propagate_error(error, g_error_new_valist(tpsdiff_error_quark(), code, format, arguments));
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_USAGE, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_hung(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_HUNG, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: %s", what, cause);
}

bool fail_interrupted(GError **error)
{
    g_set_error_literal(error, tpsdiff_error_quark(), ERROR_INTERRUPTED, "interrupted");
    return false;
}

static void replace_part(char **part, const char *format, va_list arguments)
{
    char *text = g_strchomp(g_strdup_vprintf(format, arguments));
    g_free(*part);
    *part = text;
}

bool with_detail(GError **error, const char *format, ...)
{
    TpsdiffErrorPrivate *parts = make_room_for_parts(error);
    va_list arguments;
    va_start(arguments, format);
    if (parts)
        replace_part(&parts->detail, format, arguments);
    va_end(arguments);
    return false;
}

bool with_hint(GError **error, const char *format, ...)
{
    TpsdiffErrorPrivate *parts = make_room_for_parts(error);
    va_list arguments;
    va_start(arguments, format);
    if (parts)
        replace_part(&parts->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool with_cause(GError **error, const char *cause)
{
    if (!error || !*error || strstr((*error)->message, BECAUSE))
        return false;
    g_autofree char *bare = (*error)->message;
    (*error)->message = g_strconcat(bare, BECAUSE, cause, NULL);
    return false;
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, tpsdiff_error_quark(), code);
}

const char *error_detail(const GError *error)
{
    const TpsdiffErrorPrivate *parts = parts_of(error);
    return parts ? parts->detail : NULL;
}

const char *error_hint(const GError *error)
{
    const TpsdiffErrorPrivate *parts = parts_of(error);
    return parts ? parts->hint : NULL;
}
