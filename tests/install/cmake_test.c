/* The ways in which a CMake project adopts an installed Graft. */
#include "project.h"

static void write_project(struct rig *rig, const char *before, const char *after) {
    write_sources(rig);
    rig_write(rig, "CMakeLists.txt",
              rig_format(rig,
                         "cmake_minimum_required(VERSION 3.10)\n"
                         "project(Game C CXX)\n"
                         "%s\n"
                         "add_subdirectory(engine)\n"
                         "add_executable(game main.c game.cpp)\n"
                         "target_link_libraries(game engine)\n"
                         "%s\n",
                         before, after));
}

static void build_with(struct rig *rig, const char *options) {
    rig_write(rig, "build.sh", rig_format(rig, "cmake -S . -B build %s\ncmake --build build\n", options));
    rig_build(rig);
}

GAME_TEST(find_package_makes_a_debug_build_reloadable, GCC | CLANG) {
    rig_name_folder(rig, "my game");
    install_graft(rig);
    write_project(rig, "find_package(Graft " GRAFT_VERSION " REQUIRED)", "graft_enable(game engine)");
    build_with(rig, "-G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH=\"$ROOT/tools\"");
    rig->database = NULL;
    expect_reloads(rig);
}

GAME_TEST(a_whole_project_is_enabled_from_the_configure_command, GCC) {
    install_graft(rig);
    write_project(rig, "", "");
    build_with(rig, "-G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=Debug $(\"$GRAFT\" flags --cmake)");
    expect_reloads(rig);
}

GAME_TEST(other_configurations_hold_no_graft_unless_asked, GCC) {
    install_graft(rig);
    write_project(rig, "find_package(Graft REQUIRED)", "graft_enable(game engine)");
    rig_shell(rig, 0, "mkdir root; ln -s ../tools/lib root/lib"); /* as /lib leads to /usr/lib */
    build_with(rig, "-G 'Ninja Multi-Config' -DCMAKE_PREFIX_PATH=\"$ROOT/root\"");
    rig_shell(rig, 0, "readelf --dynamic build/Debug/game | grep libgraft; cmake --build build --config Release");
    expect_plain_program(rig, "build/Release/game");
    rig_shell(rig, 0,
              "cmake -B build '-DGRAFT_CONFIGURATIONS=Debug;Release'; cmake --build build --config Release\n"
              "readelf --dynamic build/Release/game | grep libgraft");
}

GAME_TEST(cxx_links_with_the_linker_that_the_project_picks, GCC) {
    install_graft(rig);
    write_project(rig, "find_package(Graft REQUIRED)",
                  "graft_enable(game engine)\n"
                  "add_library(options INTERFACE)\n"
                  "target_link_options(options INTERFACE ${LINKER})\n"
                  "target_link_libraries(game options)");
    build_with(rig, "-G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH=\"$ROOT/tools\" -DLINKER=-fuse-ld=mold");
    rig_shell(rig, 0, "readelf -p .comment build/game | grep mold");
    rig_shell(rig, 0,
              "for linker in gold lld; do\n"
              "    cmake -B build -DLINKER= -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=$linker; cmake --build build\n"
              "done\n"
              "readelf -p .comment build/game | grep LLD");
}

GAME_TEST(exported_targets_do_not_mention_graft, GCC) {
    install_graft(rig);
    write_project(rig, "find_package(Graft REQUIRED)",
                  "graft_enable(game engine)\n"
                  "install(TARGETS engine EXPORT engine DESTINATION lib)\n"
                  "install(EXPORT engine DESTINATION lib)");
    build_with(rig, "-G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH=\"$ROOT/tools\"");
    rig_shell(rig, 0, "cmake --install build --prefix \"$ROOT/sdk\"; test -s sdk/lib/engine.cmake");
    rig_shell(rig, 1, "grep -i graft sdk/lib/engine.cmake");
}

GAME_TEST(a_wrong_target_is_explained, GCC) {
    install_graft(rig);
    write_project(rig, "find_package(Graft REQUIRED)\ngraft_enable(game)", "");
    expect_contains(rig, rig_shell(rig, 1, "cmake -B build -DCMAKE_PREFIX_PATH=\"$ROOT/tools\""), "no target 'game'");
}

/* The lines that docs/setup.md gives. */
GAME_TEST(a_game_builds_where_graft_is_absent, GCC) {
    write_project(rig, "",
                  "find_package(Graft QUIET)\n"
                  "if(Graft_FOUND)\n"
                  "  graft_enable(game)\n"
                  "else()\n"
                  "  target_include_directories(game PRIVATE third_party/graft)\n"
                  "  target_compile_definitions(game PRIVATE GRAFT_DISABLED)\n"
                  "endif()");
    rig_shell(rig, 0, "mkdir third_party; cp -r '" GRAFT_BUILD_FOLDER "/include' third_party/graft");
    build_with(rig, "-G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_DISABLE_FIND_PACKAGE_Graft=ON");
    expect_plain_program(rig, "build/game");
}

GAME_TEST(a_subdirectory_is_not_built_where_it_cannot_serve, GCC) {
    write_project(rig, "add_subdirectory(\"" GRAFT_SOURCE_FOLDER "\" graft)", "graft_enable(game engine)");
    static const char *const settings[] = {
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_BUILD_TYPE=Debug -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
        "-DCMAKE_BUILD_TYPE=Debug -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=riscv64",
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        build_with(rig, rig_format(rig, "-G Ninja %s > log", settings[i]));
        expect_plain_program(rig, "build/game");
        rig_shell(rig, 0, "grep 'Graft: reloading is off' log; test ! -e build/graft/bin/graft; rm -r build");
    }
}
