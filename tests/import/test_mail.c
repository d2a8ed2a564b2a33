/* Saved mails and mailboxes. */
#include "tests/import/fixture.h"

#include <string.h>

#define HEADER "From: one@example.org\nSubject: figures\nMIME-Version: 1.0\n"
#define MULTIPART HEADER "Content-Type: multipart/mixed; boundary=b\n\n--b\n\n"
#define END "--b--\n"
#define LISTING                                                                                    \
    "    41.00%  postgres         postgres                          [.] ExecParallelHashJoin\n"    \
    "     7.50%  postgres         postgres                          [.] Key::operator=\n"

static void append_base64(GString *mail, const char *data, size_t size)
{
    g_autofree char *digits = g_base64_encode((const guchar *)data, size);
    for (size_t at = 0; at < strlen(digits); at += 76)
        g_string_append_printf(mail, "%.76s\n", digits + at);
}

static void attach(GString *mail, const char *name, const char *data, size_t size)
{
    g_string_replace(mail, END, "", 0);
    g_string_append_printf(mail,
                           "\n--b\nContent-Type: application/octet-stream; name=\"%s\"\n"
                           "Content-Transfer-Encoding: base64\n\n",
                           name);
    append_base64(mail, data, size);
    g_string_append(mail, END);
}

/* Escapes any byte that it likes, and breaks lines at `width`. */
static void append_quoted(GString *mail, const char *text, int width, GRand *rand)
{
    for (int column = 0; *text; text++) {
        if (*text == '\n') {
            g_string_append_c(mail, '\n');
            column = 0;
            continue;
        }
        if (column >= width) {
            g_string_append(mail, "=\n");
            column = 0;
        }
        bool escapes = *text == '=' || *text < 0 || (rand && g_rand_int_range(rand, 0, 9) == 0);
        g_string_append_printf(mail, escapes ? "=%02X" : "%c", (guchar)*text);
        column += escapes ? 3 : 1;
    }
}

TEST(a_mailbox_is_one_text_in_which_a_quoted_run_counts_once)
{
    const Imported *imported = read_sample("saved_mail/thread.mbox");
    assert_string_equal(imported->format, "pgbench output");
    assert_int_equal(imported->runs->len, 2);
    assert_true(run_at(imported, 0)->tps == 1234.5 && run_at(imported, 0)->clients == 4);
    assert_true(run_at(imported, 1)->tps == 987.25);
}

TEST(a_listing_is_the_same_however_it_was_encoded)
{
    const char *plain = stacks_of(profile_at(read_text(LISTING), 0));
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 60; trial++) {
        g_autoptr(GString) mail = g_string_new(HEADER);
        g_string_append_printf(mail, "Content-Transfer-Encoding: %s\n\n",
                               trial % 10 ? "Quoted-Printable" : "base64");
        if (trial % 10)
            append_quoted(mail, LISTING, g_rand_int_range(rand, 5, 74), rand);
        else
            append_base64(mail, LISTING, strlen(LISTING));
        g_string_replace(mail, "\n", (const char *[]){"\n", "\r\n", "  \n", "\r"}[trial / 3 % 4],
                         0);
        assert_string_equal(stacks_of(profile_at(read_text(mail->str), 0)), plain);
    }
}

TEST(text_without_its_header_is_decoded_only_if_all_of_it_is_encoded)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_quoted(text, LISTING, 75, NULL);
    assert_near(self_pct(profile_at(read_text(text->str), 0), "ExecParallelHashJoin"), 41, 1e-6);
    assert_contains(refusal(g_string_prepend(text, "With jit=on:\n")->str), "quoted-printable");
}

TEST(the_one_part_with_figures_is_read)
{
    g_autoptr(GString) stacks = g_string_new("main;sort 3\nmain;scan 1\n");
    g_autoptr(GString) packed = gzipped(stacks);
    g_autoptr(GString) mail = g_string_new(MULTIPART "The stacks are attached.\n");
    attach(mail, "load.sql", "SELECT 1;\n", strlen("SELECT 1;\n"));
    assert_contains(refusal(mail->str), "no format");
    attach(mail, "old.gz", packed->str, packed->len);
    assert_near(self_pct(profile_at(read_text(mail->str), 0), "sort"), 75, 1e-6);
    attach(mail, "new.txt", stacks->str, stacks->len);
    assert_contains(refusal(mail->str), "several parts, which may be unlike: old.gz, new.txt");

    assert_contains(refusal(MULTIPART "a;b 1\na;c x 2.5\n" END), "f: its text:2: expected");
    assert_contains(refusal(MULTIPART "a;b 1\n"), "cut short");
    assert_contains(
        warnings_of(read_text("See below.\nContent-Transfer-Encoding: base64\n\ntps = 5.0\n")),
        "not decoded");
    assert_contains(refusal(HEADER "Content-Type: text/html\nContent-Transfer-Encoding: "
                                   "quoted-printable\n\n<p>tps =3D 5.0</p>\n"),
                    "no plain text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mailbox_is_one_text_in_which_a_quoted_run_counts_once),
        cmocka_unit_test(a_listing_is_the_same_however_it_was_encoded),
        cmocka_unit_test(text_without_its_header_is_decoded_only_if_all_of_it_is_encoded),
        cmocka_unit_test(the_one_part_with_figures_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
