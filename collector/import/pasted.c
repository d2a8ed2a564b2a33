#include "collector/import/pasted.h"

#include <math.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

char *pasted_line(Stream *stream)
{
    char *line = stream_line(stream, NULL);
    if (!line)
        return NULL;
    char *to = line;
    for (const char *from = line; *from;) {
        if (from[0] == '\033' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;");
            from += *from != '\0';
        } else if (strncmp(from, NO_BREAK_SPACE, 2) == 0) {
            *to++ = ' ';
            from += 2;
        } else {
            size_t taken = strncmp(from, "=3D", 3) == 0 ? 3 : 1;
            *to++ = *from;
            from += taken;
        }
    }
    *to = '\0';
    return g_strchomp(line);
}

char *pasted_rejoin(Stream *stream, const char *line)
{
    g_autofree char *first = g_strdup(line);
    char *second = pasted_line(stream);
    return g_strchomp(g_strconcat(first, "  ", second ? g_strchug(second) : "", NULL));
}

void pasted_remove_stars(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++)
        if (*from != '*')
            *to++ = *from;
    *to = '\0';
}

bool pasted_is_filler(const char *line)
{
    line += strspn(line, " \t");
    return !*line || *line == '#' || g_str_has_prefix(line, "```");
}

double pasted_decimal(const char *text, const char **end)
{
    char copy[32];
    size_t length = g_ascii_isdigit(*text) ? strspn(text, "0123456789.,e+-") : 0;
    g_strlcpy(copy, text, MIN(length + 1, sizeof copy));
    char *rest;
    double number = g_ascii_strtod(g_strdelimit(copy, ",", '.'), &rest);
    if (end)
        *end = text + (rest - copy);
    return rest > copy && number < 1e18 ? number : NAN;
}
