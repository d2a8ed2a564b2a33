#include "collector/import/perf/perf_lines.h"

#include "collector/import/spelling.h"

#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/* perf pads an address to 16 columns and a period to 10, which tells them from other numbers. */
enum { ADDRESS_WIDTH = 16, PERIOD_WIDTH = 10, MAX_DIGITS = 18, MAX_WORDS = 24 };

static Chars between(const char *start, const char *end)
{
    return (Chars){start, end - start};
}

/* It does not branch, since digits and letters come in no order that a CPU could guess. */
static bool is_hex(guchar c)
{
    return ((guchar)(c - '0') < 10) | ((guchar)(c - 'a') < 6);
}

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* Where the last " (...)" begins, if the text ends in one. A path may end in " (deleted)". */
static const char *find_object(const char *start, const char *end)
{
    if (end[-1] != ')')
        return NULL;
    for (int wanted = end[-2] == ')' ? 2 : 1; wanted > 0 && end; wanted--)
        end = memrchr(start, '(', end - start);
    return end && end[-1] == ' ' ? end : NULL;
}

/* Nearly all lines begin with a tab and a padded address, which a few vector operations check. */
static bool has_usual_address(Chars line)
{
    const char *field = line.text + 1;
    if (line.length <= ADDRESS_WIDTH + 2 || line.text[0] != '\t' || field[ADDRESS_WIDTH] != ' ')
        return false;
    guchar wrong = !is_hex(field[ADDRESS_WIDTH - 1]);
    for (int i = 0; i < ADDRESS_WIDTH; i++)
        wrong |= !(is_hex(field[i]) | ((field[i] == ' ') & (line.text[i] <= ' ')));
    return !wrong;
}

/* Returns its end, or NULL. */
static const char *take_address(Chars line, guint64 *last_digits)
{
    if (has_usual_address(line)) {
        const char *end = line.text + 1 + ADDRESS_WIDTH;
        memcpy(last_digits, end - sizeof *last_digits, sizeof *last_digits);
        return end;
    }
    const char *digits = skip_blanks(line.text), *at = digits;
    for (; is_hex(*at); at++)
        *last_digits = *last_digits << 8 | (guchar)*at;
    bool fits = at > digits && at - digits <= ADDRESS_WIDTH;
    return fits && (*at == ' ' || *at == '\t') ? at : NULL;
}

bool perf_lines_frame(Chars line, FrameLine *frame)
{
    *frame = (FrameLine){0};
    const char *at = take_address(line, &frame->address), *end = line.text + line.length;
    if (!at)
        return false;
    at = skip_blanks(at);
    const char *open = find_object(at, end);
    if (open) {
        frame->object = spelling_without_offset(between(open + 1, end - 1));
        frame->inlined = open[1] == 'i' && strcmp(open, "(inlined)") == 0;
        for (end = open; end > at && end[-1] == ' ';)
            end--;
    }
    frame->symbol = spelling_without_offset(between(at, end));
    return true;
}

bool perf_lines_is_flat_frame(const char *line)
{
    size_t indent = strspn(line, " ");
    return indent > 0 && indent + strspn(line + indent, HEX_DIGITS) == ADDRESS_WIDTH + 1;
}

typedef struct {
    const char *start;
    const char *end;
    size_t width; /* with the blanks before it */
} PaddedWord;

static PaddedWord word_after(const char *at)
{
    const char *start = skip_blanks(at), *end = start;
    while (*end && *end != ' ' && *end != '\t')
        end++;
    return (PaddedWord){start, end, end - at};
}

static bool is_made_of(PaddedWord word, const char *set)
{
    return word.end > word.start && word.start + strspn(word.start, set) >= word.end;
}

static bool is_number(PaddedWord word)
{
    return is_made_of(word, DIGITS) && word.end - word.start <= MAX_DIGITS;
}

static bool is_padded_address(PaddedWord word)
{
    return word.width > ADDRESS_WIDTH && is_made_of(word, HEX_DIGITS);
}

static bool is_label(PaddedWord word)
{
    return word.end - word.start > 1 && word.end[-1] == ':';
}

static bool is_time(PaddedWord word)
{
    if (!is_label(word))
        return false;
    const char *point = word.start + strspn(word.start, DIGITS);
    return point > word.start && (*point == '.' || *point == ',') &&
           is_made_of((PaddedWord){point + 1, word.end - 1, 0}, DIGITS);
}

