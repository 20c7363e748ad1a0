/* `graft doctor` finds each kind of obstacle in a real build, and none in a good one. */
#include "support/rig.h"

#include <string.h>

static const char game[] = "#include <stdio.h>\n"
                           "void frame(void) { printf(\"old\"); }\n";

static void expect_finding(struct rig *rig, int status, const char *arguments, struct wanted wanted) {
    cJSON *report = cJSON_Parse(rig_graft(rig, status, "doctor --json %s", arguments));
    expect_listed(rig, pick(report, "diagnostics"), wanted);
    cJSON_Delete(report);
}

static void build(struct rig *rig, const char *flags) {
    rig_write(rig, "game.c", game);
    rig->flags = flags;
    rig_build(rig);
}

GAME_TEST(a_good_build_has_no_findings, GCC | CLANG) {
    rig_write(rig, "names.cpp", "#include <string>\nstd::string name() { return \"hero\"; }\n");
    build(rig, "-fcf-protection");
    assert_string_equal(rig_graft(rig, 0, "doctor build/game"), "build/game is ready to reload.\n");
    assert_string_equal(rig_graft(rig, 0, "doctor --json --safe-point name build/game"), "{\"diagnostics\":[]}\n");
}

GAME_TEST(what_is_no_game_is_named, GCC) {
    rig_write(rig, "start", "#!/bin/sh\n");
    expect_finding(rig, 1, "missing", (struct wanted){.code = "program-unreadable", .message = "No such file"});
    expect_finding(rig, 1, "start", (struct wanted){.code = "program-unreadable", .message = "not an ELF file"});
    rig_shell(rig, 0, "echo 'int main(void) { return 0; }' > a.c; $CC $FLAGS -static a.c -o static");
    expect_finding(rig, 1, "static", (struct wanted){.code = "runtime-unloadable", .message = "-static"});
    rig_shell(rig, 0, "head -c 1000 static > cut");
    rig_graft(rig, 1, "doctor cut");
}

GAME_TEST(missing_debug_info_is_found, GCC | CLANG) {
    build(rig, NULL);
    rig_shell(rig, 0, "$CC $FLAGS -g0 -c game.c; $CC $FLAGS main.c game.o $LIBS -o build/game");
    expect_finding(rig, 1, "build/game", (struct wanted){.code = "debug-info-missing", .file = "game.c"});
    rig_shell(rig, 0, "strip build/game");
    expect_finding(rig, 1, "build/game", (struct wanted){.code = "debug-info-missing", .file = "build/game"});
}

GAME_TEST(an_empty_unit_is_no_finding, GCC | CLANG) {
    rig_write(rig, "windows.c", "#include <stdio.h>\n#ifdef _WIN32\nint console;\n#endif\n");
    rig_write(rig, "nothing.cpp", "");
    build(rig, NULL);
    assert_string_equal(rig_graft(rig, 0, "doctor build/game"), "build/game is ready to reload.\n");
}

GAME_TEST(the_suggested_build_mends_missing_flags, GCC | CLANG) {
    rig_write(rig, "main.cpp", "#include <string>\nstd::string name;\nvoid step() {}\nint main() { step(); }\n");
    rig_shell(rig, 0, "$CXX -g main.cpp -o game");
    expect_finding(rig, 1, "game", (struct wanted){.code = "flags-missing", .message = "`graft build -- COMMAND`"});
    rig_shell(rig, 0, "\"$GRAFT\" build -- $CXX -g main.cpp -o game");
    assert_string_equal(rig_graft(rig, 0, "doctor --safe-point step game"), "game is ready to reload.\n");
}

GAME_TEST(a_library_without_the_flags_is_found, GCC | CLANG) {
    rig_write(rig, "engine.c", "int speed(void) { return 1; }\n");
    rig_write(rig, "user.c", "int speed(void);\nint use(void) { return speed(); }\n");
    rig_library(rig, "libengine.so", "engine.c", "-fpatchable-function-entry=0");
    build(rig, NULL);
    expect_finding(rig, 1, "build/game",
                   (struct wanted){.code = "flags-missing", .file = "engine.c", .message = "engine.c can't"});
}

GAME_TEST(optimization_is_a_limit_and_lto_an_obstacle, GCC) {
    build(rig, "-O2");
    expect_finding(rig, 0, "build/game", (struct wanted){.code = "optimized", .severity = "info"});
    build(rig, "-O2 -flto");
    expect_finding(rig, 1, "build/game", (struct wanted){.code = "link-time-optimized"});
}

