/* Code reloads wherever it lives, and a disabled module's edits wait. */
#include "support/rig.h"

static const char part[] = "static int stride(void) { return 1; }\n"
                           "int total;\n"
                           "int part(void) { static int calls; total += stride(); return total * 100 + ++calls; }\n";

static void expect_library_reloads(struct rig *rig, const char *name) {
    rig_library(rig, name, "part.c", NULL);
    rig_write(rig, "part.c", part);
    rig_start_c(rig, "extern int total;\n"
                     "int part(void);\n"
                     "void frame(void) { total++; printf(\"old %d\", part()); }\n");
    expect_frame(rig, "old 201");
    expect_applied(rig, "part.c", "return 1", "return 5", "old 802");
    expect_applied(rig, "game.c", "old", "new", "new 1403");
    rig_quit(rig);
}

GAME_TEST(a_static_library_reloads, GCC | CLANG) {
    expect_library_reloads(rig, "libpart.a");
}

/* The executable has its own copy of `total`, by a copy relocation, and that one is live. */
GAME_TEST(a_shared_library_reloads, GCC | CLANG | RUN | DAP) {
    expect_library_reloads(rig, "libpart.so");
}

GAME_TEST(a_library_function_has_one_address_in_a_fixed_executable, GCC | CLANG) {
    rig->libs = "-no-pie";
    rig_library(rig, "libgame.a", "game.c", "-fno-pie");
    rig_library(rig, "libpart.so", "part.c", NULL);
    rig_write(rig, "part.c", "int part(void) { return 1; }\nvoid *own_address(void) { return part; }\n");
    rig_start_c(rig,
                "int part(void), (*kept)(void);\n"
                "void *own_address(void);\n"
                "void frame(void) { if (!kept) kept = part; printf(\"old %d %d %d\", kept(), kept == part, kept == "
                "own_address()); }\n");
    expect_frame(rig, "old 1 1 1");
    rig_edit(rig, "part.c", "return 1", "return 2");
    expect_applied(rig, "game.c", "old", "new", "new 2 1 1");
}

/* Each frame opens or closes the plugins, as the files load-NAME come and go. */
static const char plugin_host[] = "#include <dlfcn.h>\n"
                                  "#include <unistd.h>\n"
                                  "int host_value = 1000;\n"
                                  "static void run(void **plugin, const char *marker, const char *path) {\n"
                                  "    if (!*plugin && !access(marker, F_OK)) *plugin = dlopen(path, RTLD_NOW);\n"
                                  "    if (*plugin && access(marker, F_OK)) dlclose(*plugin), *plugin = 0;\n"
                                  "    if (*plugin) printf(\"%d \", ((int (*)(void))dlsym(*plugin, \"update\"))());\n"
                                  "}\n"
                                  "void frame(void) {\n"
                                  "    static void *a, *b;\n"
                                  "    run(&a, \"load-a\", \"build/a.so\"), run(&b, \"load-b\", \"build/b.so\");\n"
                                  "}\n";

static const char plugin[] =
    "extern int host_value;\n"
    "int calls, base = 100;\n"
    "int stride(void) { return 1; }\n"
    "__attribute__((visibility(\"default\"))) int update(void) { return host_value + base + (calls += stride()); }\n";

static void start_with_plugins(struct rig *rig) {
    rig_plugin(rig, "a.so", "a.c", "-fvisibility=hidden");
    rig_plugin(rig, "b.so", "b.c", "-fvisibility=hidden");
    rig_write(rig, "a.c", plugin);
    rig_write(rig, "b.c", plugin);
    rig_start_c(rig, plugin_host);
}

static void set_loaded(struct rig *rig, const char *name, bool loaded) {
    rig_shell(rig, 0, "%s load-%s", loaded ? "touch" : "rm", name);
}

GAME_TEST(plugins_with_the_same_names_stay_apart, GCC | CLANG | RUN | DAP) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    set_loaded(rig, "b", true);
    expect_frame(rig, "1102 1101");
    expect_applied(rig, "b.c", "return 1", "return 10", "1103 1111");
    rig_edit(rig, "a.c", "return 1", "return 2");
    expect_applied(rig, "b.c", "return 10", "return 20", "1105 1131");
    rig_quit(rig);
}

