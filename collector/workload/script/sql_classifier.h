/* What the tokens of one SQL statement tell about it, without parsing it. */
#pragma once

#include "model/sql/lexer.h"

/* All zeros is a statement with no tokens yet. */
typedef struct {
    SqlToken verb; /* the first token but for ( and comments; SQL_END if there is none */
    SqlToken previous;
    const char *open_parenthesis; /* the outermost one that is open */
    size_t parentheses;           /* how many are open */
    size_t blocks; /* in a routine's body, how many BEGIN ATOMIC and CASE await their END */
    bool has_writing_word;
    bool copies_from_stdin;
} SqlClassifier;

void sql_classifier_add(SqlClassifier *classifier, SqlToken token);

/* Whether a semicolon here would end the statement. */
bool sql_classifier_is_complete(const SqlClassifier *classifier);

bool sql_classifier_only_reads(const SqlClassifier *classifier);
bool sql_classifier_is_explainable(const SqlClassifier *classifier);