GAME_TEST(clang_needs_standalone_debug_info_for_cxx, CLANG) {
    rig_write(rig, "names.cpp", "int name() { return 1; }\n");
    build(rig, NULL);
    rig_shell(rig, 0, "sed -i 's/-fstandalone-debug/-g/g' build/compile_commands.json");
    expect_finding(rig, 0, "build/game", (struct wanted){.code = "types-incomplete", .file = "names.cpp"});
}

GAME_TEST(faults_of_the_database_are_found, GCC) {
    build(rig, NULL);
    rig_shell(rig, 0,
              "cd build; sed 's/game\\.c/other.c/g' compile_commands.json > partial.json\n"
              "sed 's/\"gcc/\"gone-gcc/g' compile_commands.json > moved.json\n"
              "head -c 40 compile_commands.json > cut.json; rm compile_commands.json");
    expect_finding(rig, 1, "build/game --compile-commands build/partial.json",
                   (struct wanted){.code = "not-in-database", .file = "game.c"});
    expect_finding(rig, 1, "build/game --compile-commands build/moved.json",
                   (struct wanted){.code = "compiler-missing", .message = "gone-gcc"});
    expect_finding(rig, 1, "build/game --compile-commands build/cut.json", (struct wanted){.code = "database-broken"});
    expect_finding(rig, 1, "build/game", (struct wanted){.code = "database-missing", .message = "graft build"});
    rig_graft(rig, 0, "doctor --compiler gcc build/game");
}

GAME_TEST(a_source_newer_than_the_program_is_found, GCC) {
    build(rig, NULL);
    rig_shell(rig, 0, "touch -d '2 hours ago' main.c; touch -d '1 hour ago' build/game");
    expect_finding(rig, 0, "build/game", (struct wanted){.code = "source-newer", .file = "game.c"});
    expect_contains(rig, rig_graft(rig, 0, "doctor --json build/game"), "Build it again.\"");
}

GAME_TEST(a_header_newer_than_the_program_is_found, GCC | CLANG) {
    rig_write(rig, "speed.h", "#define SPEED 1\n");
    rig_write(rig, "unused.h", "#define UNUSED 1\n");
    rig_write(rig, "speed.c", "#include \"speed.h\"\nint speed(void) { return SPEED; }\n");
    build(rig, NULL);
    rig_shell(rig, 0, "touch -d '1 hour' unused.h");
    assert_string_equal(rig_graft(rig, 0, "doctor build/game"), "build/game is ready to reload.\n");
    rig_shell(rig, 0, "touch -d '1 hour' speed.h");
    expect_finding(rig, 0, "build/game", (struct wanted){.code = "source-newer", .file = "speed.h"});
    expect_contains(rig, rig_shell(rig, 0, "cd build; \"$GRAFT\" doctor game"), "speed.h changed after");
}

GAME_TEST(missing_tools_are_found, GCC) {
    build(rig, NULL);
    expect_finding(rig, 0, "--lldb-dap false build/game", (struct wanted){.code = "debugger-missing"});
    const char *output = rig_shell(rig, 1, "PATH=\"$ROOT\" \"$GRAFT\" doctor build/game");
    expect_contains(rig, output, "[linker-missing]");
    expect_contains(rig, output, "[debugger-missing]");
    expect_contains(rig, output, "Fix the errors above");
}

GAME_TEST(a_missing_libclang_is_named_with_the_command_that_installs_it, GCC) {
    build(rig, NULL);
    const char *output = rig_shell(rig, 0, "GRAFT_LIBCLANG=absent.so \"$GRAFT\" doctor build/game");
    expect_contains(rig, output, "[front-end-missing]");
    expect_contains(rig, output, "libclang-common-19-dev");
    expect_contains(rig, output, "ready to reload, within the limits above");
}

GAME_TEST(a_loop_without_a_safe_point_is_named, GCC | CLANG) {
    rig_write(rig, "main.c",
              "#include <stdio.h>\n"
              "void step(int *count) { ++*count; }\n"
              "int main(void) {\n"
              "    for (int count = 0; getchar() != EOF;)\n"
              "        step(&count);\n"
              "}\n");
    rig_build(rig);
    expect_finding(rig, 0, "build/game", (struct wanted){.code = "safe-point-absent"});
    expect_finding(rig, 0, "--safe-point stop build/game",
                   (struct wanted){.code = "safe-point-absent", .message = "stop"});
    assert_string_equal(rig_graft(rig, 0, "doctor --safe-point step build/game"), "build/game is ready to reload.\n");
}
