/* Each C++ global is constructed once and destroyed once, whenever it joins the game. */
#include "support/rig.h"

/* Constructions spell a word, which a frame prints. Destructions print at the end. */
static void start_spelling(struct rig *rig, const char *flags, const char *globals) {
    rig->flags = flags;
    rig_write(rig, "spell.h",
              "int spell(char letter);\n"
              "struct Letter { Letter(char letter); ~Letter(); char letter; };\n");
    rig_write(rig, "spell.cpp",
              "#include <stdio.h>\n#include \"spell.h\"\n"
              "static char word[64];\nstatic int length;\n"
              "int spell(char letter) { word[length++] = letter; return length; }\n"
              "Letter::Letter(char letter) : letter(letter) { spell(letter); }\n"
              "Letter::~Letter() { printf(\"~%c\\n\", letter); }\n"
              "extern \"C\" void frame() { printf(\"%s\", word); }\n");
    rig_start_cpp(rig, rig_format(rig, "#include \"spell.h\"\n%s", globals));
}

static void add_all_kinds(struct rig *rig, const char *flags) {
    start_spelling(rig, flags,
                   "#define ADD(name, letter) struct name { static bool added; }; bool name::added = spell(letter);\n"
                   "static bool first = spell('a');\n"
                   "/* 1 */\n"
                   "namespace deep { Letter pair[2] = {'b', 'c'}; /* 2 */ }\n"
                   "ADD(Bat, 'd')\n"
                   "/* 3 */\n");
    expect_frame(rig, "abcd");
    rig_edit(rig, "game.cpp", "/* 1 */", "static bool second = spell('E');\nLetter row[1] = {'F'};");
    rig_edit(rig, "game.cpp", "/* 2 */", "struct Empty { Empty() { spell('G'); } } empty;");
    expect_applied(rig, "game.cpp", "/* 3 */",
                   "ADD(Rat, 'H')\nint (*pick)(char) = spell('I') ? spell : nullptr;\n/* 3 */", "abcdEFGHI");
    expect_no_diagnostic(rig, .code = NULL);
    expect_edit(rig, "game.cpp", "/* 3 */", "int more() { return 1; }\n/* 3 */", "reloaded");
    expect_applied(rig, "game.cpp", "/* 3 */", "const Letter &kept = Letter('J');", "abcdEFGHIJ");
    rig_quit(rig);
    for (const char *letter = "JFcb"; *letter; letter++)
        expect_line(rig, rig_format(rig, "~%c", *letter));
}

GAME_TEST(new_globals_are_constructed_in_order_and_live_ones_are_not, GCC | CLANG) {
    add_all_kinds(rig, "");
}

GAME_TEST(globals_that_the_optimizer_drops_are_constructed_once_and_in_order, GCC | CLANG) {
    add_all_kinds(rig, "-O2");
}

GAME_TEST(inline_variables_and_members_of_templates_are_constructed_once, GCC | CLANG) {
    start_spelling(rig, "",
                   "template <char C> struct Kind { static int id; };\n"
                   "template <char C> int Kind<C>::id = spell(C);\n"
                   "int use() { return Kind<'a'>::id; }\n"
                   "struct Host { static inline int one = spell('a'); /* 1 */ };\n");
    expect_frame(rig, "aa");
    expect_applied(rig, "game.cpp", "Kind<'a'>::id", "Kind<'a'>::id + Kind<'B'>::id", "aaB");
    expect_applied(rig, "game.cpp", "/* 1 */", "static inline int two = spell('C');", "aaBC");
}

GAME_TEST(a_template_s_member_without_a_guard_is_not_constructed_again, GCC | CLANG) {
    start_spelling(rig, "",
                   "namespace { template <char C> struct Kind { static int id; };\n"
                   "template <char C> int Kind<C>::id = spell(C); }\n"
                   "int use() { return Kind<'a'>::id; }\n"
                   "/* 1 */\n");
    expect_applied(rig, "game.cpp", "/* 1 */", "int added = spell('B');", "aB");
}

GAME_TEST(globals_that_a_macro_numbers_are_known_by_its_call, GCC | CLANG) {
    start_spelling(rig, "",
                   "#define JOIN(a, b) a##b\n#define NAME(line) JOIN(entry, line)\n"
                   "#define ADD(letter) static Letter NAME(__LINE__)(letter)\n"
                   "ADD('a');\nADD('b');\n");
    expect_applied(rig, "game.cpp", "ADD('a');", "ADD('C');\nADD('a');", "abC");
    expect_applied(rig, "game.cpp", "ADD('C');", "\nADD('C');", "abC");
}

