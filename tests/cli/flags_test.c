/* `graft flags` builds a working game with each compiler and linker, wherever Graft lies. */
#include "support/rig.h"

#include <string.h>

/* Both units define twice(), so the linker drops one copy. */
static void write_duplicate_inline_functions(struct rig *rig) {
    rig_write(rig, "twice.h", "inline int twice(int n) { return 2 * n; }\n");
    rig_write(rig, "a.cpp",
              "#include \"twice.h\"\n"
              "#include <graft.h>\n"
              "int b();\n"
              "int main() { return graft_poll() + twice(2) - b(); }\n");
    rig_write(rig, "b.cpp",
              "#include \"twice.h\"\n"
              "int b() { return twice(2); }\n");
}

GAME_TEST(cxx_links_with_each_linker_and_runs_by_itself, GCC | CLANG) {
    write_duplicate_inline_functions(rig);
    rig_shell(rig, 0,
              "$CXX $FLAGS -Wall -Werror -c a.cpp b.cpp\n"
              "for linker in bfd gold lld mold; do\n"
              "    $CXX -fuse-ld=$linker a.o b.o $(\"$GRAFT\" flags --libs --compiler $CXX --linker $linker) -o game\n"
              "    ./game\n"
              "    $CXX -fuse-ld=$linker a.o b.o $LIBS -o game\n"
              "    ./game\n"
              "done");
}

GAME_TEST(the_link_flags_may_come_early_or_twice, GCC) {
    write_duplicate_inline_functions(rig);
    rig_shell(rig, 0, "$CXX -Wl,--as-needed $FLAGS $LIBS $LIBS a.cpp b.cpp -o game && ./game");
}

GAME_TEST(only_clang_is_asked_for_standalone_debug_info, GCC | CLANG) {
    const char *flags = rig_graft(rig, 0, "flags --compiler 'env %s'", rig->cc);
    assert_int_equal(strstr(flags, "-fstandalone-debug") != NULL, rig->compiler == CLANG);
}

GAME_TEST(a_path_with_special_characters_survives_word_splitting, GCC) {
    write_duplicate_inline_functions(rig);
    rig_shell(rig, 0,
              "tools=\"$ROOT/Zo\xc3\xab's tools, new\"\n"
              "cmake --install '" GRAFT_BUILD_FOLDER "' --prefix \"$tools\"\n"
              "build() { $CXX \"$@\" -o game && ./game && rm game; }\n"
              "export XDG_DATA_HOME=\"$ROOT/data\"\n"
              "build $(\"$tools/bin/graft\" flags) a.cpp b.cpp $(\"$tools/bin/graft\" flags --libs)");
}

GAME_TEST(with_no_plain_place_for_a_link_the_path_is_quoted, GCC) {
    write_duplicate_inline_functions(rig);
    const char *output = rig_shell(rig, 0,
                                   "tools=\"$ROOT/Zoe's tools\"\n"
                                   "cmake --install '" GRAFT_BUILD_FOLDER "' --prefix \"$tools\"\n"
                                   "export XDG_DATA_HOME=\"$ROOT/my data\"\n"
                                   "flags() { \"$tools/bin/graft\" flags \"$@\"; }\n"
                                   "eval \"$CXX $(flags) a.cpp b.cpp $(flags --libs) -o game\"\n"
                                   "./game");
    expect_contains(rig, output, "is quoted in these flags");
}
