/* Live objects inside the C++ library's containers and wrappers. */
#include "support/rig.h"

#define ITEM "struct Item { /* more */ int count = 1; std::string name = \"it\"; };\n"

GAME_TEST(objects_in_lists_and_maps_migrate, GCC | CLANG) {
    rig_start_cpp(
        rig, "#include <forward_list>\n#include <list>\n#include <map>\n#include <memory>\n#include <string>\n"
             "#include <unordered_map>\n#include <vector>\n" ITEM
             "std::list<Item> bag(2);\nstd::forward_list<Item> trail(2);\nstd::map<int, std::vector<Item>> slots;\n"
             "std::unordered_map<std::string, Item> named;\nstd::map<int, std::unique_ptr<Item>> owned;\n"
             "auto last = --bag.end();\n"
             "void show(Item &item) { printf(\"%s%d\", item.name.c_str(), item.count++); /* show */ }\n"
             "void frame() {\n"
             "    for (int i = 0; i < 20; i++) slots[i].resize(2), named[std::to_string(i)];\n"
             "    if (owned.empty()) owned[1].reset(new Item);\n"
             "    show(*last), show(trail.front()), show(slots[13][1]), show(named[\"7\"]), show(*owned[1]);\n"
             "    printf(\" %zu\", slots.size() + named.size() + std::distance(bag.begin(), bag.end()));\n"
             "}\n");
    expect_frame(rig, "it1it1it1it1it1 42");
    rig_edit(rig, "game.cpp", "/* more */", "std::string mark = \"!\";");
    expect_applied(rig, "game.cpp", "/* show */", "printf(\"%s\", item.mark.c_str());", "it2!it2!it2!it2!it2! 42");
    rig_quit(rig);
}

GAME_TEST(a_removed_map_or_list_is_destroyed, GCC) {
    rig_start_cpp(
        rig, "#include <list>\n#include <map>\n#include <unordered_map>\n"
             "int alive;\nstruct Token { Token() { alive++; } ~Token() { alive--; } };\n"
             "struct Box {\n"
             "std::list<Token> a{2}; std::map<int, Token> b; std::unordered_map<int, Token> c; Box() { b[1], c[1]; }\n"
             "int value = 5; } box;\n"
             "void frame() { printf(\"%d %d\", alive, box.value++); }\n");
    expect_frame(rig, "4 5");
    expect_applied(
        rig, "game.cpp",
        "std::list<Token> a{2}; std::map<int, Token> b; std::unordered_map<int, Token> c; Box() { b[1], c[1]; }", "",
        "0 6");
}

GAME_TEST(a_map_s_keys_are_renumbered_only_if_it_still_finds_them, GCC) {
    rig_start_cpp(rig, "#include <map>\nenum class Key { Up, Down };\n"
                       "std::map<Key, int> held{{Key::Up, 1}, {Key::Down, 2}};\n"
                       "void frame() { printf(\"%d\", held[Key::Down]++); }\n");
    expect_frame(rig, "2");
    expect_applied(rig, "game.cpp", "Up, Down", "Up, Left, Down", "3");
    expect_edit(rig, "game.cpp", "Up, Left, Down", "Down, Left, Up", "refused");
    expect_diagnostic(rig, .message = "no longer find its keys");
    expect_frame(rig, "4");
}

GAME_TEST(only_what_an_optional_or_a_variant_holds_is_converted, GCC | CLANG) {
    rig_start_cpp(rig,
                  "#include <optional>\n#include <string>\n#include <variant>\n"
                  "int made;\nstruct Item { /* more */ int count = 1; };\n"
                  "struct Unit { std::optional<Item> some = Item(), none;\n"
                  "              std::variant<std::string, Item> text = \"ab\", item = Item(); } unit;\n"
                  "void frame() {\n"
                  "    printf(\"%d %d %s %d %d\", unit.some->count++, !unit.none, std::get<0>(unit.text).c_str(),\n"
                  "           std::get<Item>(unit.item).count++, made);\n"
                  "}\n");
    expect_frame(rig, "1 1 ab 1 0");
    expect_applied(rig, "game.cpp", "/* more */", "std::string label = std::to_string(++made);", "2 1 ab 2 2");
    rig_quit(rig);
}

