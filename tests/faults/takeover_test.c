/* A new bridge takes over a game that has had reloads, and knows all that they have changed. */
#include "scene.h"
#include "wire/wire.h"

#include <string.h>

static void replace_bridge(struct rig *rig) {
    scene_kill_bridge(rig);
    rig_attach(rig);
    expect_event(rig, "ready");
}

static void expect_clean_reload(struct rig *rig, const char *file, const char *old, const char *new,
                                const char *frame) {
    expect_edit(rig, file, old, new, "reloaded");
    expect_no_diagnostic(rig, .severity = "warning");
    expect_frame(rig, frame);
}

static void expect_step(struct rig *rig, const char *command, const char *frame) {
    rig_graft(rig, 0, "%s", command);
    expect_event(rig, "reloaded");
    expect_frame(rig, frame);
}

GAME_TEST(new_and_moved_variables_keep_their_values, GCC | CLANG) {
    rig_start_c(rig, "static struct { int count; } world;\n"
                     "/* more */\n"
                     "void frame(void) { printf(\"a %d\", ++world.count); }\n");
    expect_frame(rig, "a 1");
    expect_clean_reload(rig, "game.c", "int count;", "long wide[4]; int count;", "a 2");
    rig_edit(rig, "game.c", "/* more */", "static int added = 10; _Thread_local int own = 20; /* more */");
    expect_clean_reload(rig, "game.c", "%d\", ", "%d %d %d\", ++added, ++own, ", "a 11 21 3");
    replace_bridge(rig);
    assert_null(strstr(rig_graft(rig, 0, "status"), "newer"));
    rig_edit(rig, "game.c", "/* more */", "_Thread_local int other = 30;");
    expect_clean_reload(rig, "game.c", "a %d %d %d\", ", "b %d %d %d %d\", ++other, ", "b 31 12 22 4");
    replace_bridge(rig);
    expect_clean_reload(rig, "game.c", "long wide[4];", "long wide[9];", "b 32 13 23 5");
}

GAME_TEST(undo_and_redo_reach_the_earlier_bridges_generations, GCC) {
    rig_start_c(rig, "int speed = 1;\nvoid frame(void) { printf(\"a %d\", speed); }\n");
    expect_clean_reload(rig, "game.c", "\"a ", "\"b ", "b 1");
    expect_clean_reload(rig, "game.c", "speed = 1", "speed = 2", "b 2");
    expect_step(rig, "undo", "b 1");
    replace_bridge(rig);
    expect_step(rig, "undo", "a 1");
    expect_step(rig, "redo", "b 1");
    expect_clean_reload(rig, "game.c", "\"b ", "\"c ", "c 2");
}

GAME_TEST(going_back_to_the_text_of_the_build_is_an_edit, GCC) {
    rig_write(rig, "name.h", "#define NAME \"a\"\n");
    rig_start_with(rig, "game.c", "#include \"name.h\"\n#include <stdio.h>\nvoid frame(void) { printf(NAME); }\n");
    expect_clean_reload(rig, "name.h", "\"a\"", "\"b\"", "b");
    replace_bridge(rig);
    rig_graft(rig, 0, "reload");
    expect_event(rig, "unchanged");
    expect_clean_reload(rig, "name.h", "\"b\"", "\"a\"", "a");
    scene_kill_bridge(rig);
    rig_edit(rig, "name.h", "\"a\"", "\"c\"");
    rig_save(rig);
    rig_attach(rig);
    expect_event(rig, "ready");
    expect_event(rig, "notice");
    expect_diagnostic(rig, .code = "source-newer", .file = "name.h");
    rig_graft(rig, 0, "reload");
    expect_frame(rig, "c");
}

GAME_TEST(a_file_that_was_added_goes_on_reloading, GCC) {
    rig_start_c(rig, "int next(void);\nvoid frame(void) { printf(\"%d\", 0); }\n");
    rig_set_text(rig, "more.c", "int next(void) { static int count; return count += 1; }\n");
    expect_clean_reload(rig, "game.c", ", 0)", ", next())", "1");
    replace_bridge(rig);
    expect_clean_reload(rig, "more.c", "+= 1", "+= 10", "11");
}

