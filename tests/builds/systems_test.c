/* Games built by real build systems. Each has a header that only defines a macro, which two targets use. */
#include "support/rig.h"

static void write_sources(struct rig *rig) {
    rig_write(rig, "src/tuning.h", "#pragma once\n#define SPEED 1\n");
    rig_write(rig, "src/engine.c", "#include \"tuning.h\"\nint engine(void) { return SPEED; }\n");
    rig_write(rig, "src/game.c",
              "#include \"tuning.h\"\n#include <stdio.h>\nint engine(void);\nstatic int count;\n"
              "void frame(void) { printf(\"%s old %d %d %d\", TITLE, ++count, SPEED, engine()); }\n");
    rig->database = NULL;
}

/* Twice for the source, since the second save has a preamble. The build tree must stay as it was. */
static void edit_source_and_header(struct rig *rig) {
    static const char listing[] = "find build -type f -printf '%p %T@\\n' | sort";
    rig_build(rig);
    const char *before = rig_shell(rig, 0, "%s", listing);
    rig_start(rig);
    expect_frame(rig, "big game old 1 1 1");
    rig_edit(rig, "src/tuning.h", "SPEED 1", "SPEED 2");
    expect_save(rig, "reloaded");
    expect_frame(rig, "big game old 2 2 2");
    rig_edit(rig, "src/game.c", "old", "new");
    expect_save(rig, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    rig_edit(rig, "src/game.c", "new", "newer");
    rig_edit(rig, "src/tuning.h", "SPEED 2", "SPEED 3");
    expect_save(rig, "reloaded");
    expect_frame(rig, "big game newer 3 3 3");
    assert_string_equal(rig_shell(rig, 0, "%s", listing), before);
}

static void write_cmake(struct rig *rig, const char *more, const char *options) {
    write_sources(rig);
    rig_write(rig, "CMakeLists.txt",
              rig_format(rig,
                         "cmake_minimum_required(VERSION 3.20)\nproject(game C)\n"
                         "add_library(engine STATIC src/engine.c)\nadd_executable(game main.c src/game.c)\n"
                         "target_link_libraries(game PRIVATE engine)\n"
                         "target_compile_options(game PRIVATE -Wall -Wextra -Werror)\n"
                         "target_compile_definitions(game PRIVATE \"TITLE=\\\"big game\\\"\")\n%s\n",
                         more));
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug $(\"$GRAFT\" flags --cmake) %s\n"
                         "cmake --build build\n",
                         options));
}

GAME_TEST(cmake_with_ninja_ccache_and_response_files, GCC | CLANG) {
    rig_name_folder(rig, "my gamé");
    write_cmake(rig, "set_target_properties(game PROPERTIES C_COMPILER_LAUNCHER \"env;CCACHE_DISABLE=1;ccache\")",
                "-G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON");
    edit_source_and_header(rig);
    expect_contains(rig, rig_graft(rig, 0, "status"), "engine");
}

GAME_TEST(cmake_with_make_and_precompiled_headers, GCC | CLANG) {
    write_cmake(rig, "target_precompile_headers(game PRIVATE <stdio.h> src/tuning.h)", "-G 'Unix Makefiles'");
    edit_source_and_header(rig);
}

GAME_TEST(cmake_unity_build, GCC | DAP) {
    write_cmake(rig, "", "-G Ninja -DCMAKE_UNITY_BUILD=ON");
    edit_source_and_header(rig);
}

GAME_TEST(cmake_with_one_file_in_two_libraries, GCC) {
    write_cmake(rig,
                "add_library(another STATIC src/engine.c)\ntarget_compile_definitions(another PRIVATE engine=server)",
                "-G Ninja");
    edit_source_and_header(rig);
}

GAME_TEST(meson_with_a_precompiled_header, GCC | CLANG) {
    write_sources(rig);
    rig_write(rig, "pch/game_pch.h", "#include \"../src/tuning.h\"\n#define TITLE \"big game\"\n");
    rig_write(rig, "meson.build",
              "project('game', 'c', default_options: ['werror=true'])\n"
              "engine = static_library('engine', 'src/engine.c')\n"
              "executable('game', 'main.c', 'src/game.c', link_with: engine, c_pch: 'pch/game_pch.h')\n");
    rig_write(rig, "build.sh", "CFLAGS=$FLAGS LDFLAGS=$LIBS meson setup build && ninja -C build\n");
    edit_source_and_header(rig);
    expect_contains(rig, rig_graft(rig, 0, "status"), "engine");
}

