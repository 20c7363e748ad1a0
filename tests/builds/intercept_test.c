/* `graft build` on builds that know nothing of Graft. */
#include "support/rig.h"

#include <string.h>

static const char makefile[] = "override CFLAGS = -O0 -g0 -Wall -Werror '-DTITLE=\"big game\"'\n"
                               "build/game: main.o src/game.o src/libengine.a\n"
                               "\tmkdir -p build && $(CC) -s -o $@ main.o src/game.o -Lsrc -lengine\n"
                               "src/libengine.a: src/engine.c\n"
                               "\t$(MAKE) -C src\n";

/* `build` is the script that builds build/game. */
static void write_project(struct rig *rig, const char *build) {
    rig_write(rig, "src/tuning.h", "#define SPEED 1\n");
    rig_write(rig, "src/engine.c", "#include \"tuning.h\"\nint engine(void) { return SPEED; }\n");
    rig_write(rig, "src/game.c",
              "#include <stdio.h>\nint engine(void);\nstatic int count;\n"
              "void frame(void) { printf(\"%s old %d %d\", TITLE, ++count, engine()); }\n");
    rig_write(rig, "Makefile", makefile);
    rig_write(rig, "src/Makefile", "libengine.a: engine.o\n\tar rc $@ $^\n");
    rig_write(rig, "build.sh", build);
    rig->database = NULL;
}

