/* Reading C text and compilers' messages. */
#include "base/memory.h"
#include "build/compile/messages.h"
#include "build/compile/messages_place.h"
#include "build/compile/preamble/outline.h"
#include "build/new_files/definitions.h"
#include "support/rig.h"

#include <stdlib.h>
#include <string.h>

static struct command *create_command(void) {
    struct string_list words = {0};
    list_push(&words, "cc");
    struct command *command = command_create(&words, "/game", "/game/a.c");
    list_clear(&words);
    return command;
}

/* The body that is left by the longest preamble, which must be `expected`; null for none. Returns its key. */
static uint64_t expect_body(const char *text, const char *expected) {
    struct command *command = create_command();
    struct outline outline;
    struct buffer body = {0};
    outline_init(&outline, command, text);
    size_t count = outline.cuts.count;
    assert_int_equal(count > 0, expected != NULL);
    uint64_t key = count ? outline.cuts.items[count - 1].key : 0;
    if (count) {
        outline_body(&outline, command, outline.cuts.items[count - 1].offset, &body);
        assert_string_equal(buffer_string(&body), expected);
    }
    buffer_deinit(&body);
    outline_deinit(&outline);
    command_release(command);
    return key;
}

TEST(a_preamble_ends_at_the_last_leading_include_outside_conditionals) {
    expect_body("#define A\n#include <a.h> /* two\nlines */\n#define TUNED 1\nint a;\n",
                "\n\n\n#define TUNED 1\nint a;\n");
    expect_body("#ifdef A\n#include <a.h>\n#endif\nint a;\n#include <b.h>\n", "\n\n\nint a;\n#include <b.h>\n");
    expect_body("#include <a.h>\n#ifdef A\n#include <b.h>\nint a;\n#endif\n",
                "\n#ifdef A\n#include <b.h>\nint a;\n#endif\n");
    expect_body("#include <a.h>\n#pragma pack(1)\n#include <b.h>\n", "\n#pragma pack(1)\n#include <b.h>\n");
    expect_body("#include <a.h>\n#include \"part.c\"\n", "\n#include \"part.c\"\n");
    expect_body("#include <a.h>\nchar *s = R\"x(\n#include S\n)x\"; // \\\n#include S\n",
                "\nchar *s = R\"x(\n#include S\n)x\"; // \\\n#include S\n");
}

TEST(a_file_that_depends_on_its_place_has_no_preamble) {
    expect_body("int a;\n#include <a.h>\n", NULL);
    expect_body("#include <a.h>\n#include HEADER\n", NULL);
    expect_body("#include <a.h>\n#if __has_include(\"b.h\")\n#endif\n", NULL);
    expect_body("#include <a.h>\nchar a[] = {\n#embed \"a.png\"\n};\n", NULL);
}

TEST(comments_do_not_keep_units_from_sharing_a_preamble) {
    uint64_t key = expect_body("#include <a.h>\nint a;", "\nint a;");
    assert_int_equal(expect_body("/* Another file. */\n\n#include <a.h>\nint b;", "\n\n\nint b;"), key);
    assert_int_not_equal(expect_body("#define B\n#include <a.h>\n", "\n\n"), key);
}

TEST(definitions_are_told_from_declarations_and_uses) {
    static const char text[] = "#define IN_MACRO int in_macro(void) {}\n"
                               "extern int declared; int prototype(int parameter);\n"
                               "static int hidden(void) { int local; return called(); }\n"
                               "int first = other, table[SIZE] = {1}; // int comment(void) {}\n"
                               "extern \"C\" { int function(int (*callback)(void)) { return 1; } }\n";
    static const char *const defined[] = {"first", "table", "function"};
    static const char *const others[] = {"in_macro", "declared", "prototype", "parameter", "hidden",  "local",
                                         "called",   "other",    "SIZE",      "comment",   "callback"};
    for (size_t i = 0; i < sizeof defined / sizeof *defined; i++)
        assert_true(text_defines(text, defined[i]));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_false(text_defines(text, others[i]));
}

static void expect_messages(const char *output, const char *expected) {
    struct diagnostic_list messages = {0};
    struct buffer found = {0};
    messages_read(output, &messages);
    for (size_t i = 0; i < messages.count; i++) {
        const struct diagnostic *message = messages.items[i];
        struct location at = message->location;
        buffer_format(&found, "%s %s:%d:%d-%d %s +%zu\n", message->severity == SEVERITY_ERROR ? "E" : "W",
                      at.file ? at.file : "", at.line, at.column, at.end_column, message->message,
                      message->notes.count);
    }
    assert_string_equal(buffer_string(&found), expected);
    buffer_deinit(&found);
    list_deinit(&messages, diagnostic_destroy);
}

TEST(sarif_is_read_without_its_escapes) {
    expect_messages("{\"runs\": [{\"results\": [{\"ruleId\": \"-Wx\", \"level\": \"warning\","
                    "\"message\": {\"text\": \"expected '}}' after \\\\[1\\\\]\"},"
                    "\"locations\": [{\"physicalLocation\": {\"artifactLocation\": {\"uri\": \"../a.c\"},"
                    "\"region\": {\"startLine\": 2, \"startColumn\": 3, \"endColumn\": 5}}}],"
                    "\"relatedLocations\": [{\"message\": {\"text\": \"here\"}}]}]}]}\n",
                    "W ../a.c:2:3-5 expected '}' after [1] [-Wx] +1\n");
}

GAME_TEST(terminal_columns_become_utf16_units, GCC) {
    rig_write(rig, "a.c", "\n\t/* é😀 */ int a = oops;\n");
    struct command *command = create_command();
    struct diagnostic_list messages = {0};
    struct location *place = &diagnostic_add(&messages, DIAGNOSTIC_COMPILE_ERROR,
                                             (struct location){rig_path(rig, "a.c"), 2, 27, 2, 31}, "bad")
                                  ->location;
    messages_place(&messages, &(struct message_origin){command, rig->folder, "/scratch", .counts_cells = true});
    assert_int_equal(place->column, 20);
    assert_int_equal(place->end_column, 24);
    list_deinit(&messages, diagnostic_destroy);
    command_release(command);
}

TEST(lines_of_text_are_read_among_json) {
    expect_messages("[]\nIn file included from a.c:1:\n"
                    "x:1.c:3:9:{3:5-3:8}{3:11-3:14}: error: bad operands\nb.h:1:1: note: here\n"
                    "a.c:7: Error: no such instruction\ngcc: fatal error: Killed\n[not json\n1 error generated.\n",
                    "E x:1.c:3:5-14 bad operands +1\nE a.c:7:1-0 no such instruction +0\nE :1:1-0 Killed +0\n");
}

TEST(a_flood_of_warnings_is_cut_but_hides_no_error) {
    struct buffer output = {0};
    for (int i = 0; i < 2 * MESSAGE_LIMIT; i++)
        buffer_format(&output, "a.c:%d:1: warning: idle\n", i + 1);
    buffer_format(&output, "a.c:1:1: error: bad\n");
    struct diagnostic_list messages = {0};
    messages_read(buffer_string(&output), &messages);
    assert_int_equal(messages.count, MESSAGE_LIMIT + 1);
    assert_true(diagnostics_have_error(&messages));
    list_deinit(&messages, diagnostic_destroy);
    buffer_deinit(&output);
}
