/*
 * What a report says, apart from how it looks: a list of blocks. Every figure is already text here,
 * so the writers cannot disagree. Strings may hold anything, so writers take them through
 * document_split_code(). A document's arena owns its blocks, tables and rows.
 */
#pragma once

#include "model/findings/findings.h"

/* Which reports show a block or row: the short answer (text and Markdown), the page, or both. */
typedef enum { IN_SHORT = 1, IN_PAGE = 2, IN_BOTH = IN_SHORT | IN_PAGE } ShownIn;

/* How a row, point or verdict stands out. WORSE and BETTER colour only verdicts and findings. */
typedef enum {
    EMPHASIS_NONE,
    EMPHASIS_MUTED,
    EMPHASIS_STRONG,
    EMPHASIS_WORSE,
    EMPHASIS_BETTER
} Emphasis;

/* The line that opens a comparison. The page draws `percent` against the margin beside it. */
typedef struct {
    const char *word;    /* SLOWER */
    const char *change;  /* -6.9% tps */
    const char *bounds;  /* [-7.8, -5.9]; "" if nothing was measured */
    const char *levels;  /* 49,100 -> 45,700; likewise */
    const char *effort;  /* 10 rounds, 44 s */
    const char *meaning; /* what is ruled out, or the age that it holds at; or NULL */
    Emphasis emphasis;
    Estimate percent;
    double margin_pct;
    bool higher_is_better;
} VerdictBanner;

enum { MOST_COLUMNS = 12 };

typedef enum {
    COLUMN_TEXT,
    COLUMN_FIGURE,
    COLUMN_MINOR_FIGURE, /* on a narrow screen, it goes below the row's name */
} ColumnKind;

typedef struct {
    const char *title;
    ColumnKind kind;
} TableColumn;

/* A function's own cost, that with the libraries and kernel below it, or that with all it calls. */
typedef enum { MEASURE_SELF, MEASURE_CHARGED, MEASURE_TOTAL } CostMeasure;

typedef struct {
    ShownIn shown_in;
    Emphasis emphasis;
    const char *fields[MOST_COLUMNS]; /* NULL is empty */
    const char *marks;                /* remarks after the first field: "new, patched" */
    const char *detail;               /* a line below the row */
    const char *anchor;               /* the heading that a click leads to */
    const CostRow *function;          /* or the function that a click selects */
    CostMeasure measure;              /* which of its costs this row has */
    Estimate plotted;
    bool is_nested; /* under an earlier row, which is its heading */
    bool is_total;  /* in a waterfall, it is drawn from zero and not from the row above */
} TableRow;

/* The page can draw each row's `plotted` beside it, on a common axis. */
typedef enum { PLOT_NONE, PLOT_INTERVALS, PLOT_WATERFALL } RowPlot;

typedef struct {
    Arena *arena;
    TableColumn columns[MOST_COLUMNS];
    guint column_count;
    GPtrArray *rows; /* TableRow */
    RowPlot plot;
    bool is_grid;      /* every column holds the same kind of figure, under a user's label */
    bool plots_ratios; /* its values are changes in percent, which may span many doublings */
    double margin;     /* half the width of a band around the plot's zero; 0 for no band */
} Table;

/* Text whose lines and spaces matter. */
typedef struct {
    const char *title; /* optional */
    const char *text;
    bool is_diff;
} Preformatted;

typedef enum {
    BLOCK_HEADING,
    BLOCK_BANNER,
    BLOCK_LEAD, /* the sentences that explain the verdict */
    BLOCK_PARAGRAPH,
    BLOCK_NOTE,
    BLOCK_WARNING,
    BLOCK_TABLE,
    BLOCK_PREFORMATTED,
    BLOCK_CHART,
    BLOCK_FUNCTIONS, /* a table, which the page's script replaces with all of `profile` */
    BLOCK_FLAME,
} BlockKind;

typedef struct {
    BlockKind kind;
    ShownIn shown_in;
    const char *text;    /* the prose or the heading; for other kinds, an optional title */
    const char *caption; /* how to read it; only the page shows this */
    int level;           /* a heading's depth, from 1 */
    const char *anchor;  /* a heading's name in links */
    VerdictBanner banner;
    Table *table;
    struct Chart *chart;   /* see chart.h */
    Preformatted panes[2]; /* side by side; the second may have no text */
    bool is_verbatim; /* they are meant to be pasted, so a mail neither wraps nor indents them */
    const Comparison *profile; /* the comparison whose functions it shows or links to */
    double whole_us; /* what all of a single run's profile costs a transaction; else not positive */
} Block;

/* It borrows from the Findings that it was made of. */
typedef struct Document {
    Arena *arena;
    const char *title;
    GPtrArray *blocks; /* Block */
} Document;

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

Block *document_add(Document *document, BlockKind kind, ShownIn shown_in, const char *text);
void document_printf(Document *document, BlockKind kind, ShownIn shown_in, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void document_add_each(Document *document, BlockKind kind, ShownIn shown_in,
                       const GPtrArray *texts);
void document_add_heading(Document *document, ShownIn shown_in, int level, const char *anchor,
                          const char *text);
Block *document_add_preformatted(Document *document, ShownIn shown_in, const char *title,
                                 const char *text);

/* `columns` ends with one that has no title. */
Block *document_add_table(Document *document, ShownIn shown_in, const char *title,
                          const TableColumn *columns);

/* These move the block that was added last. */
void document_move_last(Document *document, guint position);
void document_raise_last(Document *document); /* to the top, below any title */

/*
 * A section of the page, under the heading whose anchor is `parent`. Ending it takes the position
 * that beginning it returned, and removes its heading again if the page shows nothing below it.
 */
guint document_begin_section(Document *document, int level, const char *parent, const char *anchor,
                             const char *heading);
void document_end_section(Document *document, guint position);

TableRow *table_add_row(Table *table, ShownIn shown_in, const char *name);

/* Fills two fields, from `field` on, with the levels and the change between them. */
void table_row_set_difference(const Table *table, TableRow *row, guint field, double base,
                              double new, Estimate delta);

/* Whether the block has anything to show there. A table without rows has not. */
bool block_is_shown(const Block *block, ShownIn shown_in);

/* Marks a symbol, a path or SQL, for use within any string of a document. */
const char *document_code(Arena *arena, const char *text);

/*
 * The string's printable pieces: prose at even positions, code at odd ones. NULL has none. The
 * caller frees the results of document_split_code, document_plain and document_lines.
 */
GStrv document_split_code(const char *text);
char *document_plain(const char *text); /* the printable pieces, joined */

/* Printable lines, with tabs expanded as PostgreSQL's source expects. */
GStrv document_lines(const char *text);