GAME_TEST(a_makefile_through_bear, GCC | CLANG) {
    write_sources(rig);
    rig_write(rig, "Makefile",
              "build/game: main.c src/game.c build/engine.o\n"
              "\t$(CC) $(FLAGS) -DTITLE='\"big game\"' $^ -o $@ $(LIBS) -lm\n"
              "build/engine.o: src/engine.c\n"
              "\tcd src && $(CC) $(FLAGS) -MMD -c engine.c -o ../$@\n");
    rig_write(rig, "build.sh", "bear -- make\n");
    edit_source_and_header(rig);
}

GAME_TEST(a_bare_script_with_flags_from_the_settings, GCC | CLANG) {
    write_sources(rig);
    rig_write(rig, "build.sh", "$CC $FLAGS -DTITLE='\"big game\"' main.c src/*.c $LIBS -o build/game\n");
    rig_write(rig, "src/engine.c", "#include \"tuning.h\"\n#include <graft.h>\nint engine(void) { return SPEED; }\n");
    rig->run_options = rig_format(rig, "--compiler %s --flag '-DTITLE=\"big game\"'", rig->cc);
    edit_source_and_header(rig);
}

GAME_TEST(a_project_reached_through_a_link, GCC | RUN | DAP) {
    write_cmake(rig, "", "");
    rig_write(rig, "build.sh",
              "ln -s \"$ROOT\" ../link && cd ../link\n"
              "cmake -S \"$PWD\" -B \"$PWD/build\" -G Ninja -DCMAKE_BUILD_TYPE=Debug $(\"$GRAFT\" flags --cmake)\n"
              "cmake --build build\n");
    edit_source_and_header(rig);
}

GAME_TEST(a_generated_header_and_a_new_file_arrive_by_configuring_again, GCC) {
    write_cmake(rig,
                "set(LEVEL 1)\nconfigure_file(level.h.in level.h)\n"
                "target_include_directories(engine PRIVATE ${PROJECT_BINARY_DIR})",
                "-G Ninja");
    rig_write(rig, "level.h.in", "#define LEVEL @LEVEL@\n");
    rig_write(rig, "src/engine.c", "#include <level.h>\nint engine(void) { return LEVEL; }\n");
    rig_start(rig);
    rig_shell(rig, 0, "sed -i 's/LEVEL 1/LEVEL 5/' CMakeLists.txt && cmake build");
    expect_event(rig, "reloaded");
    expect_frame(rig, "big game old 1 1 5");

    rig_shell(rig, 0,
              "mkdir extra && echo 'int bonus(void) { return BONUS; }' > extra/bonus.c\n"
              "echo 'add_library(extra extra/bonus.c)\ntarget_compile_definitions(extra PRIVATE BONUS=70)' "
              ">> CMakeLists.txt && cmake build");
    rig_edit(rig, "src/engine.c", "return LEVEL;", "int bonus(void); return LEVEL + bonus();");
    expect_save(rig, "reloaded");
    expect_frame(rig, "big game old 2 1 75");
}

GAME_TEST(the_compiler_may_be_a_script_that_chooses_the_standard, GCC | CLANG) {
    rig_write(rig, "cxx", rig_format(rig, "#!/bin/sh\nexec %s -std=c++20 -Werror \"$@\"\n", rig->cxx));
    rig_shell(rig, 0, "chmod +x cxx");
    rig->cxx = rig_path(rig, "cxx");
    rig_write(rig, "game.cpp",
              "#include <cstdio>\n#include <span>\nint cells[3];\n"
              "extern \"C\" void frame() { printf(\"%zu\", std::span(cells).size()); }\n");
    rig_start(rig);
    expect_frame(rig, "3");
    rig_edit(rig, "game.cpp", ".size()", ".size_bytes()");
    expect_save(rig, "reloaded");
    expect_frame(rig, "12");
    rig_shell(rig, 0, "\"$GRAFT\" flags --compiler \"$CXX\" | grep -q patchable-function-entry");
}
