/* Reads text that has been through a terminal, a mail or a web page. */
#pragma once

#include "collector/import/stream.h"
#include "model/util/regex.h"

/* The line below the header of a table, as Markdown or psql draws it. */
#define TABLE_RULE "^(?=.*\\||.*-\\+)(?=.*-)[\\s|:+-]++$"

/* As stream_line, without colors, no-break spaces or quoted-printable's =3D. */
char *pasted_line(Stream *stream);

/* For a line that a mailer wrapped: a copy, followed by the next line. The caller frees it. */
char *pasted_rejoin(Stream *stream, const char *line);

/* Markdown's emphasis may fall anywhere in a line. */
void pasted_remove_stars(char *line);

/* Whether it is empty, a # comment or a Markdown fence. */
bool pasted_is_filler(const char *line);

/* The number that the text begins with, with a decimal point or comma; else NAN. */
double pasted_decimal(const char *text, const char **end);
