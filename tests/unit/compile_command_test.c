/* Taking a build's command lines and dependency files apart. */
#include "base/file.h"
#include "base/memory.h"
#include "build/compile/command.h"
#include "build/compile/depfile.h"
#include "build/compile/words.h"
#include "support/rig.h"

#include <stdlib.h>
#include <string.h>

static void expect_joined(const struct string_list *words, const char *expected) {
    struct buffer joined = {0};
    for (size_t i = 0; i < words->count; i++)
        buffer_format(&joined, "%s%s", i ? "|" : "", words->items[i]);
    assert_string_equal(buffer_string(&joined), expected);
    buffer_deinit(&joined);
}

static void expect_words(const char *line, enum quoting quoting, const char *expected) {
    struct string_list words = {0};
    assert_true(words_split(line, quoting, &words));
    expect_joined(&words, expected);
    list_deinit(&words, free);
}

TEST(a_command_is_split_as_a_shell_would_and_nothing_is_expanded) {
    expect_words(" cc\t-DA=\\\"b\\ c\\\" '-DD=\"e\\n\"' \"-DF=\\\"g\\n\\\"\" '' ", QUOTING_SHELL,
                 "cc|-DA=\"b c\"|-DD=\"e\\n\"|-DF=\"g\\n\"|");
    expect_words("$(id) `id` $HOME \\\n a;b", QUOTING_SHELL, "$(id)|`id`|$HOME|a;b");
    expect_words("-I\"my headers\"\r\n'a\\'b'\r\n", QUOTING_RESPONSE, "-Imy headers|a'b");
    struct string_list words = {0};
    assert_false(words_split("cc 'open", QUOTING_SHELL, &words));
    list_deinit(&words, free);
}

static const char *expand(struct rig *rig, const char *line) {
    struct string_list words = {0};
    words_split(line, QUOTING_SHELL, &words);
    char *problem = words_expand_response_files(&words, rig->folder);
    const char *result = problem ? rig_format(rig, "%s", problem) : "";
    for (size_t i = 0; !problem && i < words.count; i++)
        result = rig_format(rig, "%s<%s>", result, words.items[i]);
    free(problem);
    list_deinit(&words, free);
    return result;
}

GAME_TEST(response_files_nest_within_limits, GCC) {
    rig_write(rig, "outer", "\xEF\xBB\xBF-DA @inner\r\n-DC\r\n");
    rig_write(rig, "inner", "'-DB=1 2'");
    rig_write(rig, "loop", "@loop @loop");
    assert_string_equal(expand(rig, "cc @outer -c"), "<cc><-DA><-DB=1 2><-DC><-c>");
    expect_contains(rig, expand(rig, "cc @loop"), "nest more than 16 deep");
    expect_contains(rig, expand(rig, "cc @absent"), "absent can't be read");
    expect_contains(rig, expand(rig, "cc @/dev/zero"), "exceed 16 MB");
    /* Ten to the twelfth words, within the depth. */
    for (int level = 0; level < 12; level++) {
        const char *text = "";
        for (int i = 0; i < 10; i++)
            text = rig_format(rig, "%s @%d", text, level + 1);
        rig_write(rig, rig_format(rig, "%d", level), text);
    }
    rig_write(rig, "12", "");
    expect_contains(rig, expand(rig, "cc @0"), "more than 1000 response files");
}

static struct command *parse(const char *line) {
    struct string_list words = {0};
    words_split(line, QUOTING_SHELL, &words);
    struct command *command = command_create(&words, "/game/build", "/game/build/a.c");
    list_deinit(&words, free);
    return command;
}

static void expect_command(const char *line, const char *compiler, const char *flags) {
    struct command *command = parse(line);
    assert_non_null(command);
    assert_string_equal(command->compiler, compiler);
    assert_string_equal(command->source, "a.c");
    expect_joined(&command->flags, flags);
    command_release(command);
}

TEST(launchers_are_passed_over) {
    expect_command("ccache gcc -O2 -c a.c", "gcc", "-O2");
    expect_command("/usr/bin/env -u X A=1 sccache /opt/bin/clang-19 -c a.c", "/opt/bin/clang-19", "");
    expect_command("cmake -E env A=1 distcc x86_64-linux-gnu-gcc-12 -c a.c", "x86_64-linux-gnu-gcc-12", "");
    expect_command("icecc ./our-compiler -DX a.c", "./our-compiler", "-DX");
    expect_command("zig cc -DX a.c", "zig", "cc|-DX");
    assert_null(parse("ccache"));
    struct command *command = parse("env CPATH=/x ccache cc -c a.c");
    expect_joined(&command->environment, "CPATH=/x");
    command_release(command);
}