GAME_TEST(a_resumed_loop_goes_on_with_its_locals, GCC | CLANG) {
    rig_start_with(rig, "main.cpp",
                   "#include <graft.h>\n#include \"frames.h\"\n#include <stdio.h>\n#include <string>\n"
                   "int main() {\n"
                   "    int count = 0;\n"
                   "    /* more */\n"
                   "    while (next_frame())\n"
                   "        printf(\"a %d\", ++count);\n"
                   "}\n");
    expect_frame(rig, "a 1");
    rig_edit(rig, "main.cpp", "/* more */", "std::string text = \"-\";");
    expect_clean_reload(rig, "main.cpp", "a %d\", ", "b %s %d\", (text += 'x').c_str(), ", "b -x 2");
    replace_bridge(rig);
    expect_clean_reload(rig, "main.cpp", "\"b ", "\"c ", "c -xx 3");
    replace_bridge(rig);
    expect_step(rig, "undo", "b -xxx 4");
    replace_bridge(rig);
    expect_step(rig, "redo", "c -xxxx 5");
    expect_clean_reload(rig, "main.cpp", "int count", "short count", "c -xxxxx 6");
}

/* The same pause needs a continuation of main() and a baseline object of wait.c. */
GAME_TEST(a_resumed_loop_goes_on_when_the_file_that_it_waits_in_is_edited_too, GCC) {
    rig_write(rig, "wait.c",
              "#include <graft.h>\n#include \"frames.h\"\n"
              "int step(void) { return 1; }\nint await_frame(void) { return next_frame(); }\n");
    rig_start_with(rig, "main.c",
                   "#include <stdio.h>\nint step(void), await_frame(void);\n"
                   "int main(void) {\n"
                   "    int count = 0;\n"
                   "    while (await_frame())\n"
                   "        printf(\"a %d\", count += step());\n"
                   "}\n");
    expect_frame(rig, "a 1");
    expect_clean_reload(rig, "main.c", "\"a ", "\"b ", "b 2");
    replace_bridge(rig);
    rig_edit(rig, "wait.c", "return 1;", "return 10;");
    expect_clean_reload(rig, "main.c", "\"b ", "\"c ", "c 12");
}

static void start_with_plugin(struct rig *rig) {
    rig_write(rig, "plugin.c", "int next(void) { static int count; return count += 1; }\n");
    rig_plugin(rig, "plugin.so", "plugin.c", "");
    rig_start_c(rig, "#include <dlfcn.h>\n#include <unistd.h>\n"
                     "void frame(void) {\n"
                     "    static void *plugin;\n"
                     "    if (plugin && unlink(\"again\") == 0)\n"
                     "        dlclose(plugin), plugin = NULL;\n"
                     "    plugin = plugin ? plugin : dlopen(\"build/plugin.so\", RTLD_NOW);\n"
                     "    printf(\"a %d\", ((int (*)(void))dlsym(plugin, \"next\"))());\n"
                     "}\n");
    expect_frame(rig, "a 1");
    rig_edit(rig, "game.c", "\"a ", "\"b ");
    expect_clean_reload(rig, "plugin.c", "return count += 1", "static int more; more += 10; return more + ++count",
                        "b 12");
}

GAME_TEST(a_plugin_keeps_its_reloads, GCC) {
    start_with_plugin(rig);
    replace_bridge(rig);
    expect_clean_reload(rig, "plugin.c", "+= 10", "+= 100", "b 113");
}

GAME_TEST(a_plugin_that_was_loaded_again_meanwhile_has_lost_them, GCC) {
    start_with_plugin(rig);
    scene_kill_bridge(rig);
    rig_write(rig, "again", "");
    expect_frame(rig, "b 1");
    rig_attach(rig);
    expect_event(rig, "ready");
    expect_clean_reload(rig, "plugin.c", "+= 10", "+= 100", "b 102");
    expect_clean_reload(rig, "game.c", "\"b ", "\"c ", "c 203");
}