GAME_TEST(a_plugin_that_is_loaded_again_has_the_edit_and_fresh_state, GCC | CLANG | RUN | DAP) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    rig_edit(rig, "a.c", "return 1", "return 10");
    expect_applied(rig, "a.c", "base = 100", "base = 200", "1211");
    set_loaded(rig, "a", false);
    expect_frame(rig, "");
    set_loaded(rig, "a", true);
    expect_frame(rig, "1210");
    expect_event(rig, "reloaded");
    expect_frame(rig, "1220");
    rig_quit(rig);
}

/* The second plugin is likely to get the first one's addresses. */
GAME_TEST(an_edit_to_an_unloaded_plugin_touches_nothing_else, GCC | CLANG) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    set_loaded(rig, "a", false);
    set_loaded(rig, "b", true);
    expect_frame(rig, "1101");
    expect_edit(rig, "a.c", "return 1", "return 10", "queued");
    expect_frame(rig, "1102");
}

GAME_TEST(an_edit_made_before_a_plugin_loads_applies_when_it_does, GCC | CLANG | RUN | DAP) {
    start_with_plugins(rig);
    expect_edit(rig, "a.c", "host_value + base + (calls += stride())", "7", "queued");
    expect_edit(rig, "game.c", "= 1000", "= 2000", "reloaded");
    set_loaded(rig, "a", true);
    expect_frame(rig, "7");
    expect_event(rig, "reloaded");
}

GAME_TEST(an_unloaded_plugin_s_callbacks_are_gone, GCC) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    rig_set_text(
        rig, "a.c",
        "#include <graft.h>\n"
        "extern int host_value;\n"
        "static void count(void *unused) { host_value++; }\n"
        "__attribute__((visibility(\"default\"))) int update(void) { return graft_after_reload(count, 0); }\n");
    expect_save(rig, "reloaded");
    expect_frame(rig, "1");
    set_loaded(rig, "a", false);
    set_loaded(rig, "b", true);
    expect_frame(rig, "1101");
    expect_applied(rig, "b.c", "return 1", "return 10", "1111");
}

GAME_TEST(an_exit_handler_that_a_plugin_gains_runs_when_it_is_unloaded, GCC | CLANG) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    expect_applied(rig, "a.c", "int stride(void) { return 1; }",
                   "#include <stdio.h>\n"
                   "#include <stdlib.h>\n"
                   "static void leave(void) { printf(\"left after %d\", calls); }\n"
                   "int stride(void) { return atexit(leave) + 1; }",
                   "1102");
    set_loaded(rig, "a", false);
    expect_frame(rig, "left after 2");
    rig_quit(rig);
}

GAME_TEST(exit_handlers_for_two_plugins_in_one_edit_are_refused, GCC) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    set_loaded(rig, "b", true);
    expect_frame(rig, "1101 1101");
    const char *stride = "#include <stdlib.h>\nstatic void leave(void) {}\nint stride(void) { return atexit(leave); }";
    rig_edit(rig, "a.c", "int stride(void) { return 1; }", stride);
    expect_edit(rig, "b.c", "int stride(void) { return 1; }", stride, "refused");
    expect_diagnostic(rig, .code = "plugin-exit-handler");
    expect_frame(rig, "1102 1102");
}

GAME_TEST(a_file_in_two_modules_reloads_in_both, GCC | CLANG) {
    rig_plugin(rig, "a.so", "a.c", "-fvisibility=hidden -DSTEP=1");
    rig_plugin(rig, "b.so", "a.c", "-fvisibility=hidden -DSTEP=10");
    rig_write(rig, "a.c",
              "int calls;\n__attribute__((visibility(\"default\"))) int update(void) { return calls += STEP; }\n");
    rig_start_c(rig, plugin_host);
    set_loaded(rig, "a", true);
    set_loaded(rig, "b", true);
    expect_frame(rig, "1 10");
    expect_applied(rig, "a.c", "+= STEP", "+= 2 * STEP", "3 30");
}

static void start_with_a_disabled_library(struct rig *rig) {
    rig_library(rig, "libai.so", "ai.c", NULL);
    rig_write(rig, "tuning.h", "#define SCALE 1\n");
    rig_write(rig, "ai.c", "#include \"tuning.h\"\nint think(void) { return 10 * SCALE; }\n");
    rig_start_c(rig, "#include \"tuning.h\"\n"
                     "int think(void);\n"
                     "void frame(void) { printf(\"old %d %d\", SCALE, think()); }\n");
    rig_graft(rig, 0, "module disable libai.so");
}