static double time_in(PaddedWord word)
{
    double seconds = 0, unit = 1;
    const char *at = word.start;
    for (; g_ascii_isdigit(*at); at++)
        seconds = 10 * seconds + (*at - '0');
    while (g_ascii_isdigit(*++at))
        seconds += (unit *= 0.1) * (*at - '0');
    return MIN(seconds, 1e18);
}

static bool is_cpu(PaddedWord word)
{
    return *word.start == '[' && is_made_of(word, "[]-" DIGITS);
}

static bool is_pid(PaddedWord word)
{
    return is_made_of(word, DIGITS "/-");
}

/* Takes the process and CPU from the end of the words. The rest is the command. */
static void take_command(HeaderLine *header, const PaddedWord *words, int count)
{
    int all = count;
    if (count > 2 && is_made_of(words[count - 1], "KUHGgMESp") && !is_pid(words[count - 1]))
        count -= is_pid(words[count - 2]) || is_cpu(words[count - 2]);
    count -= count > 0 && is_cpu(words[count - 1]);
    count -= count > 0 && is_pid(words[count - 1]);
    if (count > 0)
        header->command = between(words[0].start, words[count - 1].end);
    header->certain |= count < all && header->event.text;
}

/* A tracepoint's fields, or the address of data, may come before the frame. */
static void take_frame(HeaderLine *header, const char *at, const char *end)
{
    const char *found = at;
    for (PaddedWord word = word_after(at); word.end < end; word = word_after(word.end))
        if (is_padded_address(word))
            found = word.start;
    header->has_frame = perf_lines_frame(between(found, end), &header->frame);
}

static void take_period(HeaderLine *header, PaddedWord word)
{
    header->period = g_ascii_strtoll(word.start, NULL, 10);
}

static void take_after_time(HeaderLine *header, const char *at, const char *end)
{
    PaddedWord word = word_after(at), next = word_after(word.end);
    if (is_number(word) && (is_label(next) || word.width <= ADDRESS_WIDTH)) {
        take_period(header, word);
        at = word.end;
        word = next;
    }
    if (is_label(word)) {
        header->event = between(word.start, word.end - 1);
        at = word.end;
    }
    take_frame(header, at, end);
}

/* Without a time between them, a period and a process id differ only in how they are printed. */
static bool ends_in_period(const PaddedWord *words, int count)
{
    if (count == 0 || !is_number(words[count - 1]))
        return false;
    if (words[count - 1].width >= PERIOD_WIDTH || count == 1)
        return words[count - 1].width >= PERIOD_WIDTH;
    PaddedWord before = words[count - 2];
    return is_cpu(before) || (is_pid(before) && before.end - before.start > 2);
}

static void take_without_time(HeaderLine *header, const PaddedWord *words, int count,
                              const char *end)
{
    int before = 0;
    while (before < count && !is_label(words[before]) &&
           !(is_padded_address(words[before]) && words[before].end < end))
        before++;
    if (before < count && is_label(words[before])) {
        header->event = between(words[before].start, words[before].end - 1);
        take_frame(header, words[before].end, end);
    } else if (before < count) {
        take_frame(header, words[before].start, end);
        header->certain = header->has_frame && before > 0;
    }
    header->certain |= header->has_frame && header->frame.object.text;
    if (ends_in_period(words, before))
        take_period(header, words[--before]);
    take_command(header, words, before);
}

HeaderLine perf_lines_header(Chars line)
{
    HeaderLine header = {.period = -1};
    const char *at = line.text, *end = line.text + line.length;
    PaddedWord words[MAX_WORDS];
    int count = 0;
    for (; at < end && count < MAX_WORDS; at = words[count++].end) {
        words[count] = word_after(at);
        if (is_time(words[count])) {
            header.has_time = header.certain = true;
            header.time = time_in(words[count]);
            take_command(&header, words, count);
            take_after_time(&header, words[count].end, end);
            return header;
        }
    }
    take_without_time(&header, words, count, end);
    return header;
}

void perf_lines_fact(const char *line, Dict *facts)
{
    static const DictEntry known[] = {{"# hostname : ", "host"},
                                      {"# cpudesc : ", "CPU"},
                                      {"# os release : ", "kernel"},
                                      {"# cmdline : ", "command"}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(line, known[i].name) && !dict_get(facts, known[i].value))
            dict_set(facts, known[i].value, line + strlen(known[i].name));
}
