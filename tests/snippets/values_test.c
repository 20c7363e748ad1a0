/* How the console prints values, and which scope it finds for a text. */
#include "support/rig.h"

#include <fnmatch.h>
#include <string.h>

/* `expected` is a pattern, in which * stands for an address. */
static void expect_printed(struct rig *rig, const char *text, const char *expected) {
    const char *printed = rig_graft(rig, 0, "eval -e '%s'", text);
    if (fnmatch(rig_format(rig, "%s%s", expected, expected[0] ? "\n" : ""), printed, FNM_NOESCAPE) != 0)
        rig_fail(rig, "`%s` gave %s, not %s", text, printed, expected);
}

GAME_TEST(c_values_print_by_their_type, GCC | CLANG | RUN) {
    rig->flags = "-std=c99 -Wall -Wextra -Wpedantic -Werror";
    rig_write(rig, "other.c", "static int armor, at;\nint other(void);\nint other(void) { return armor++ + at++; }\n");
    rig_start_with(rig, "game.c",
                   "enum mood { CALM, ANGRY };\n"
                   "struct boss { const char *name; float at[2]; enum mood mood; unsigned armor : 3; char key; }\n"
                   "    boss = {\"A\\\"da\\n\", {1.5f, 2}, ANGRY, 5, 'k'};\n"
                   "static int y1, index[40];\n"
                   "void frame(void);\nvoid frame(void) { y1 += index[0]; }\n");
    expect_printed(rig, "&boss",
                   "0x* <boss> -> {.name = \"A\\\"da\\n\", .at = {1.5, 2}, .mood = ANGRY, .armor = 5, .key = 107 'k'}");
    expect_printed(rig, "boss.at", "{1.5, 2}");
    expect_printed(rig, "(&boss)->armor // a bit-field", "5");
    expect_printed(rig, "y1 -= 7", "-7");
    expect_printed(rig, "y1", "-7");
    expect_printed(rig, "ANGRY + 1", "2");
    expect_printed(rig, "index", "{0, 0, *, 0, ... 40 in all}");
    expect_printed(rig, "frame", "0x* <frame>");
    expect_printed(rig, "frame()", "");
    expect_printed(rig, "(char *)8", "0x8");
    expect_printed(rig, "sqrt(boss.at[1] + strlen(\"ab\"))", "2");
    expect_printed(rig, "for (int i = 0; i < 2; i++) { printf(\"%d\", i); }", "01");
    const char *error = rig_graft(rig, 1, "eval -e nobody");
    assert_true(string_starts_with(error, "error: "));
    expect_contains(rig, error, "nobody");
}

GAME_TEST(cpp_values_print_by_their_type, GCC | CLANG | RUN) {
    rig_write(rig, "ship.h",
              "struct Body { virtual ~Body(); int mass = 2; };\n"
              "class Ship : public Body { ~Ship() override; int hull = 3; };\n");
    rig_write(rig, "ship.cpp",
              "#include \"ship.h\"\nBody::~Body() {}\nShip::~Ship() {}\nShip *make() { return new Ship; }\n");
    rig_start_with(
        rig, "game.cpp",
        "#include \"ship.h\"\n#include <array>\n#include <deque>\n#include <list>\n#include <map>\n"
        "#include <memory>\n#include <optional>\n#include <string>\n#include <unordered_map>\n#include <vector>\n"
        "Ship *make();\nstatic Ship *ship = make();\n"
        "enum class Side { red, blue };\n"
        "static struct {\n"
        "    std::vector<std::string> names{\"a\", \"b\"};\n"
        "    std::vector<bool> flags{true, false};\n"
        "    std::map<int, Side> sides{{3, Side::red}, {1, Side::blue}, {2, Side::red}, {4, Side::red}};\n"
        "    std::unordered_map<int, double> odds{{1, 0.5}};\n"
        "    std::list<int> line{4, 5};\n"
        "    std::deque<int> queue{6, 7};\n"
        "    std::array<int, 2> two{8, 9};\n"
        "    std::optional<int> some = 1, none;\n"
        "    std::unique_ptr<int> owner;\n"
        "    std::vector<int> empty;\n"
        "} all;\n"
        "std::string title() { return \"longer than a small string\"; }\n"
        "extern \"C\" void frame() {}\n");
    expect_printed(
        rig, "all",
        "{.names = {\"a\", \"b\"}, .flags = {true, false}, .sides = {{1, blue}, {2, red}, {3, red}, {4, red}}, "
        ".odds = {{1, 0.5}}, .line = {4, 5}, .queue = {6, 7}, .two = {8, 9}, .some = 1, .none = nullopt, "
        ".owner = NULL, .empty = {}}");
    expect_printed(rig, "title()", "\"longer than a small string\"");
    expect_printed(rig, "ship->hull++, ship", "0x* -> Ship {.mass = 2, .hull = 4}");
    expect_printed(rig, "*(Body *)ship", "Ship {.mass = 2, .hull = 4}");
    expect_printed(rig, "all.names.clear()", "");
}

static void write_two_counts(struct rig *rig) {
    rig_write(rig, "other.c", "static int count = 1, step;\nint other(void) { return count++ + step++; }\n");
    rig_write(rig, "game.c", "static int count = 2;\nvoid frame(void) { count++; }\n");
}

GAME_TEST(a_static_that_two_files_have_brings_a_warning, GCC | CLANG | RUN) {
    write_two_counts(rig);
    rig_start(rig);
    expect_contains(rig, rig_graft(rig, 0, "eval -e count"), "[snippet-ambiguous]");
    expect_printed(rig, "count + step", "1");
    assert_string_equal(rig_graft(rig, 0, "eval --scope game.c -e count"), "2\n");
}

GAME_TEST(a_scope_is_found_by_a_type_an_inlined_function_or_the_language, GCC | CLANG | RUN) {
    rig->flags = "-O2";
    rig_write(rig, "ship.cpp", "#include <algorithm>\nint launch() { return 1; }\n");
    rig_start_with(rig, "game.c",
                   "struct pair { int a, b; } pairs[2];\nstatic int twice(int n) { return 2 * n; }\n"
                   "void frame(void) { pairs[0].a = twice(pairs[1].b); }\n");
    expect_printed(rig, "twice(4)", "8");
    expect_printed(rig, "sizeof(struct pair)", "8");
    expect_printed(rig, "std::min(3, 4)", "3");
}

GAME_TEST(the_debug_console_shows_a_warning, GCC | DAP) {
    write_two_counts(rig);
    rig_start(rig);
    rig_request(rig, "evaluate", "'expression': 'count', 'context': 'repl'");
    expect_console(rig, "has one too");
}