GAME_TEST(numbered_functions_and_classes_keep_their_code_and_their_state, GCC | CLANG) {
    rig_start_cpp(rig,
                  "int (*steps[9])(), count;\n"
                  "#define JOIN(a, b) a##b\n"
                  "#define STEP_AS(n) namespace { struct JOIN(Step, n) { static int run(); }; } \\\n"
                  "    static int (*JOIN(added, n))() = steps[count++] = JOIN(Step, n)::run; int JOIN(Step, n)::run()\n"
                  "#define STEP() STEP_AS(__COUNTER__)\n"
                  "/* first */\n"
                  "STEP() {\n    static int calls;\n    return 10 + calls++;\n}\n"
                  "STEP() {\n    return 20;\n}\n"
                  "void frame() { for (int i = 0; i < count; i++) printf(\"%d.\", steps[i]()); }\n");
    expect_frame(rig, "10.20.");
    expect_applied(rig, "game.cpp", "/* first */", "STEP() {\n    return 30;\n}", "11.20.30.");
    expect_applied(rig, "game.cpp", "return 20", "return 21", "12.21.30.");
}

GAME_TEST(numbered_functions_in_c_keep_their_code, GCC) {
    rig_start_c(
        rig, "int (*steps[9])(void), count;\n"
             "#define JOIN(a, b) a##b\n"
             "#define STEP_AS(n) static int JOIN(step, n)(void); __attribute__((constructor)) \\\n"
             "    static void JOIN(add, n)(void) { steps[count++] = JOIN(step, n); } static int JOIN(step, n)(void)\n"
             "#define STEP(name) STEP_AS(__LINE__)\n"
             "STEP(jump) { return 1; }\nSTEP(duck) { return 2; }\n"
             "void frame(void) { for (int i = 0; i < count; i++) printf(\"%d.\", steps[i]()); }\n");
    expect_frame(rig, "1.2.");
    expect_applied(rig, "game.c", "STEP(jump) { return 1; }", "STEP(run) { return 3; }\nSTEP(jump) { return 4; }",
                   "4.2.3.");
}

GAME_TEST(a_new_file_s_globals_are_constructed, GCC | CLANG) {
    start_spelling(rig, "", "Letter moved('a');\n");
    rig_set_text(rig, "new.cpp", "#include \"spell.h\"\nLetter one('B');\nstatic int two = spell('C');\n");
    expect_save(rig, "reloaded");
    expect_frame(rig, "aBC");
    rig_set_text(rig, "newer.cpp", "#include \"spell.h\"\nLetter moved('a');\nLetter three('D');\n");
    expect_applied(rig, "game.cpp", "Letter moved('a');", "", "aBCD");
}

GAME_TEST(an_archive_member_s_globals_are_constructed_when_it_is_first_used, GCC | CLANG) {
    rig_write(rig, "spare.cpp", "#include \"spell.h\"\nstatic Letter own('B');\nint spare() { return own.letter; }\n");
    rig_library(rig, "libspare.a", "spare.cpp", NULL);
    start_spelling(rig, "", "Letter first('a');\n/* 1 */\n");
    expect_applied(rig, "game.cpp", "/* 1 */", "int spare();\nint use() { return spare(); }", "aB");
}

GAME_TEST(a_new_class_registers_itself, GCC | CLANG) {
    rig_start_cpp(
        rig, "#include <map>\n#include <string>\n/* includes */\n"
             "struct Part { virtual ~Part() = default; virtual int size() = 0; };\n"
             "static std::map<std::string, Part *(*)()> makers;\n"
             "#define PART(name, n) namespace { struct name : Part { int size() override { return n; } }; \\\n"
             "    bool name##_added = makers.emplace(#name, []() -> Part * { return new name; }).second; }\n"
             "PART(Wheel, 1)\n"
             "void frame() { for (auto &[name, make] : makers) printf(\"%s %d \", name.c_str(), make()->size()); }\n");
    rig_edit(rig, "game.cpp", "/* includes */", "#include <iostream>");
    expect_edit(rig, "game.cpp", "PART(Wheel, 1)", "PART(Axle,\n2)\nPART(Wheel, 3)", "reloaded");
    expect_no_diagnostic(rig, .code = "stale-lambda");
    expect_frame(rig, "Axle 2 Wheel 3");
}

GAME_TEST(what_can_t_be_constructed_is_refused_by_name, GCC | CLANG) {
    start_spelling(rig, "", "int old = spell('a');\nthread_local int mine = spell('t');\n");
    const char *text = rig_read(rig, "game.cpp");
    const char *edits[][3] = {{"spell('a');", "spell('a'), fresh = spell('b');", "`fresh`"},
                              {"spell('t');", "spell('t');\nthread_local int yours = spell('u');", "`yours`"},
                              {"int old = spell('a')", "Letter old('a')", "`old`"}};
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        rig_set_text(rig, "game.cpp", text);
        expect_edit(rig, "game.cpp", edits[i][0], edits[i][1], "refused");
        expect_diagnostic(rig, .severity = "error", .file = "game.cpp", .message = edits[i][2]);
    }
    expect_frame(rig, "a");
}