GAME_TEST(a_plugin_that_is_loaded_later_gets_an_earlier_bridges_edit_of_a_header, GCC) {
    rig_write(rig, "tuning.h", "#define SPEED 1\n");
    rig_write(rig, "plugin.c", "#include \"tuning.h\"\nint speed(void) { return SPEED; }\n");
    rig_plugin(rig, "plugin.so", "plugin.c", "");
    rig_start_c(rig, "#include \"tuning.h\"\n#include <dlfcn.h>\n"
                     "void frame(void) {\n"
                     "    int (*speed)(void) = dlsym(dlopen(\"build/plugin.so\", RTLD_NOW), \"speed\");\n"
                     "    printf(\"%d %d\", SPEED, speed());\n"
                     "}\n");
    expect_edit(rig, "tuning.h", "1", "2", "reloaded");
    replace_bridge(rig);
    expect_frame(rig, "2 2");
}

GAME_TEST(a_skipped_call_is_tried_again_and_reported, GCC) {
    rig_start_c(rig, "int *target;\n"
                     "void hit(void) { /* fault */ }\n"
                     "void frame(void) { hit(); printf(\"a\"); }\n");
    expect_clean_reload(rig, "game.c", "/* fault */", "*target = 1;", "a");
    expect_event(rig, "crashed");
    replace_bridge(rig);
    expect_frame(rig, "a");
    expect_crash(rig, .code = "crash", .file = "game.c", .at = "*target = 1");
    expect_clean_reload(rig, "game.c", "*target = 1;", "printf(\"hit \");", "hit a");
}

GAME_TEST(a_snippets_thread_locals_keep_their_room, GCC) {
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "int (*callback)(void);\n"
              "void frame(void) { printf(\"%d\", callback()); }\n");
    rig_start_with(rig, "a.snippet.c",
                   "extern int (*callback)(void);\n"
                   "static int next(void) { static _Thread_local int count; return ++count; }\n"
                   "void snippet(void *unused) { callback = next; }\n");
    rig_graft(rig, 0, "eval a.snippet.c");
    expect_event(rig, "evaluated");
    expect_frame(rig, "1");
    replace_bridge(rig);
    expect_clean_reload(rig, "game.c", "printf(\"%d\", ", "static _Thread_local int own = 7; printf(\"%d %d\", own, ",
                        "7 2");
}

GAME_TEST(a_debugger_stops_in_the_code_of_an_earlier_bridge, RUN) {
    rig_start_c(rig, "void frame(void) {\n    printf(\"a\");\n}\n");
    expect_clean_reload(rig, "game.c", "printf(\"a\");", "int added = 5;\n    printf(\"%d\", added);", "5");
    scene_kill_bridge(rig);
    rig_open_adapter(rig);
    rig->driver = DAP;
    rig_send(rig, "attach", "'pid': %d", rig_game_pid(rig));
    expect_dap_event(rig, "initialized");
    rig_request(rig, "configurationDone", NULL);
    expect_event(rig, "ready");
    rig_break(rig, "game.c", "printf", NULL);
    run_to_stop(rig, "game.c", "printf");
    expect_watch(rig, "added", "5");
}

GAME_TEST(a_snippet_that_ran_after_an_undo_is_known_too, GCC) {
    rig_start_c(rig, "int (*callback)(void);\nint step(void) { return 1; }\n"
                     "void frame(void) { printf(\"%d\", callback ? callback() : step()); }\n");
    expect_clean_reload(rig, "game.c", "return 1;", "return 10;", "10");
    expect_clean_reload(rig, "game.c", "return 10;", "static _Thread_local int own = 100; return own;", "100");
    expect_step(rig, "undo", "10");
    rig_write(rig, "a.snippet.c",
              "extern int (*callback)(void), step(void);\n"
              "static int next(void) { static _Thread_local int count; return count += step(); }\n"
              "void snippet(void *unused) { callback = next; }\n");
    rig_graft(rig, 0, "eval a.snippet.c");
    expect_event(rig, "evaluated");
    expect_frame(rig, "10");
    replace_bridge(rig);
    expect_step(rig, "redo", "110");
    expect_clean_reload(rig, "game.c", "return own;", "static _Thread_local int more = 1000; return own + more;",
                        "1210");
}