static void expect_reloads(struct rig *rig) {
    rig_start(rig);
    expect_frame(rig, "big game old 1 1");
    rig_edit(rig, "src/tuning.h", "SPEED 1", "SPEED 2");
    rig_edit(rig, "src/game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_frame(rig, "big game new 2 2");
}

static void expect_silence(struct rig *rig, const char *output) {
    if (strstr(output, "graft:"))
        rig_fail(rig, "Graft had something to say: %s", output);
}

GAME_TEST(recursive_parallel_make_that_strips, GCC | CLANG | RUN | DAP) {
    rig_name_folder(rig, "my gamé");
    write_project(rig, "\"$GRAFT\" build -- make -j3\n");
    expect_reloads(rig);
}

GAME_TEST(an_incremental_build_keeps_the_other_commands, GCC) {
    write_project(rig, "\"$GRAFT\" build -- make\n");
    rig_build(rig);
    expect_silence(rig, rig_shell(rig, 0, "rm src/game.o; \"$GRAFT\" build --output all.json -- make"));
    expect_silence(rig, rig_graft(rig, 0, "build -- make"));
    assert_string_equal(rig_shell(rig, 0, "grep -c '\"file\"' all.json"), "3\n");
    rig_graft(rig, 0, "doctor build/game");
    expect_reloads(rig);
}

GAME_TEST(builds_side_by_side_and_one_that_is_killed_lose_no_command, GCC) {
    write_project(rig, "\"$GRAFT\" build -- sh -c 'make src/game.o; kill -KILL $PPID' || true\n"
                       "\"$GRAFT\" build -- make main.o & \"$GRAFT\" build -- make -C src; wait\n"
                       "\"$GRAFT\" build -- make\n");
    expect_reloads(rig);
}

GAME_TEST(one_line_by_full_path_in_a_cleared_environment, GCC | CLANG) {
    write_project(rig, "\"$GRAFT\" build -- env -i PATH=/usr/bin:/bin sh make.sh \"$(command -v $CC)\"\n");
    rig_write(rig, "make.sh",
              "mkdir -p build include && cd build && echo '#define TITLE \"big game\"' > ../include/title.h\n"
              "env -i PATH=\"$PATH\" CPATH=../include \"$1\" -include title.h -flto -static -Wl,-O1,--strip-all \\\n"
              "    ../*.c ../src/*.c -o linked\n"
              "strip linked && objcopy --strip-debug linked && strip -o copy linked && install -s copy game\n");
    expect_reloads(rig);
}

static const char cmake_lists[] = "cmake_minimum_required(VERSION 3.20)\nproject(game C)\n"
                                  "add_library(engine SHARED src/engine.c)\nadd_executable(game main.c src/game.c)\n"
                                  "target_link_libraries(game engine)\n"
                                  "target_precompile_headers(game PRIVATE <stdio.h>)\n"
                                  "target_compile_definitions(game PRIVATE \"TITLE=\\\"big game\\\"\")\n";

/* The build's own database lacks the flags, and Ninja deletes its response files. */
GAME_TEST(cmake_learns_nothing_of_graft, GCC | CLANG) {
    write_project(rig, "\"$GRAFT\" build -- sh -c 'cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \\\n"
                       "    -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON && cmake --build build'\n");
    rig_write(rig, "CMakeLists.txt", cmake_lists);
    expect_reloads(rig);
    rig_shell(rig, 1, "grep -e libgraft -e patchable build/CMakeCache.txt build/CMakeFiles/*/CMakeCCompiler.cmake");
    rig_edit(rig, "main.c", "#include <graft.h>", "#include <graft.h> /* found through Graft's flags */");
    expect_save(rig, "reloaded");
}

GAME_TEST(meson_from_inside_its_build_folder, GCC) {
    write_project(rig, "CCACHE_DISABLE=1; export CCACHE_DISABLE\n"
                       "meson setup build && cd build && \"$GRAFT\" build -- ninja\n");
    rig_write(rig, "meson.build",
              "project('game', 'c')\n"
              "executable('game', 'main.c', 'src/game.c', 'src/engine.c', c_args: '-DTITLE=\"big game\"')\n");
    expect_reloads(rig);
}

/* The cache first gets an object without the flags, then serves all of them, through both ways of calling it. */
GAME_TEST(ccache_serves_only_objects_with_the_flags, GCC) {
    write_project(rig, "export CCACHE_DIR=\"$ROOT/.ccache\"\n"
                       "make -C src CC=\"ccache $CC\"\n"
                       "\"$GRAFT\" build -- make -B CC=\"ccache $CC\"\n"
                       "rm -r .graft; mkdir links; ln -s \"$(command -v ccache)\" links/$CC; ccache -z\n"
                       "PATH=\"$ROOT/links:$PATH\" \"$GRAFT\" build -- make -B\n"
                       "ccache --print-stats | grep '^cache_miss.0'\n");
    expect_reloads(rig);
}

GAME_TEST(duplicate_inline_functions_link_and_reload, GCC | CLANG) {
    rig_write(rig, "shared.h", "inline int speed() { return 1; }\n");
    rig_write(rig, "other.cpp", "#include \"shared.h\"\nint other() { return speed(); }\n");
    rig_write(rig, "game.cpp",
              "#include \"shared.h\"\n#include <stdio.h>\nint other();\n"
              "extern \"C\" void frame() { printf(\"%d %d\", speed(), other()); }\n");
    rig_write(
        rig, "build.sh",
        "mkdir -p build; \"$GRAFT\" build -- sh -c '$CC -c main.c && $CXX -Werror -c *.cpp && $CXX *.o -o build/game'");
    rig->database = NULL;
    rig_start(rig);
    rig_edit(rig, "shared.h", "1", "2");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 2");
}

GAME_TEST(a_step_that_compiles_nothing_is_not_told_to_run_again, GCC) {
    rig_write(rig, "Makefile", "clean:\n\trm -f game\n");
    const char *output = rig_graft(rig, 0, "build -- make clean");
    expect_contains(rig, output, "as is usual for a step that configures or cleans");
    assert_null(strstr(output, "same command"));
}

GAME_TEST(objects_built_without_it_are_named, GCC) {
    write_project(rig, "$CC $FLAGS -c main.c; make CC=\"$CC $LIBS\"\n");
    rig_build(rig);
    expect_contains(rig, rig_graft(rig, 0, "build -- make"), "This command compiled nothing");
    const char *output = rig_shell(rig, 0, "rm main.o; \"$GRAFT\" build -- make");
    expect_contains(rig, output, "graft: src/game.o, src/libengine.a(engine.o) were built without Graft");
    expect_contains(rig, output, "-B");
    expect_silence(rig, rig_graft(rig, 0, "build -- make -B"));
    output = rig_shell(rig, 0, "rm src/game.o; make CC=\"$CC $LIBS\"; \"$GRAFT\" build -- make");
    expect_contains(rig, output, "graft: src/game.o was built without Graft");
}

GAME_TEST(an_edited_header_is_built_though_no_rule_names_it, GCC | CLANG) {
    rig_write(rig, "tuning.h", "#define SPEED 1\n");
    rig_write(rig, "speed.c", "#include \"tuning.h\"\nint speed(void) { return SPEED; }\n");
    rig_write(rig, "start.c", "int speed(void);\nint main(void) { return speed(); }\n");
    rig_write(rig, "Makefile",
              "all: game whole\ngame: start.o speed.o\n\t$(CC) $^ -o $@\n"
              "whole: start.c speed.c\n\t$(CC) $^ -o $@\n");
    rig_graft(rig, 0, "build -- make");
    rig_write(rig, "tuning.h", "#define SPEED 2\n");
    const char *output = rig_graft(rig, 0, "build -- make");
    expect_contains(rig, output, "-o speed.o");
    assert_null(strstr(output, "-o start.o"));
    rig_shell(rig, 2, "./game");
    rig_shell(rig, 2, "./whole");
    expect_contains(rig, rig_graft(rig, 0, "build -- make"), "Nothing to be done");
}

GAME_TEST(so_is_a_source_that_another_includes, GCC) {
    rig_write(rig, "speed.c", "int speed(void) { return 1; }\n");
    rig_write(rig, "start.c", "#include \"speed.c\"\nint main(void) { return speed(); }\n");
    rig_write(rig, "Makefile", "game: start.c\n\t$(CC) $< -o $@\n");
    rig_graft(rig, 0, "build -- make");
    rig_write(rig, "speed.c", "int speed(void) { return 2; }\n");
    rig_graft(rig, 0, "build -- make");
    rig_shell(rig, 2, "./game");
    expect_contains(rig, rig_graft(rig, 0, "build -- make"), "up to date");
}

GAME_TEST(an_old_object_is_named_however_its_archive_is_linked, GCC) {
    rig_write(rig, "engine.c", "int engine(void) { return 0; }\n");
    rig_write(rig, "game.c", "int engine(void);\nint main(void) { return engine(); }\n");
    rig_shell(rig, 0, "mkdir lib; cc -c engine.c; ar rc lib/libengine.a engine.o; ar rcT lib/libthin.a engine.o");
    const char *ways[] = {"lib/libthin.a", "-Llib -l:libengine.a",
                          "-Wl,--whole-archive,lib/libengine.a,--no-whole-archive"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        expect_contains(rig, rig_graft(rig, 0, "build -- cc game.c %s", ways[i]), "was built without Graft");
}

GAME_TEST(a_build_program_may_clear_its_environment_before_it_starts_a_shell, GCC) {
    rig_write(rig, "game.c", "#include <graft.h>\nint main(void) { return graft_poll(); }\n");
    rig_write(rig, "make.c",
              "#include <stdio.h>\n#include <stdlib.h>\n"
              "static void clear(void) { clearenv(), setenv(\"PATH\", \"/usr/bin:/bin\", 1); }\n"
              "int main(void) {\n"
              "    return (clear(), system(\"cc -c game.c\")) || (clear(), pclose(popen(\"cc game.o\", \"r\")));\n"
              "}\n");
    expect_silence(rig, rig_shell(rig, 0, "cc make.c -o make && \"$GRAFT\" build -- ./make && ./a.out"));
}

/* The signal goes to the script's whole process group, as Ctrl-C does. */
GAME_TEST(an_interrupt_stops_the_script_around_it_and_loses_no_command, GCC) {
    write_project(rig, "\"$GRAFT\" build -- make\n");
    rig_write(rig, "play.sh", "\"$GRAFT\" build -- sh -c 'make src/game.o; kill -INT 0'\ntouch went-on\n");
    rig_shell(rig, 128 + 2, "env --default-signal=INT setsid --wait bash play.sh");
    rig_shell(rig, 1, "test -e went-on");
    rig_shell(rig, 0, "grep src/game.c .graft/compile_commands.json");
    expect_reloads(rig);
}

GAME_TEST(a_prebuilt_library_is_no_finding, GCC) {
    rig_write(rig, "vendor.c", "int vendor(void) { return 0; }\n");
    rig_write(rig, "game.c", "int vendor(void);\nint main(void) { return vendor(); }\n");
    rig_shell(rig, 0, "cc -c vendor.c && ar rc libvendor.a vendor.o && rm vendor.[co]");
    expect_silence(rig, rig_graft(rig, 0, "build -- cc game.c libvendor.a"));
}

GAME_TEST(output_input_and_status_pass_through, GCC) {
    rig_write(rig, "script", "read word; echo \"$word $1\"; echo trouble >&2; exit 7\n");
    assert_string_equal(rig_shell(rig, 7, "chmod +x script; echo in | \"$GRAFT\" build ./script '$a b' 2>errors"),
                        "in $a b\n");
    assert_string_equal(rig_read(rig, "errors"), "trouble\n");
    rig_graft(rig, 128 + 15, "build -- sh -c 'kill $$'");
    expect_contains(rig, rig_graft(rig, 127, "build -- 'make all'"), "sh -c");
    expect_contains(rig, rig_graft(rig, 1, "build --output no/such.json -- true"), "Can't write");
    expect_contains(rig, rig_shell(rig, 1, "mkdir blocked; cd blocked; touch .graft; \"$GRAFT\" build true"),
                    "Can't keep the compile commands");
}

GAME_TEST(tools_that_the_build_compiles_still_run, GCC | CLANG) {
    rig_write(rig, "tool.c", "#include <stdio.h>\nint main(void) { puts(\"made\"); }\n");
    rig_write(rig, "bare.c", "void _start(void) { __asm__(\"mov $60, %eax; xor %edi, %edi; syscall\"); }\n");
    rig_write(rig, "empty.S", ".text\n");
    rig_write(rig, "make.sh",
              "$CC -Werror tool.c -o plain && ./plain\n"
              "$CC -Werror -static -x c - -o piped < tool.c && ./piped\n"
              "gcc -fsanitize=address tool.c -o checked && ASAN_OPTIONS=detect_leaks=0 ./checked\n"
              "$CC -Werror -nostdlib -static bare.c -o bare && ./bare\n"
              "$CC -Werror -c empty.S && $CC -Werror -MM tool.c && $CC --version >/dev/null\n"
              "$CC -m32 -c bare.c && ! grep -q patchable bare.o\n");
    assert_string_equal(rig_shell(rig, 0, "\"$GRAFT\" build -- sh -e make.sh"), "made\nmade\nmade\ntool.o: tool.c\n");
}

GAME_TEST(a_later_build_with_its_own_database_comes_first, GCC) {
    write_project(rig, "\"$GRAFT\" build -- make CC=\"$CC -DCOUNT\"\n"
                       "cmake -B build -DCMAKE_BUILD_TYPE=Debug $(\"$GRAFT\" flags --cmake); rm build/game\n"
                       "cmake --build build\n");
    rig_write(rig, "CMakeLists.txt", cmake_lists);
    rig_start(rig);
    rig_edit(rig, "src/game.c", "static int count;", "#ifdef COUNT\n#error the other build\n#endif\nstatic int count;");
    expect_save(rig, "reloaded");
}
