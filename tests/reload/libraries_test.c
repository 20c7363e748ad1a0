/* The first use of something that the linker left out of the game. */
#include "support/rig.h"

static void write_build(struct rig *rig, const char *library_steps, const char *link_flags) {
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "cd build\n%s\n$CC $FLAGS -c ../game.c ../main.c\n"
                         "$CC game.o main.o -Lvendor -Wl,--as-needed %s $LIBS -o game\n",
                         library_steps, link_flags));
    rig_write(rig, "build/Makefile", rig_format(rig, "LDLIBS = -Lvendor %s\n", link_flags));
    rig_write(rig, "build/vendor/.keep", "");
    rig_write(rig, "build/compile_commands.json",
              rig_format(rig,
                         "[{\"directory\": \"%s/build\", \"file\": \"../game.c\", \"command\": \"%s -c ../game.c\"}]",
                         rig->folder, rig->cc));
}

GAME_TEST(a_shared_library_that_was_not_needed_is_loaded, GCC | CLANG | RUN) {
    rig_write(rig, "dice.c", "int roll(void) { static int last; return last += 3; }\n");
    rig_write(rig, "game.c", "#include <stdio.h>\nint roll(void);\nvoid frame(void) { printf(\"a %d\", 0); }\n");
    write_build(rig, "$CC -shared -fPIC ../dice.c -o vendor/libdice.so", "-ldice");
    rig_start(rig);
    expect_frame(rig, "a 0");
    expect_applied(rig, "game.c", ", 0", ", roll()", "a 3");
    expect_applied(rig, "game.c", "\"a", "\"b", "b 6");
}

GAME_TEST(a_member_of_a_prebuilt_archive_shares_the_state_of_those_linked, GCC | CLANG | RUN) {
    rig_write(rig, "used.c", "int world;\nint used(void) { return ++world; }\n");
    rig_write(rig, "spare.c",
              "extern int world;\nint used(void), other(void);\n"
              "int spare(void) { static int calls; used(); return 100 * world + ++calls + other(); }\n");
    rig_write(rig, "other.c", "int other(void) { return 10; }\n");
    rig_write(rig, "game.c",
              "#include <stdio.h>\nint used(void), spare(void);\n"
              "void frame(void) { printf(\"a %d\", used()); }\n");
    write_build(rig,
                "$CC -O2 -fPIC -c ../used.c ../spare.c ../other.c && ar rc vendor/libparts.a used.o spare.o other.o",
                "-lparts");
    rig_start(rig);
    expect_frame(rig, "a 1");
    expect_applied(rig, "game.c", ", used()", ", spare()", "a 211");
    expect_applied(rig, "game.c", "\"a", "\"b", "b 312");
}
