/* A patch as people send it. The same input stands for the C source that is read afterwards. */
#include "tests/fuzz/fuzz.h"

#include "collector/build/patches/patches.h"
#include "collector/build/sources/c_source.h"

static void read_mail(Arena *arena, const GString *text)
{
    const GPtrArray *parts = mail_parts(arena, text->str, text->len, NULL);
    GPtrArray *found = arena_list(arena);
    for (guint i = 0; parts && i < parts->len; i++) {
        const MailPart *part = parts->pdata[i];
        MailPatch *patch = arena_make(arena, MailPatch);
        *patch =
            (MailPatch){part, patch_text_read(arena, part->data, part->size, &(bool){0}, NULL)};
        if (patch->diffs && patch->diffs->len > 0)
            g_ptr_array_add(found, patch);
    }
    const GPtrArray *series = mail_patches_in_order(arena, found, NULL);
    g_assert(!series || series->len <= found->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(GError) error = NULL;
    const GPtrArray *diffs = patch_text_read(arena, text->str, text->len, &(bool){0}, &error);
    g_assert(diffs || error);
    if (mail_needs_unpacking(text->str, text->len))
        read_mail(arena, text);

    const GArray *definitions = c_source_scan(arena, text->str, text->len);
    foreach_item (const FunctionDefinition, definition, definitions)
        g_assert(definition->start <= definition->end && definition->end <= size);
    return 0;
}
