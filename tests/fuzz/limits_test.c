/* Input past the limits of docs/limits.md is refused with the reason, by a bridge that has little memory and time. */
#include "base/buffer.h"
#include "support/rig.h"

#include <string.h>

/* AddressSanitizer reserves terabytes of addresses. */
#ifdef GRAFT_SANITIZE
#define CAP_MEMORY "true"
#else
#define CAP_MEMORY "ulimit -S -d 131072"
#endif

static const char counter[] = "#include <stdio.h>\nvoid frame(void) { static int n; printf(\"%d\", ++n); }\n";

static void cap(struct rig *rig) {
    rig_wrap_graft(rig, "capped", CAP_MEMORY "\nulimit -t 10\n");
}

GAME_TEST(a_message_that_is_too_long_or_too_deep_ends_the_adapter, GCC) {
    cap(rig);
    static const char *const cases[][2] = {
        {"printf 'Content-Length: 67108865\\r\\n\\r\\n'; cat /dev/zero", "longer than the limit of 64 MiB"},
        {"printf 'Content-Length: 99999999999999999999999\\r\\n\\r\\n'; cat /dev/zero", "limit of 64 MiB"},
        {"cat /dev/zero", "header is longer than the limit of 1 KiB"},
        {"printf 'Content-Length: 9000000\\r\\n\\r\\n'; tr '\\0' [ </dev/zero", "nested more than 1,000 deep"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_contains(rig, rig_shell(rig, 1, "{ %s; } | \"$GRAFT\" dap", cases[i][0]), cases[i][1]);
}

static void expect_database_refused(struct rig *rig, const char *making, const char *reason) {
    rig_shell(rig, 0, "rm -f big.json; %s", making);
    expect_contains(rig, rig_shell(rig, 0, "\"$GRAFT\" doctor --compile-commands big.json build/game || true"), reason);
}

GAME_TEST(a_database_that_is_too_large_or_too_deep_is_refused, GCC) {
    rig_write(rig, "game.c", counter);
    rig_build(rig);
    cap(rig);
    expect_database_refused(rig, "truncate --size 257M big.json", "over the limit of 256 MB");
    expect_database_refused(rig, "head -c 9000000 /dev/zero | tr '\\0' [ >big.json", "not valid JSON");
}

GAME_TEST(response_files_that_never_end_are_refused, GCC) {
    rig_write(rig, "game.c", counter);
    rig_build(rig);
    cap(rig);
    const char *database = "echo '[{\"file\": \"game.c\", \"command\": \"cc @flags -c game.c\"}]' >big.json";
    expect_database_refused(rig, rig_format(rig, "%s; echo @flags @flags >flags", database), "nest more than 16 deep");
    expect_database_refused(rig, rig_format(rig, "%s; truncate --size 1G flags", database), "exceed 16 MB");
}

GAME_TEST(a_path_of_a_megabyte_is_no_file, GCC) {
    rig_write(rig, "game.c", counter);
    rig_build(rig);
    cap(rig);
    expect_database_refused(rig,
                            "{ printf '[{\"command\": \"cc\", \"file\": \"'; yes a/ | head -n 500000 | tr -d '\\n';"
                            " echo '\"}]'; } >big.json",
                            "not-in-database");
}

/* The game has struct level0, which holds level1 by value, and so on; the innermost has the count. */
static void start_nested(struct rig *rig, int depth) {
    struct buffer text = {0};
    buffer_format(&text, "#include <stdio.h>\nstruct level%d { int count; };\n", depth);
    for (int i = depth; i-- > 0;)
        buffer_format(&text, "struct level%d { struct level%d in; };\n", i, i + 1);
    buffer_format(&text, "static struct level0 top;\nvoid frame(void) { printf(\"old %%d\", ++top");
    for (int i = 0; i < depth; i++)
        buffer_format(&text, ".in");
    buffer_format(&text, ".count); }\n");
    rig_write(rig, "game.c", text.bytes);
    buffer_deinit(&text);
    rig_build(rig);
    cap(rig);
    rig_start(rig);
    expect_frame(rig, "old 1");
}

GAME_TEST(types_nested_up_to_the_limit_migrate, GCC) {
    start_nested(rig, 60);
    expect_applied(rig, "game.c", "int count;", "int added, count;", "old 2");
}

static void expect_layout_fixed(struct rig *rig, int depth) {
    start_nested(rig, depth);
    rig_edit(rig, "game.c", "old", "new");
    expect_edit(rig, "game.c", "int count;", "int count, other;", "refused");
    expect_diagnostic(rig, .message = "nest more than 64 deep");
    expect_frame(rig, "old 2");
    expect_edit(rig, "game.c", "int count, other;", "float count;", "refused");
    expect_diagnostic(rig, .message = "nest more than 64 deep");
    expect_applied(rig, "game.c", "float count;", "int count;", "new 3");
}

GAME_TEST(past_the_limit_code_reloads_and_layouts_are_refused, GCC | CLANG) {
    expect_layout_fixed(rig, 70);
}

GAME_TEST(far_past_the_limit_code_reloads_and_layouts_are_refused, GCC) {
    expect_layout_fixed(rig, 1000);
}
