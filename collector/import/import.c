#include "collector/import/import.h"

#include "collector/import/formats.h"
#include "collector/process/files.h"

#include <fcntl.h>
#include <unistd.h>

enum { NOTABLE_UNKNOWN_PCT = 10 };

static double unknown_pct(const ImportedProfile *profile)
{
    g_autoptr(GHashTable) costs = imported_self_costs(profile);
    double weight = 0;
    GHashTableIter iterator;
    void *function, *cost;
    g_hash_table_iter_init(&iterator, costs);
    while (g_hash_table_iter_next(&iterator, &function, &cost))
        if (g_str_equal(((Function *)function)->name, SPELLING_UNKNOWN))
            weight += (double)((SampledCost *)cost)->weight;
    return 100 * weight / profile->whole;
}

/* A listing states its own total. Any other profile's total is the sum of its samples. */
static void complete_profiles(Imported *imported)
{
    for (guint i = imported->profiles->len; i-- > 0;) {
        ImportedProfile *profile = imported->profiles->pdata[i];
        if (profile->whole == 0) {
            profile->whole = (double)profile->total.weight;
            profile->listed_pct = 100;
        }
        if (profile->whole == 0 || profile->commands->len == 0)
            g_ptr_array_remove_index(imported->profiles, i);
    }
    double pct = imported->profiles->len > 0 ? unknown_pct(imported->profiles->pdata[0]) : 0;
    if (pct >= NOTABLE_UNKNOWN_PCT)
        import_warn(imported,
                    "%.0f%% of the profile is in code with no symbol, shown as " SPELLING_UNKNOWN
                    " for each binary. Debug symbols would name it.",
                    pct);
}

Imported *import_descriptor(int fd, const char *name, Symbols *symbols, GError **error)
{
    g_autoptr(Imported) imported = imported_new(name);
    g_autoptr(Stream) stream = stream_new(fd, name);
    g_auto(ImportInput) input = import_input_new(stream, imported, symbols);
    const ImportFormat *format =
        import_is_saved_mail(stream) ? &import_saved_mail : import_recognize(stream, imported);
    if (format && !stream_has_failed(stream)) {
        imported->format = format->name;
        format->read(&input);
        complete_profiles(imported);
        if (imported->runs->len + imported->profiles->len == 0)
            stream_fail(stream, "it looks like %s, but ends without any figures", imported->format);
    }
    return stream_check(stream, error) ? g_steal_pointer(&imported) : NULL;
}

Imported *import_file(const char *path, Symbols *symbols, GError **error)
{
    bool is_input = g_str_equal(path, "-");
    g_auto(Descriptor) fd =
        is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    const char *name = is_input ? "standard input" : path;
    if (fd >= 0)
        return import_descriptor(fd, name, symbols, error);
    fail_errno(error, "could not read %s", name);
    return NULL;
}