GAME_TEST(a_disabled_module_s_edit_waits_and_others_go_on, GCC | CLANG | RUN | DAP) {
    start_with_a_disabled_library(rig);
    rig_edit(rig, "ai.c", "10", "20");
    expect_contains(rig, pick_text(expect_save(rig, "queued"), "message"), "libai.so");
    expect_applied(rig, "game.c", "old", "new", "new 1 10");
    expect_edit(rig, "ai.c", "20", "30", "queued");
    rig_graft(rig, 0, "module enable libai.so");
    expect_event(rig, "reloaded");
    expect_frame(rig, "new 1 30");
}

GAME_TEST(an_edit_that_spans_a_disabled_module_waits_whole, GCC | CLANG | RUN | DAP) {
    start_with_a_disabled_library(rig);
    rig_edit(rig, "tuning.h", "1", "2");
    expect_contains(rig, pick_text(expect_save(rig, "queued"), "message"), "libai.so");
    expect_edit(rig, "game.c", "old", "new", "queued");
    expect_frame(rig, "old 1 10");
    rig_graft(rig, 0, "module enable libai.so");
    expect_event(rig, "reloaded");
    expect_frame(rig, "new 2 20");
}

GAME_TEST(an_edit_that_is_taken_back_while_it_waits_is_forgotten, GCC) {
    start_with_a_disabled_library(rig);
    expect_edit(rig, "ai.c", "10", "20", "queued");
    expect_edit(rig, "ai.c", "20", "10", "unchanged");
    rig_graft(rig, 0, "module enable libai.so");
    expect_applied(rig, "game.c", "old", "new", "new 1 10");
}

GAME_TEST(an_unknown_module_is_an_error, GCC) {
    start_with_a_disabled_library(rig);
    expect_contains(rig, rig_graft(rig, 1, "module disable physics"), "physics");
}

GAME_TEST(a_library_s_edit_does_not_replace_what_the_executable_overrides, GCC | CLANG) {
    rig_library(rig, "libpart.so", "part.c", NULL);
    rig_write(rig, "part.c",
              "int hook(void) { return 100; }\nint level = 100;\nint part(void) { return hook() + level; }\n");
    rig_start_c(rig, "int part(void), level = 10;\n"
                     "int hook(void) { return 1; }\n"
                     "void frame(void) { printf(\"%d %d\", hook(), part()); }\n");
    expect_frame(rig, "1 11");
    expect_applied(rig, "part.c", "100", "200", "1 11");
}

GAME_TEST(plugins_that_export_the_same_names_stay_apart, GCC | CLANG) {
    rig_plugin(rig, "a.so", "a.c", NULL);
    rig_plugin(rig, "b.so", "b.c", NULL);
    rig_write(rig, "a.c", plugin);
    rig_write(rig, "b.c", plugin);
    rig_start_c(rig, plugin_host);
    set_loaded(rig, "a", true);
    set_loaded(rig, "b", true);
    expect_frame(rig, "1101 1101");
    rig_edit(rig, "b.c", "return 1", "return 10");
    expect_applied(rig, "b.c", "base = 100", "base = 200", "1102 1211");
}

GAME_TEST(a_plugin_that_was_rebuilt_comes_back_as_built_and_reloads, GCC | CLANG) {
    start_with_plugins(rig);
    set_loaded(rig, "a", true);
    expect_frame(rig, "1101");
    expect_edit(rig, "a.c", "return 1", "return 10", "reloaded");
    set_loaded(rig, "a", false);
    expect_frame(rig, "");
    /* An object older than its source would mean that the plugin may have been linked from it. */
    rig_shell(rig, 0, "rm build/*.o && $CC $FLAGS -fPIC -fvisibility=hidden -shared a.c -o build/a.so");
    set_loaded(rig, "a", true);
    expect_frame(rig, "1110");
    expect_applied(rig, "a.c", "return 10", "return 1", "1111");
}