static void leave_callback_in_scope(struct rig *rig) {
    rig_start_c(rig, "void (*each_frame)(void);\nstruct { int enemies; } world;\n"
                     "void spawn(int count) { world.enemies += count; }\n"
                     "void frame(void) { each_frame(); printf(\"%d\", world.enemies); }\n");
    rig_write(rig, "a.snippet.c",
              "static void tick(void) { spawn(1); }\nvoid snippet(void *unused) { each_frame = tick; }\n");
    rig_graft(rig, 0, "eval --scope game.c a.snippet.c");
    expect_event(rig, "evaluated");
    expect_frame(rig, "1");
    replace_bridge(rig);
}

GAME_TEST(a_snippet_s_callback_keeps_a_function_from_changing_its_parameters, GCC) {
    leave_callback_in_scope(rig);
    expect_edit(rig, "game.c", "int count) { world.enemies += count", "int *count) { world.enemies += *count",
                "refused");
    expect_diagnostic(rig, .message = "snippet's callback");
    expect_frame(rig, "2");
}

GAME_TEST(a_snippet_s_scope_does_not_count_as_its_callbacks, GCC) {
    leave_callback_in_scope(rig);
    expect_clean_reload(rig, "game.c", "int enemies;", "long wide[4]; int enemies;", "2");
}

/* A variable that moves is changed in the library's table of exported symbols, which lies in its first page. */
GAME_TEST(a_library_whose_variable_has_moved_does_not_count_as_rebuilt, GCC) {
    rig_library(rig, "liba.so", "a.c", NULL);
    rig_write(rig, "a.c", "int speeds[] = {1};\nint last(void) { return speeds[sizeof speeds / sizeof(int) - 1]; }\n");
    rig_start_c(rig, "int last(void);\nvoid frame(void) { printf(\"%d\", last()); }\n");
    expect_clean_reload(rig, "a.c", "{1}", "{1, 20, 300}", "300");
    replace_bridge(rig);
    expect_clean_reload(rig, "a.c", "300", "300, 4000", "4000");
}

GAME_TEST(old_code_still_depends_on_a_header_that_its_file_has_dropped, GCC) {
    rig_write(rig, "ship.h", "struct ship { int hp; };\n");
    const char *old = "#include \"ship.h\"\n"
                      "static int read_hp(void *ship) { return ((struct ship *)ship)->hp; }\n"
                      "void *reader(void) { return read_hp; }\n";
    rig_write(rig, "reader.c", old);
    rig_start_c(rig,
                "#include \"ship.h\"\nvoid *reader(void);\nstruct ship ship = {.hp = 7};\nint (*callback)(void *);\n"
                "void frame(void) { callback = callback ? callback : reader(); printf(\"%d\", callback(&ship)); }\n");
    expect_frame(rig, "7");
    rig_await_prepared(rig);
    expect_applied(rig, "reader.c", old, "void *reader(void) { return 0; }\n", "7");
    replace_bridge(rig);
    rig_edit(rig, "reader.c", "return 0;", "return (void *)0;");
    expect_edit(rig, "ship.h", "int hp;", "int id, hp;", "refused");
    expect_diagnostic(rig, .message = "read_hp");
    expect_frame(rig, "7");
}

/* ---- Renamed and removed files ---- */

static void start_with_bonus(struct rig *rig) {
    rig_write(rig, "bonus.c", "static int total;\nint bonus(void) { return total += 1; }\n");
    rig_start_c(rig, "int bonus(void);\nvoid frame(void) { printf(\"a %d\", bonus()); }\n");
    expect_frame(rig, "a 1");
}

GAME_TEST(a_renamed_file_keeps_its_statics, GCC) {
    start_with_bonus(rig);
    rig_shell(rig, 0, "mv bonus.c score.c && $GRAFT reload");
    expect_event(rig, "reloaded");
    replace_bridge(rig);
    expect_clean_reload(rig, "score.c", "+= 1", "+= 10", "a 11");
}

