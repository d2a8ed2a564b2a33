#include "model/util/text.h"

#include <string.h>

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\t' || character == '\n')
            character = ' ';
        else if (g_unichar_iscntrl(character) || g_unichar_type(character) == G_UNICODE_FORMAT)
            character = '?';
        g_string_append_unichar(printable, character);
    }
    return g_string_free(printable, FALSE);
}

char *text_last_lines(const char *text, guint count)
{
    size_t end = strlen(text);
    while (end > 0 && text[end - 1] == '\n')
        end--;
    size_t start = end;
    while (start > 0 && count > 0 && (text[start - 1] != '\n' || --count > 0))
        start--;
    return g_strndup(text + start, end - start);
}

char *text_shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *text_duration(double seconds)
{
    if (seconds < 100)
        return g_strdup_printf("%.0f s", seconds);
    if (seconds < 100 * 60)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.1f h", seconds / 3600);
}