TEST(only_what_decides_the_code_is_kept) {
    expect_command("cc -I inc -isystem sys -D X=1 -Werror -MD -MT a.o -MF a.d -o a.o -c b.c a.c", "cc",
                   "-I|inc|-isystem|sys|-D|X=1|-Werror");
    expect_command("cc -g3 -gsplit-dwarf -flto=auto --coverage -save-temps=obj -fdebug-prefix-map=/=x -pthread a.c",
                   "cc", "-pthread");
    expect_command("cc a.c b.o -L lib -lm -Wl,-z,now -Xlinker -E -shared -fPIC -ffile-prefix-map=/game=.", "cc",
                   "-fPIC|-fmacro-prefix-map=/game=.");
    expect_command("clang -Xclang -fcolor -mllvm -opt -fcolor-diagnostics -c -- a.c", "clang",
                   "-Xclang|-fcolor|-mllvm|-opt");
    expect_command("clang -gcc-toolchain /gcc --gcc-toolchain=/gcc --include-directory inc a.c", "clang",
                   "-gcc-toolchain|/gcc|--gcc-toolchain=/gcc|--include-directory|inc");
}

TEST(outputs_and_forced_headers_are_recorded) {
    struct command *command =
        parse("clang -Winvalid-pch -Xclang -include-pch -Xclang p.h.pch -Xclang -include -Xclang p.h -include q.h "
              "-MMD -oobj/a.o -c a.c");
    assert_string_equal(command->precompiled, "p.h.pch");
    expect_joined(&command->includes, "p.h|q.h");
    assert_int_equal(command->flags.count, 0);
    assert_string_equal(command->output, "/game/build/obj/a.o");
    assert_string_equal(command->depfile, "/game/build/obj/a.d");
    assert_true(command->omits_system);
    command_release(command);
}

TEST(the_language_follows_the_driver_and_a_borrower_keeps_its_own) {
    struct command *command = parse("g++ -std=c++20 -Woverloaded-virtual -DX -c a.c");
    assert_int_equal(command->language, LANGUAGE_CXX);
    command_release(command);
    command = parse("gcc -std=c11 -Wstrict-prototypes -DX -c a.c");
    struct command *borrowed = command_borrow(command, "/game/new.cpp");
    assert_int_equal(borrowed->language, LANGUAGE_CXX);
    expect_joined(&borrowed->flags, "-DX");
    command_release(borrowed);
    command_release(command);
}

TEST(a_dependency_file_gives_the_prerequisites_of_its_first_rule) {
    struct string_list files = {0};
    depfile_parse("a.o a.d: ../my\\ game/a.c \\\r\n  a\\#1.h $$5.h c:d.h back\\slash.h\\\n last.h\r\n\na\\#1.h:\n",
                  &files);
    expect_joined(&files, "../my game/a.c|a#1.h|$5.h|c:d.h|back\\slash.h|last.h");
    list_deinit(&files, free);
    depfile_parse("no rule \\", &files);
    assert_int_equal(files.count, 0);
}

GAME_TEST(modules_are_dropped_for_a_file_that_uses_none, GCC) {
    rig_write(rig, "plain.modmap", "$root .\n");
    rig_write(rig, "user.modmap", "$root .\nphysics CMakeFiles/game.dir/physics.gcm\n");
    for (const char *const *name = (const char *[]){"plain", "user", "missing", NULL}; *name; name++) {
        struct string_list words = {0};
        words_split(rig_format(rig, "g++ -fmodules-ts -fmodule-mapper=%s.modmap -fdeps-format=p1689r5 -c a.cpp", *name),
                    QUOTING_SHELL, &words);
        struct command *command = command_create(&words, rig->folder, rig_path(rig, "a.cpp"));
        assert_int_equal(command->flags.count, string_equal(*name, "plain") ? 0 : 2);
        command_release(command);
        list_deinit(&words, free);
    }
}
