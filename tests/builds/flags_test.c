/* Flags that change what the image shows of its sources. */
#include "support/rig.h"

static void start_with(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_write(rig, "game.c",
              "#include <stdio.h>\nint used(void), unused(void);\nint (*stored)(void) = used;\n"
              "void frame(void) { printf(\"%d\", stored()); }\n");
    rig_write(rig, "count.c",
              "static int total;\nint used(void) { return total += 1; }\nint unused(void) { return -total; }\n");
    rig_start(rig);
    expect_frame(rig, "1");
}

static void expect_edits_to_apply(struct rig *rig) {
    rig_edit(rig, "count.c", "+= 1", "+= 10");
    expect_save(rig, "reloaded");
    expect_frame(rig, "11");
    rig_edit(rig, "count.c", "+= 10", "+= 100");
    expect_save(rig, "reloaded");
    expect_frame(rig, "111");
}

GAME_TEST(the_sanitizers_leave_room, GCC | CLANG | RUN | DAP) {
    start_with(rig, "-fsanitize=address,undefined -fno-sanitize-recover=all");
    expect_edits_to_apply(rig);
    rig_graft(rig, 0, "reload --all");
    expect_event(rig, "reloaded");
    expect_frame(rig, "211");
    rig_quit(rig);
}

GAME_TEST(sources_are_found_behind_a_prefix_map, GCC | CLANG) {
    start_with(rig, rig_format(rig, "-ffile-prefix-map=%s=.", rig->folder));
    expect_edits_to_apply(rig);
    rig_shell(rig, 1, "cd / && $GRAFT doctor $ROOT/build/game | grep debug-info-missing");
}

GAME_TEST(a_function_that_the_linker_collected_can_be_called, GCC | CLANG) {
    rig->libs = "-Wl,--gc-sections";
    start_with(rig, "-ffunction-sections -fdata-sections");
    rig_edit(rig, "game.c", ", stored()", ", unused()");
    expect_save(rig, "reloaded");
    expect_frame(rig, "-1");
}

GAME_TEST(a_file_that_is_linked_twice_gets_each_its_own_command, GCC | CLANG) {
    rig_write(rig, "twice.c", "static int total;\nint NAME(void) { return total += STEP; }\n");
    rig_write(rig, "main.c",
              "#include <graft.h>\n#include <stdio.h>\n#include <unistd.h>\nint one(void), two(void);\n"
              "int main(void) { while (!graft_poll()) usleep(1000); return one() + two(); }\n");
    rig_write(rig, "build.sh",
              "mkdir -p build\n"
              "bear --output build/compile_commands.json -- sh -ec '\n"
              "$CC $FLAGS -DNAME=one -DSTEP=1 -c twice.c -o build/one.o\n"
              "$CC $FLAGS -DNAME=two -DSTEP=2 -c twice.c -o build/two.o'\n"
              "$CC $FLAGS main.c build/two.o build/one.o $LIBS -o build/game\n");
    rig_start(rig);
    rig_edit(rig, "twice.c", "+= STEP", "+= 10 * STEP");
    expect_save(rig, "reloaded");
    expect_exit(rig, 30);
}

GAME_TEST(a_reload_is_no_race_to_thread_sanitizer, GCC) {
    start_with(rig, "-fsanitize=thread");
    expect_edits_to_apply(rig);
    rig_quit(rig);
}

GAME_TEST(a_static_pointer_that_was_replaced_by_its_block_does_not_start_over, CLANG) {
    rig->flags = "-O2 -fno-keep-persistent-storage-variables";
    rig_write(rig, "game.c",
              "#include <stdio.h>\n#include <stdlib.h>\nstatic int *block;\n"
              "void frame(void) { if (!block) block = calloc(4, 4); printf(\"old %d\", ++block[0]); }\n");
    rig_start(rig);
    expect_frame(rig, "old 1");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "optimized-variable", .message = "`block`");
    expect_frame(rig, "old 2");
}

GAME_TEST(a_file_that_imports_a_module_reloads_and_the_interface_is_refused, GCC) {
    rig_write(rig, "tuning.cpp", "export module tuning;\nexport enum level { speed = 1 };\n");
    rig_write(rig, "game.cpp",
              "#include <stdio.h>\nimport tuning;\nextern \"C\" void frame() { printf(\"old %d\", speed); }\n");
    rig_write(rig, "build.sh",
              "mkdir -p build; \"$GRAFT\" build -- sh -c '$CC -c main.c &&\n"
              "    $CXX -std=c++20 -fmodules-ts -c tuning.cpp game.cpp && $CXX *.o -o build/game'");
    rig->database = NULL;
    rig_start(rig);
    rig_edit(rig, "game.cpp", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "new 1");
    rig_edit(rig, "tuning.cpp", "= 1", "= 2");
    expect_save(rig, "refused");
    expect_diagnostic(rig, .code = "module-interface");
    expect_frame(rig, "new 1");
}
