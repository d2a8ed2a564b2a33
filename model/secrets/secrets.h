/*
 * Finds passwords, tokens and keys in text and replaces them with marks, since results and reports
 * get mailed to public lists. The caller frees every string that is returned.
 */
#pragma once

#include "model/spec.h"

/*
 * Puts stars for each secret that the text shows to be one, as password=... does, and for each that
 * the Spec knows, unless it is an ordinary word. `name` is the setting or variable that has the
 * text as its value. Both `spec` and `name` may be NULL.
 */
char *secrets_hide(const Spec *spec, const char *name, const char *text);

/* Like secrets_hide, but the Spec learns new secrets, so that each has its own mark: ***1***. */
char *secrets_hide_numbered(const Spec *spec, const char *name, const char *text);

/* Undoes secrets_hide_numbered, for the secrets whose values the Spec has. */
char *secrets_restore(const Spec *spec, const char *text);

/* Joins the words into a command line. The word after an option like --password gets stars too. */
char *secrets_hide_in_words(const Spec *spec, const char *const *words, guint count);

/* Puts stars for the secrets in our own environment, which a user's command may have printed. */
char *secrets_hide_inherited(const char *text);

/* How many values the text shows to be secrets. */
guint secrets_count(const char *text);

/* Whether a setting of this name may hold a secret, in any form. */
bool secrets_suspect_setting(const char *name);

/* The mark that stands for the secret at this position of the Spec's list. */
char *secret_mark(guint position);

/* Whether the value passes the secret's check. */
bool secret_matches(const Spec *spec, const Secret *secret, const char *value);