GAME_TEST(a_file_s_first_dynamic_thread_local_is_constructed_in_each_thread, GCC | CLANG) {
    rig_start_cpp(rig, "int next() { static int n; return ++n; }\nvoid frame() { printf(\"%d\", 0); }\n");
    expect_applied(rig, "game.cpp", "void frame() { printf(\"%d\", 0)",
                   "thread_local int mine = next() * 10;\nvoid frame() { printf(\"%d\", mine++)", "10");
    expect_applied(rig, "game.cpp", "mine++", "++mine", "12");
}

static void edit_initializers(struct rig *rig, const char *flags) {
    rig->flags = flags;
    rig_write(rig, "other.cpp", "int twice(int n) { return 2 * n; }\n");
    rig_start_cpp(
        rig, "#include <string>\n"
             "int twice(int n);\n"
             "struct Spot { Spot(int x) : x(x) {} int x; };\n"
             "std::string name = \"abc\";\n"
             "int base = 4;\n"
             "int derived = twice(base);\n"
             "int plain = 5;\n"
             "Spot spot(7);\n"
             "/* more */\n"
             "void frame() {\n"
             "    static int local = twice(10);\n"
             "    printf(\"%s %d %d %d %d %d\", (name += \"!\").c_str(), base, derived, plain, ++local, ++spot.x);\n"
             "}\n");
    expect_frame(rig, "abc! 4 8 5 21 8");
    rig_edit(rig, "game.cpp", "\"abc\"", "\"wxyz\"");
    rig_edit(rig, "game.cpp", "base = 4", "base = 0");
    rig_edit(rig, "game.cpp", "twice(10)", "twice(30)");
    expect_edit(rig, "game.cpp", "plain = 5", "plain = twice(50)", "reloaded");
    for (const char *const *name = (const char *const[]){"name =", "plain =", "local =", NULL}; *name; name++)
        expect_diagnostic(rig, .code = "initializer-not-rerun", .file = "game.cpp", .at = *name);
    expect_no_diagnostic(rig, .message = "`base`");
    expect_no_diagnostic(rig, .message = "`derived`");
    expect_frame(rig, "abc!! 0 8 5 22 9");
    expect_applied(rig, "game.cpp", "/* more */", "std::string added = name + \"?\";", "abc!!! 0 8 5 23 10");
    expect_applied(rig, "game.cpp", "(name += \"!\")", "added", "abc!!? 0 8 5 24 11");
}

GAME_TEST(an_edited_dynamic_initializer_warns_and_changes_nothing, GCC | CLANG) {
    edit_initializers(rig, "");
}

GAME_TEST(an_edited_dynamic_initializer_that_the_optimizer_has_folded_warns, CLANG) {
    edit_initializers(rig, "-O2");
}

GAME_TEST(local_statics_outlive_a_change_of_their_function_s_parameters, GCC | CLANG) {
    rig_write(rig, "ui.h",
              "#include <string>\nstruct Ui { int draw() { static std::string log; return (log += 'x').size(); } };\n");
    rig_write(rig, "other.cpp", "#include \"ui.h\"\nint other() { return 0; }\n");
    rig_start_cpp(rig, "#include \"ui.h\"\nint other();\n"
                       "int step() { static int count; return ++count; }\n"
                       "void frame() { other(); printf(\"%d %d\", Ui().draw(), step()); }\n");
    expect_frame(rig, "1 1");
    rig_edit(rig, "ui.h", "draw()", "draw(int scale = 1) const");
    rig_edit(rig, "other.cpp", "return 0", "return Ui().draw()");
    expect_applied(rig, "game.cpp", "int step() {", "\nint step(int by = 1) {", "3 2");
    expect_applied(rig, "game.cpp", "int step(int by = 1) {",
                   "int step() { static int count; return count += 100; }\nint step(int by) {", "5 100");
    expect_applied(rig, "game.cpp", "step());", "step(1));", "7 3");
}

GAME_TEST(the_statics_of_overloads_stay_apart, GCC | CLANG) {
    rig_start_cpp(rig, "inline int next(int) { static int count; return ++count; }\n"
                       "inline int next(float) { static int count; return ++count; }\n"
                       "void frame() { printf(\"%d\", next(0)); }\n");
    expect_frame(rig, "1");
    expect_applied(rig, "game.cpp", "next(0)", "next(0.f)", "1");
}
