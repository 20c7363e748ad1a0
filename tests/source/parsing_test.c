/* The front end reads a unit as its command has the game's compiler read it. */
#include "source/asking.h"

/* The file must parse without an error. */
static void expect_clean(struct rig *rig, const char *file, const char *command_line) {
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, file, command_line);
    assert_string_equal(ask_errors(&asking, NULL), "");
    asking_deinit(&asking);
}

GAME_TEST(unsaved_texts_stand_in_for_their_files, 0) {
    rig_write(rig, "game.c", "int saved;\n");
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, "game.c", "gcc -c game.c");
    assert_string_equal(ask_errors(&asking, "#include <stddef.h>\nsize_t a = b;\n"),
                        "game.c:2:12: use of undeclared identifier 'b'\n");
    assert_string_equal(ask_errors(&asking, "#include <stddef.h>\nsize_t a = 1;\n"), "");
    assert_string_equal(ask_errors(&asking, NULL), "");
    asking_deinit(&asking);
}

GAME_TEST(a_header_of_the_same_size_is_not_taken_from_the_preamble, 0) {
    rig_write(rig, "include/size.h", "#define SIZE 1\n");
    rig_write(rig, "game.c", "#include \"size.h\"\n_Static_assert(SIZE == 1, \"other\");\n");
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, "game.c", "gcc -I./include/../include -c game.c");
    for (int size = 1; size <= 3; size++) {
        struct file_text header = {rig_path(rig, "include/size.h"), rig_format(rig, "#define SIZE %d\n", size)};
        asking_begin(&asking, &(struct question){.texts = &header, .text_count = 1});
        const char *errors = describe_errors(&asking, asking_await(&asking));
        if (size == 1)
            assert_string_equal(errors, "");
        else
            expect_contains(rig, errors, rig_format(rig, "'%d == 1'", size));
    }
    asking_deinit(&asking);
}

GAME_TEST(flags_that_decide_the_meaning_are_kept, 0) {
    rig_write(rig, "a/first.h", "enum small { ONE };\n");
    rig_write(rig, "b/second.h", "#define SECOND\n");
    rig_write(rig, "c/third.h", "#define THIRD\n");
    rig_write(rig, "forced.h", "#define FORCED\n");
    rig_write(rig, "forced.h.gch", "stale");
    rig_write(rig, "game.c",
              "#include <first.h>\n#include <second.h>\n#include <third.h>\n"
              "_Static_assert(sizeof(enum small) == 1 && (char)-1 > 0 && LEVEL == 3, \"\");\n"
              "#if !defined FORCED || !defined __AVX2__ || !defined __OPTIMIZE__ || __STDC_VERSION__ != 201112\n"
              "#error\n#endif\n");
    expect_clean(rig, "game.c",
                 "env CPATH=c gcc -Ia -isystem b -D LEVEL=3 -include forced.h -fshort-enums -funsigned-char -mavx2 -O2 "
                 "-std=gnu11 -c game.c");
}

GAME_TEST(flags_that_only_gcc_knows_are_dropped, 0) {
    rig_write(rig, "game.cpp", "#include <vector>\nstd::vector<int> scores;\n");
    expect_clean(
        rig, "game.cpp",
        "g++ -fno-ipa-ra -fconcepts-diagnostics-depth=2 -Wlogical-op -Werror -mno-fancy-math-387 "
        "-maccumulate-outgoing-args --param max-inline-insns-auto=9 -specs=x.specs -march=nano-x4 -c game.cpp");
}

GAME_TEST(what_gcc_only_warns_of_is_no_error, 0) {
    rig_write(rig, "game.c", "count;\nint *frame(void) { undeclared(); if (count) return; return 3; }\n");
    expect_clean(rig, "game.c", "gcc -c game.c");
    rig_write(rig, "game.cpp", "int f(double d) { register int a[] = {d}; return *a; }\n");
    expect_clean(rig, "game.cpp", "g++ -c game.cpp");
}

GAME_TEST(the_command_decides_the_language, 0) {
    rig_write(rig, "game.c", "template <class T> T twice(T x) { return x + x; }\n");
    expect_clean(rig, "game.c", "g++ -c game.c");
}

GAME_TEST(a_source_that_is_a_link_finds_the_headers_beside_the_link, 0) {
    rig_write(rig, "shared/game.c", "#include \"config.h\"\nint a = LEVEL;\n");
    rig_write(rig, "port/config.h", "#define LEVEL 1\n");
    rig_shell(rig, 0, "ln -s ../shared/game.c port/game.c");
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, "shared/game.c", "gcc -c port/game.c");
    assert_string_equal(ask_errors(&asking, "#include \"config.h\"\nint a = LEVEL + b;\n"),
                        "game.c:2:17: use of undeclared identifier 'b'\n");
    asking_deinit(&asking);
}

GAME_TEST(odd_paths_and_line_ends_keep_their_places, 0) {
    rig_name_folder(rig, "mon jeu d'été");
    rig_write(rig, "en-têtes/a b.h", "\xEF\xBB\xBF#define A 1\r\n");
    rig_write(rig, "scène 1.c", "");
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, "scène 1.c", "gcc -Ien-têtes -c 'scène 1.c'");
    for (int i = 0; i < 2; i++) /* the second time on the preamble */
        assert_string_equal(
            ask_errors(&asking,
                       rig_format(rig, "\xEF\xBB\xBF#include \"a b.h\"\r\n\r\n/* é */ int a%d = A + b;\r\n", i)),
            "scène 1.c:3:23: use of undeclared identifier 'b'\n");
    asking_deinit(&asking);
}

GAME_TEST(there_is_no_limit_to_errors, 0) {
    const char *text = "#include \"absent.h\"\n";
    for (int i = 0; i < 40; i++)
        text = rig_format(rig, "%sint a%d = b%d;\n", text, i, i);
    rig_write(rig, "game.c", text);
    struct asking asking;
    asking_init(&asking, rig, 0);
    asking_select(&asking, "game.c", "gcc -fmax-errors=1 -c game.c");
    expect_contains(rig, ask_errors(&asking, NULL), "'b39'");
    asking_deinit(&asking);
}
