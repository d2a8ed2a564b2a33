/* Finds the patches in a saved mail or a mailbox, and the order of their series. */
#include "collector/build/patches/patches.h"

#include "model/util/regex.h"

#include <string.h>

/* As in v2-0003-title.patch, or 03_title.diff. What comes before the number names the series. */
#define NUMBERED_NAME "(?|^(.*?[-_.]|)(0\\d{3})[-_.]|^((?:v\\d++[-_])?)(\\d{1,2})[-_.])"
#define NUMBERED_SUBJECT "^(?:\\[[^]]*+\\] ?)*?\\[([^]]*?)(\\d{1,4})/\\d++\\]"

typedef struct {
    const MailPatch *patch;
    const char *series;
    gint64 number;
} SeriesPlace;

static bool find_place(Arena *arena, const char *pattern, const char *text, SeriesPlace *place)
{
    g_auto(GStrv) groups = regex_groups(regex_new(arena, pattern), text);
    if (!groups)
        return false;
    place->series = arena_string(arena, groups[1]);
    place->number = g_ascii_strtoll(groups[2], NULL, 10);
    return true;
}

/* An attachment that git made has a subject of its own, which says more than the mail's. */
static const char *subject_of(Arena *arena, const MailPatch *patch)
{
    const char *own = patch_subject(arena, list_at(PatchPart, patch->diffs, 0)->text);
    return own ? own : patch->part->subject;
}

static int by_number(const void *a, const void *b)
{
    gint64 first = ((const SeriesPlace *)a)->number, second = ((const SeriesPlace *)b)->number;
    return (first > second) - (first < second);
}

/* NULL unless all are numbered, in one series, and no number comes twice. */
static const GArray *places_of(Arena *arena, const GPtrArray *patches, bool by_name)
{
    GArray *places = arena_array(arena, sizeof(SeriesPlace));
    foreach_ptr (const MailPatch, patch, patches) {
        SeriesPlace place = {.patch = patch};
        const char *text = by_name ? patch->part->file_name : subject_of(arena, patch);
        if (!text || !find_place(arena, by_name ? NUMBERED_NAME : NUMBERED_SUBJECT, text, &place))
            return NULL;
        g_array_append_val(places, place);
    }
    g_array_sort(places, by_number);
    foreach_item (const SeriesPlace, place, places)
        if (foreach_index(place) > 0 &&
            (place->number == place[-1].number || !g_str_equal(place->series, place[-1].series)))
            return NULL;
    return places;
}

const char *mail_patch_name(Arena *arena, const MailPatch *patch)
{
    const MailPart *part = patch->part;
    return part->file_name ? part->file_name
                           : arena_printf(arena, "the text of \"%s\"", part->subject);
}

const char *mail_patch_names(Arena *arena, const GPtrArray *patches)
{
    GPtrArray *names = arena_list(arena);
    foreach_ptr (const MailPatch, patch, patches)
        g_ptr_array_add(names, (char *)mail_patch_name(arena, patch));
    return arena_keep(arena, g_strjoinv(", ", (char **)list_terminate(names)), g_free);
}

/* Beside attachments, a diff in the text is one that the writer quotes or talks about. */
static GPtrArray *without_quoted(Arena *arena, const GPtrArray *patches)
{
    GPtrArray *attached = arena_list(arena);
    foreach_ptr (MailPatch, patch, patches) {
        bool is_beside = false;
        foreach_ptr (const MailPatch, other, patches)
            is_beside |= other->part->file_name && other->part->message == patch->part->message;
        if (patch->part->file_name || !is_beside)
            g_ptr_array_add(attached, patch);
    }
    return attached;
}

const GPtrArray *mail_patches_in_order(Arena *arena, const GPtrArray *found, GError **error)
{
    GPtrArray *patches = without_quoted(arena, found);
    if (patches->len <= 1)
        return patches;
    const GArray *places = places_of(arena, patches, true);
    places = places ? places : places_of(arena, patches, false);
    if (!places) {
        fail(error, "its patches are not numbered as one series, and may be alternatives");
        with_detail(error, "%s", mail_patch_names(arena, patches));
        with_hint(error, "Save those that you want, and give each with --patch, in order.");
        return NULL;
    }
    foreach_item (const SeriesPlace, place, places)
        patches->pdata[foreach_index(place)] = (void *)place->patch;
    return patches;
}