static void grow_behind_functions(struct rig *rig) {
    rig_start_cpp(rig,
                  "#include <any>\n#include <functional>\n#include <memory>\n"
                  "struct State { /* more */ int x = 1; long rest[3]; };\n"
                  "int next(State *state) { return state->x++; }\n"
                  "std::function<int()> plain = [state = new State] { return state->x++; };\n"
                  "std::function<int()> owning = [state = std::shared_ptr<State>(new State)] { return state->x++; };\n"
                  "std::function<int()> bound = std::bind(next, new State);\n"
                  "std::any anything = State();\n"
                  "void frame() {\n"
                  "    printf(\"%d %d %d %d\", plain(), owning(), bound(), next(std::any_cast<State>(&anything)));\n"
                  "}\n");
    expect_frame(rig, "1 1 1 1");
    expect_applied(rig, "game.cpp", "/* more */", "long age = 9;", "2 2 2 2");
    rig_quit(rig);
}

GAME_TEST(objects_that_only_a_function_or_an_any_leads_to_migrate, GCC | CLANG) {
    grow_behind_functions(rig);
}

GAME_TEST(objects_behind_a_function_or_an_any_migrate_in_optimized_code, GCC | CLANG) {
    rig->flags = "-O2";
    grow_behind_functions(rig);
}

static void expect_refusal(struct rig *rig, const char *old, const char *replacement, const char *words) {
    expect_edit(rig, "game.cpp", old, replacement, "refused");
    expect_diagnostic(rig, .message = words);
    rig_edit(rig, "game.cpp", replacement, old);
}

GAME_TEST(what_can_t_be_converted_inside_a_function_or_an_any_is_refused, GCC | CLANG) {
    rig_start_cpp(
        rig, "#include <any>\n#include <functional>\n"
             "struct Small { int a = 1, b = 2; };\nstruct Copied { int c = 3, d = 4; };\n"
             "struct Named { int e = 5, f = 6; } named;\n"
             "std::any anything = Small();\n"
             "std::function<int()> copying = [copy = Copied()] { return copy.d; };\n"
             "std::function<int(Named &)> member = &Named::f;\n"
             "void frame() { printf(\"%d %d %d\", std::any_cast<Small>(anything).b, copying(), member(named)); }\n");
    expect_frame(rig, "2 4 6");
    expect_refusal(rig, "a = 1, b = 2", "b = 2, a = 1", "the variable anything holds a std::any");
    expect_refusal(rig, "c = 3, d = 4", "d = 4, c = 3", "the variable copying holds a std::function");
    expect_refusal(rig, "e = 5, f = 6", "f = 6, e = 5", "the variable member holds a pointer to a member");
    expect_frame(rig, "2 4 6");
}

GAME_TEST(a_stored_lambda_with_old_code_holds_back_a_change_of_layout, GCC) {
    rig_start_cpp(rig, "#include <functional>\n#include <vector>\n"
                       "struct Hero { /* more */ int health = 5; } *hero = new Hero;\n"
                       "std::vector<std::function<int()>> timers;\nint frames;\n"
                       "void frame() {\n"
                       "    if (!frames++) timers.push_back([] { return hero->health; });\n"
                       "    printf(\"%d\", timers.empty() ? hero->health : timers[0]());\n"
                       "    if (frames == 2) timers.clear();\n"
                       "}\n");
    expect_frame(rig, "5");
    expect_edit(rig, "game.cpp", "[] {", "[extra = 1] {", "reloaded");
    expect_edit(rig, "game.cpp", "/* more */", "int armor = 9;", "refused");
    expect_diagnostic(rig, .message = "keeps its old code");
    expect_frame(rig, "5");
    expect_applied(rig, "game.cpp", "armor = 9", "armor = 8", "5");
}

GAME_TEST(an_edit_applies_to_a_constant_table_of_the_library_s_types, GCC | CLANG) {
    rig_start_cpp(rig, "#include <array>\n#include <string_view>\n"
                       "struct Kind { std::string_view name; int health; };\n"
                       "inline constexpr std::array<Kind, 2> kinds{{{\"rat\", 1}, {\"bat\", 2}}};\nint which = 1;\n"
                       "void frame() { printf(\"%s %d\", kinds[which].name.data(), kinds[which].health); }\n");
    expect_frame(rig, "bat 2");
    expect_applied(rig, "game.cpp", "{\"bat\", 2}", "{\"vampire\", 20}", "vampire 20");
}