GAME_TEST(a_removed_file_s_code_stays_as_it_runs, GCC) {
    start_with_bonus(rig);
    expect_clean_reload(rig, "bonus.c", "+= 1", "+= 10", "a 11");
    scene_kill_bridge(rig);
    rig_shell(rig, 0, "rm bonus.c");
    rig_attach(rig);
    expect_event(rig, "ready");
    expect_clean_reload(rig, "game.c", "\"a ", "\"b ", "b 21");
}

/* ---- Safe points that an earlier bridge has hooked ---- */

/* The game doesn't call graft_poll(). It calls turn(), which is in turn.c, over and over. */
static void write_hooked_game(struct rig *rig, const char *turn) {
    rig->without_graft_libs = true;
    rig_write(rig, "turn.c", turn);
    rig_write(rig, "main.c",
              "#include \"frames.h\"\nvoid turn(void), frame(void);\n"
              "int main(void) {\n"
              "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;) {\n"
              "        turn();\n"
              "        if (request == FRAME_RUN) frame();\n"
              "    }\n"
              "}\n");
    rig_write(rig, "game.c", "#include <stdio.h>\nvoid frame(void) { printf(\"a\"); }\n");
}

static void replace_bridge_with(struct rig *rig, const char *options) {
    rig->run_options = options;
    replace_bridge(rig);
}

GAME_TEST(an_earlier_safe_point_s_argument_follows_its_object, GCC) {
    write_hooked_game(rig, "#include <stdlib.h>\n"
                           "struct world { /* more */ int seal; } *world;\n"
                           "void tick(struct world *given) { if (given != world || given->seal != 7) abort(); }\n"
                           "void turn(void) {\n"
                           "    if (!world) world = malloc(sizeof *world), world->seal = 7;\n"
                           "    tick(world);\n"
                           "}\n");
    rig->run_options = "--safe-point tick";
    rig_start(rig);
    expect_frame(rig, "a");
    replace_bridge_with(rig, NULL);
    expect_clean_reload(rig, "turn.c", "/* more */", "long wide[64]; /* more */", "a");
    expect_clean_reload(rig, "turn.c", "/* more */", "long wider[640];", "a");
}

GAME_TEST(a_named_safe_point_lasts_through_many_bridges, GCC) {
    write_hooked_game(rig, "void turn(void) { /* more */ }\n");
    rig->run_options = "--safe-point turn";
    rig_start(rig);
    for (int i = 0; i <= WIRE_HOOK_COUNT + 1; i++) {
        expect_clean_reload(rig, "turn.c", "/* more */", "; /* more */", "a");
        replace_bridge(rig);
    }
    expect_clean_reload(rig, "game.c", "\"a\"", "\"b\"", "b");
}

GAME_TEST(reloaded_code_still_calls_an_earlier_safe_point_in_a_shared_library, GCC) {
    write_hooked_game(rig, "#include <unistd.h>\nvoid turn(void) { getppid(); }\n");
    rig->run_options = "--safe-point getppid";
    rig_start(rig);
    expect_frame(rig, "a");
    replace_bridge_with(rig, NULL);
    expect_clean_reload(rig, "turn.c", "getppid();", "getppid(), getpid();", "a");
    expect_clean_reload(rig, "game.c", "\"a\"", "\"b\"", "b");
}

GAME_TEST(two_safe_points_in_a_prebuilt_library_stay_apart, GCC) {
    rig_shell(rig, 0,
              "echo 'int one(void) { return 1; } int two(void) { return 2; }' | cc -O2 -x c -c - -o window.o && "
              "ar rc libwindow.a window.o");
    rig->libs = "libwindow.a";
    write_hooked_game(rig, "int one(void);\nvoid turn(void) { one(); }\n");
    rig_write(
        rig, "game.c",
        "#include <stdio.h>\nint one(void), two(void);\nvoid frame(void) { printf(\"a %d %d\", one(), two()); }\n");
    rig->run_options = "--safe-point one";
    rig_start(rig);
    expect_frame(rig, "a 1 2");
    replace_bridge_with(rig, "--safe-point two");
    expect_frame(rig, "a 1 2");
    expect_clean_reload(rig, "turn.c", "one();", "one(), one();", "a 1 2");
    expect_clean_reload(rig, "game.c", "\"a ", "\"b ", "b 1 2");
}
