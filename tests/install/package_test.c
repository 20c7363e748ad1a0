/* Graft works wherever it is put: installed, bundled, from a .deb, or cloned into a game. */
#include "project.h"

#include <stdlib.h>
#include <string.h>

/* Builds with flags from the graft that the rig uses now, and lists the commands as Bear would. */
static void write_build_script(struct rig *rig, const char *flags, const char *libs) {
    write_sources(rig);
    rig_write(rig, "build.sh",
              rig_format(rig,
                         "mkdir -p build; flags=$(%s); open=[\n"
                         "for file in main.c game.cpp engine/engine.cpp; do\n"
                         "    command=\"$CC $flags -c $file -o build/${file##*/}.o\"; $command\n"
                         "    echo \"$open{'directory': '$ROOT', 'file': '$file', 'command': '$command'}\"; open=,\n"
                         "done > entries\n"
                         "echo ] | cat entries - | tr \"'\" '\"' > build/compile_commands.json\n"
                         "$CXX build/*.o $(%s) -o build/game\n",
                         flags, libs));
}

static void write_build_script_with_graft_flags(struct rig *rig) {
    write_build_script(rig, "\"$GRAFT\" flags", "\"$GRAFT\" flags --libs");
}

GAME_TEST(pkg_config_gives_what_graft_flags_gives, GCC | CLANG) {
    install_graft(rig);
    const char *query = rig_format(rig, "PKG_CONFIG_PATH=\"$ROOT/tools/lib/pkgconfig\" pkg-config %s",
                                   rig->compiler == CLANG ? "graft-clang" : "graft");
    /* A .pc file can't know the compiler's version, so it lacks the flag that only a recent clang has. */
    assert_string_equal(
        rig_shell(rig, 0, "echo $(%s --cflags) | sed 's|/lib/pkgconfig/../..||'", query),
        rig_shell(rig, 0, "\"$GRAFT\" flags --compiler $CC | sed 's/ -fkeep-persistent-storage-variables//'"));
    write_build_script(rig, rig_format(rig, "%s --cflags", query), rig_format(rig, "%s --libs", query));
    expect_reloads(rig);
}

/* The lines that docs/setup.md gives. */
GAME_TEST(meson_finds_graft, GCC | CLANG) {
    install_graft(rig);
    write_sources(rig);
    rig_write(
        rig, "meson.build",
        "project('game', 'c', 'cpp')\n"
        "graft = dependency(meson.get_compiler('c').get_id() == 'clang' ? 'graft-clang' : 'graft')\n"
        "if get_option('buildtype') != 'debug'\n"
        "  graft = declare_dependency(compile_args: ['-DGRAFT_DISABLED', '-I' + graft.get_variable('includedir')])\n"
        "endif\n"
        "engine = static_library('engine', 'engine/engine.cpp', dependencies: graft)\n"
        "executable('game', 'main.c', 'game.cpp', link_with: engine, dependencies: graft)\n");
    rig_write(rig, "build.sh",
              "export PKG_CONFIG_PATH=\"$ROOT/tools/lib/pkgconfig\"\n"
              "meson setup build; ninja -C build\n"
              "meson setup --buildtype=release release; ninja -C release\n");
    expect_reloads(rig);
    expect_plain_program(rig, "release/game");
}

GAME_TEST(the_bundle_needs_only_the_standard_libraries, GCC) {
    rig_shell(rig, 0,
              "cmake --install '" GRAFT_BUILD_FOLDER "' --prefix \"$ROOT/staged\"\n"
              "cmake --install '" GRAFT_BUILD_FOLDER "' --prefix \"$ROOT/staged\" --component bundle\n"
              "mv staged tools\n"
              "test -z \"$(find tools -type l)\"");
    expect_contains(rig, rig_shell(rig, 0, "ldd tools/bin/graft | grep libuv"), "/tools/bin/../lib/graft/libuv.so.1");
    rig_shell(rig, 1,
              "ldd tools/bin/graft tools/lib/libgraft.so | grep '=>' | grep -vE '/tools/|/lib(c|m|stdc..|gcc_s)\\.so'");
    rig_shell(rig, 0, "tools/bin/graft front-end");
    rig->graft = rig_path(rig, "tools/bin/graft");
    write_build_script_with_graft_flags(rig);
    expect_reloads(rig);
}

