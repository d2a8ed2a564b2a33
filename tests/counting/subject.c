/* Does known work a thousand times. Its argument is the offset of a string within a page. */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline, used)) static

static _Alignas(4096) char bytes[96 * 1024];
static char name[64];

APART void twenty(void)
{
    __asm__ __volatile__(".rept 19; nop; .endr");
}

APART void twice(void)
{
    twenty();
    twenty();
}

APART void clear(void)
{
    memset(bytes, 0, sizeof bytes); /* NOLINT: the call is what is counted */
}

APART void copy(const char *text)
{
    strncpy(name, text, sizeof name - 1); /* NOLINT: likewise */
}

APART void pgstat_flush_pending_entries(void)
{
    twenty();
}

int main(int argc, char **argv)
{
    char *text = bytes + strtol(argv[argc - 1], NULL, 10);
    for (int i = 0; i < 1000; i++) {
        twice();
        twenty();
        clear();
        for (int letter = 0; letter < 20; letter++)
            text[letter] = 'a';
        copy(text);
        pgstat_flush_pending_entries();
    }
    return 0;
}
