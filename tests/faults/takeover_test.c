/* A new bridge takes over a game that has had reloads, and knows all that they have changed. */
#include "scene.h"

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