GAME_TEST(the_deb_names_its_needs_and_its_files_work, GCC) {
    const char *needs = rig_shell(rig, 0,
                                  "cpack --config '" GRAFT_BUILD_FOLDER "/CPackConfig.cmake' -B \"$ROOT/deb\" > log\n"
                                  "dpkg-deb --extract deb/graft_" GRAFT_VERSION "_amd64.deb tools\n"
                                  "dpkg-deb --field deb/*.deb Depends");
    for (const char *const *name = (const char *[]){"binutils", "libuv1", "libcjson1", "libdw1", "libcapstone", NULL};
         *name; name++)
        expect_contains(rig, needs, *name);
    rig_shell(rig, 0, "test ! -e tools/usr/lib/graft; test -f tools/usr/lib/cmake/Graft/GraftConfig.cmake");
    const char *recommended = rig_shell(rig, 0, "tools/usr/bin/graft front-end; dpkg-deb --field deb/*.deb Recommends");
    expect_contains(rig, recommended, "libclang1-19 | libclang1-20");
    expect_contains(rig, recommended, "libclang-common-19-dev | libclang-common-20-dev");
    rig->graft = rig_path(rig, "tools/usr/bin/graft");
    write_build_script_with_graft_flags(rig);
    expect_reloads(rig);
}

GAME_TEST(without_libclang_s_header_the_front_end_is_left_out_and_says_so, GCC) {
    const char *output =
        rig_shell(rig, 0,
                  "cmake -S '" GRAFT_SOURCE_FOLDER "' -B bare -G Ninja -DGRAFT_LIBCLANG_INCLUDE=\"$ROOT\"\n"
                  "ninja -C bare -t commands graft_cli > commands");
    expect_contains(rig, output, "apt install libclang-19-dev");
    rig_shell(rig, 0, "grep -q source/front_end.c commands; ! grep source/clang/ commands");
    install_graft(rig);
    expect_contains(rig, rig_shell(rig, 1, "rm tools/lib/libgraft-source.so; tools/bin/graft front-end"),
                    "built without libclang's header");
}

/* Building Graft takes a while, so one build serves as the game's subdirectory, and then is installed. */
GAME_TEST(a_fresh_clone_builds_inside_a_game_and_works_once_it_is_gone, GCC) {
    setenv("GRAFT_TEST_WAIT_S", "800", 1);
    rig_shell(
        rig, 0,
        "mkdir origin; cd '" GRAFT_SOURCE_FOLDER "'\n"
        "cp -r CMakeLists.txt LICENSE .gitignore bridge cmake docs runtime \"$ROOT/origin\"; cd \"$ROOT/origin\"\n"
        "git init -q; git add .\n"
        "git -c user.name=Test -c user.email=test@localhost -c commit.gpgsign=false commit -qm Copy\n"
        "git clone -q \"file://$ROOT/origin\" ../graft");
    write_sources(rig);
    rig_write(rig, "CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.10)\n"
              "project(Game C CXX)\n"
              "add_subdirectory(graft)\n"
              "add_subdirectory(engine)\n"
              "add_executable(game main.c game.cpp)\n"
              "target_link_libraries(game PRIVATE engine)\n"
              "graft_enable(game engine)\n");
    rig_write(rig, "build.sh", "cmake -B first -G Ninja -DCMAKE_BUILD_TYPE=Debug; cmake --build first\n");
    rig_build(rig);
    assert_null(strstr(rig_shell(rig, 0, "cat first/compile_commands.json"), "/bridge/"));
    rig_shell(rig, 0,
              "ldd first/game | grep \"$ROOT/first/graft/lib/libgraft.so\"\n"
              "first/graft/bin/graft doctor first/game\n"
              "cmake --install first/graft/build --prefix \"$ROOT/tools\"\n"
              "rm -rf first graft origin");
    unsetenv("GRAFT_TEST_WAIT_S");
    rig->graft = rig_path(rig, "tools/bin/graft");
    write_build_script_with_graft_flags(rig);
    rig_build(rig);
    expect_reloads(rig);
}