#define TASK                                                                                                           \
    "#include <coroutine>\n"                                                                                           \
    "struct Task { struct promise_type {\n"                                                                            \
    "    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }\n"            \
    "    std::suspend_always initial_suspend() { return {}; }\n"                                                       \
    "    std::suspend_always final_suspend() noexcept { return {}; }\n"                                                \
    "    void return_void() {} void unhandled_exception() {} };\n"                                                     \
    "    std::coroutine_handle<> handle; };\n"

GAME_TEST(an_unfinished_coroutine_holds_back_a_change_of_layout, GCC) {
    rig->flags = "-fcoroutines";
    rig_start_cpp(rig, TASK
                  "struct Hero { /* more */ int health = 5; } *hero = new Hero;\n"
                  "Task heal(Hero *patient) { patient->health++; co_await std::suspend_always(); patient->health++; }\n"
                  "Task task = heal(hero);\n"
                  "void frame() {\n"
                  "    if (task.handle && (task.handle(), task.handle.done())) task.handle.destroy(), task = {};\n"
                  "    printf(\"%d\", hero->health);\n"
                  "}\n");
    expect_frame(rig, "6");
    expect_edit(rig, "game.cpp", "/* more */", "int armor = 9;", "refused");
    expect_diagnostic(rig, .message = "an unfinished coroutine");
    expect_frame(rig, "7");
    expect_applied(rig, "game.cpp", "armor = 9", "armor = 8", "7");
}

GAME_TEST(a_coroutine_gains_locals_while_an_old_one_goes_on, GCC | CLANG) {
    rig_library(rig, "libgame.a", "game.cpp", "-std=c++20");
    rig_start_cpp(rig, TASK
                  "Task count() { for (int i = 0;; i++) { printf(\"%d \", i); co_await std::suspend_always(); } }\n"
                  "Task first = count();\n"
                  "void frame() { first.handle(); Task other = count(); other.handle(); other.handle.destroy(); "
                  "printf(\".\"); }\n");
    expect_frame(rig, "0 0 .");
    expect_applied(rig, "game.cpp", "for (int i = 0;; i++)",
                   "long from[9] = {50}; for (int i = from[0];; i += from[1])", "1 50 .");
}

GAME_TEST(types_that_only_pass_through_a_frame_change_freely, GCC | CLANG) {
    rig_start_cpp(rig, "#include <functional>\n#include <vector>\n"
                       "struct Event { int amount; };\nstruct Hit { int depth; };\n"
                       "char tiles[64] = {1, 0, 2};\n"
                       "std::function<int(const Event &)> handler = [](const Event &event) { return event.amount; };\n"
                       "void frame() {\n"
                       "    std::vector<Hit> hits(2);\n"
                       "    for (Hit &hit : hits) printf(\"%d\", hit.depth + handler({tiles[2]}));\n"
                       "}\n");
    expect_frame(rig, "22");
    expect_edit(rig, "game.cpp", "int amount;", "int amount, kind;", "reloaded");
    expect_applied(rig, "game.cpp", "int depth;", "long side; int depth = 1;", "33");
}

GAME_TEST(the_unions_of_the_library_are_no_arenas_but_its_aligned_storage_is, GCC | CLANG) {
    rig_start_cpp(rig, "#include <functional>\n#include <type_traits>\n"
                       "struct Spot { int x; Spot &self() { return *this; } };\n"
                       "struct Cell { int age[8]; };\n"
                       "std::aligned_storage_t<64> pool;\n"
                       "std::function<int()> next = [step = 1] { return step; };\n"
                       "void frame() {\n"
                       "    static int frames;\n"
                       "    Cell *cell = (Cell *)&pool;\n"
                       "    printf(\"%d\", Spot{next()}.self().x + (cell->age[1] += frames++));\n"
                       "}\n");
    expect_frame(rig, "1");
    expect_applied(rig, "game.cpp", "int x;", "int x, y;", "2");
    expect_edit(rig, "game.cpp", "int age[8];", "int size, age[8];", "refused");
    expect_diagnostic(rig, .code = "layout-untyped", .message = "pool");
}