/* Neither file is what the game has in memory when Graft hears of it, as with a driver that has been unloaded again. */
GAME_TEST(only_a_library_with_sources_is_said_to_be_rebuilt, GCC) {
    rig->libs = "-Wl,-rpath,'$ORIGIN/..'";
    rig_shell(rig, 0,
              "mkdir lib; for name in driver own; do echo 'int value = 1;' > lib/$name.c; for suffix in so new; do\n"
              "    $CC $FLAGS -shared -Wl,--build-id=uuid lib/$name.c -o $name.$suffix; done; done; rm lib/driver.c");
    rig_start_c(rig, "#include <dlfcn.h>\n"
                     "void frame(void) {\n"
                     "    dlopen(\"driver.so\", RTLD_NOW), rename(\"driver.new\", \"driver.so\");\n"
                     "    dlopen(\"own.so\", RTLD_NOW), rename(\"own.new\", \"own.so\");\n"
                     "}\n");
    expect_frame(rig, "");
    expect_event(rig, "notice");
    expect_diagnostic(rig, .code = "out-of-step", .message = "own.so has been rebuilt");
    expect_no_diagnostic(rig, .message = "driver.so");
}

GAME_TEST(a_header_edit_reaches_a_plugin_that_is_loaded_afterwards, GCC | CLANG) {
    rig_plugin(rig, "a.so", "a.c", NULL);
    rig_write(rig, "tuning.h", "#define SPEED 1\n");
    rig_write(rig, "other.c", "#include \"tuning.h\"\nint speed(void) { return SPEED; }\n");
    rig_write(rig, "a.c",
              "#include \"tuning.h\"\nint speed(void);\nint update(void) { return SPEED * 10 + speed(); }\n");
    rig_start_c(rig, plugin_host);
    expect_edit(rig, "tuning.h", "1", "2", "reloaded");
    set_loaded(rig, "a", true);
    expect_frame(rig, "22");
}

GAME_TEST(a_plugin_that_is_loaded_after_a_table_has_moved_sees_the_new_one, GCC | CLANG) {
    rig_plugin(rig, "a.so", "a.c", NULL);
    rig_write(rig, "other.c", "int speeds[] = {1}, count = sizeof speeds / sizeof *speeds;\n");
    rig_write(rig, "a.c", "extern int speeds[], count;\nint update(void) { return speeds[count - 1]; }\n");
    rig_start_c(rig, plugin_host);
    expect_edit(rig, "other.c", "{1}", "{1, 20, 300}", "reloaded");
    set_loaded(rig, "a", true);
    expect_frame(rig, "300");
}

GAME_TEST(dlsym_finds_a_table_that_has_moved, GCC | CLANG) {
    rig_plugin(rig, "a.so", "a.c", NULL);
    rig_write(rig, "a.c", "const int speeds[] = {1}, count = sizeof speeds / sizeof *speeds;\n");
    rig_start_c(rig, "#include <dlfcn.h>\n"
                     "void frame(void) {\n"
                     "    void *plugin = dlopen(\"build/a.so\", RTLD_NOW);\n"
                     "    const int *speeds = dlsym(plugin, \"speeds\"), *count = dlsym(plugin, \"count\");\n"
                     "    printf(\"%d\", speeds[*count - 1]);\n"
                     "}\n");
    expect_frame(rig, "1");
    expect_applied(rig, "a.c", "{1}", "{1, 20, 300}", "300");
    expect_applied(rig, "a.c", "300", "300, 4000", "4000");
}

GAME_TEST(a_plugin_that_is_loaded_after_a_layout_change_has_it_in_its_first_call, GCC | CLANG | RUN | DAP) {
    rig_write(rig, "player.h", "struct player { int gold; int health; };\n");
    rig_write(rig, "shrine.c",
              "#include \"player.h\"\n"
              "static struct player gift = {.gold = 1, .health = 50};\n"
              "void heal(struct player *player) { player->health += gift.health; }\n");
    rig_plugin(rig, "shrine.so", "shrine.c", "");
    rig_start_c(rig,
                "#include \"player.h\"\n#include <dlfcn.h>\n#include <stdlib.h>\n"
                "static struct player *player;\n"
                "void frame(void) {\n"
                "    if (player)\n"
                "        ((void (*)(struct player *))dlsym(dlopen(\"build/shrine.so\", RTLD_NOW), \"heal\"))(player);\n"
                "    else\n"
                "        *(player = malloc(sizeof *player)) = (struct player){.gold = 30, .health = 100};\n"
                "    printf(\"%d %d\", player->gold, player->health);\n"
                "}\n");
    expect_frame(rig, "30 100");
    expect_edit(rig, "player.h", "int gold;", "long armor; int gold;", "reloaded");
    expect_frame(rig, "30 150");
    expect_event(rig, "reloaded");
    expect_frame(rig, "30 200");
}
