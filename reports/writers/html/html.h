/* The parts of the page, which page.c puts together. */
#pragma once

#include "reports/chart.h"

/* markup.c appends a document's strings as HTML. Nothing else may put foreign text in the page. */
void markup_plain(GString *out, const char *text);  /* safe in a quoted attribute too */
void markup_prose(GString *out, const char *text);  /* with its code in <code> */
void markup_figure(GString *out, const char *text); /* with true minus signs and arrows */

/* An element that holds the prose, or nothing if that is NULL. */
void markup_element(GString *out, const char *tag, const char *class, const char *prose);

const char *markup_emphasis(Emphasis emphasis); /* its CSS class */

/* Each appends a block's HTML and SVG to `out`. */
void banner_draw(GString *out, const VerdictBanner *banner);
void table_draw(GString *out, const Table *table);
void chart_draw(GString *out, const Chart *chart, const char *title);

/*
 * The functions and trees of a block's profile as JSON that is safe inside a script element, pruned
 * towards `most_bytes`. page/profile.js describes the shape. `fraction` says how much of the detail
 * to try first, and is set to a guess for the next profile. The caller frees the result.
 */
GString *profile_pack(const Block *block, size_t most_bytes, double *fraction);
