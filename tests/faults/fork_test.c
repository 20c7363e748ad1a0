/* The game forks in the middle of a reload. The child is an ordinary process with the old code, and the reload goes
 * on in the parent. */
#include "faults/scene.h"

/* The child uses the dynamic linker and the runtime, and ends by exit(). Its status is the count that it sees. */
static const char spawn[] = "#include <dlfcn.h>\n"
                            "#include <fcntl.h>\n"
                            "#include <graft.h>\n"
                            "#include <pthread.h>\n"
                            "#include <sys/wait.h>\n"
                            "#include <unistd.h>\n"
                            "static int in_child;\n"
                            "static void end_child(void *unused) {\n"
                            "    if (!in_child) return;\n"
                            "    void *library = dlopen(\"libm.so.6\", RTLD_NOW);\n"
                            "    exit(library && dlclose(library) == 0 && !graft_poll() ? world->frames : 99);\n"
                            "}\n"
                            "static void spawn(void *unused) {\n"
                            "    int status = 0;\n"
                            "    if (!is_asked_for(\"fork\")) return;\n"
                            "    if ((in_child = fork() == 0)) return;\n"
                            "    wait(&status);\n"
                            "    dprintf(1, \"the child saw %d\\n\", WIFEXITED(status) ? WEXITSTATUS(status) : -1);\n"
                            "}\n"
                            "static void release(void) { write(open(\"release\", O_WRONLY), \"\", 1); }\n"
                            "void frame(void) {";

static void start_forking_game(struct rig *rig, const char *mischief) {
    scene_write(rig);
    rig_edit(rig, "game.c", "void frame(void) {", spawn);
    rig_edit(rig, "game.c", "/* mischief */", mischief);
    rig_save(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
}

static void expect_parent_unharmed(struct rig *rig, int frames) {
    expect_event(rig, "reloaded");
    expect_version(rig, 1, frames);
    assert_true(scene_has_entry(rig, "game", rig_game_pid(rig)));
    scene_edit(rig);
    expect_save(rig, "reloaded");
    expect_version(rig, 2, frames + 1);
    expect_clean_end(rig);
}

/* The child returns into the runtime, in the middle of its exchange with the bridge. */
GAME_TEST(a_callback_forks_before_the_commit, RUN | DAP) {
    start_forking_game(rig, "graft_before_reload(spawn, NULL); graft_after_reload(end_child, NULL);");
    scene_ask_for(rig, "fork");
    scene_edit(rig);
    rig_save(rig);
    expect_line(rig, "the child saw 1");
    expect_parent_unharmed(rig, 2);
}

/* The runtime's thread is let go only once the fork has begun. */
static void fork_at(struct rig *rig, const char *stage) {
    start_forking_game(rig, "if (world->frames == 1) { pthread_atfork(release, 0, 0); spawn(0); end_child(0); }");
    scene_edit(rig);
    if (string_equal(stage, "listing")) {
        scene_ask_for(rig, stage);
        expect_held(rig, stage);
    } else {
        scene_save_until(rig, stage);
    }
    scene_ask_for(rig, "fork");
    expect_frame(rig, "the child saw 1");
    expect_line(rig, "version 0, frame 2");
}

GAME_TEST(the_game_forks_while_a_generation_is_loaded, GCC) {
    fork_at(rig, "loaded");
    expect_parent_unharmed(rig, 3);
}

GAME_TEST(the_game_forks_while_the_runtime_holds_the_dynamic_linker, GCC) {
    fork_at(rig, "listing");
    rig_save(rig);
    expect_parent_unharmed(rig, 3);
}

GAME_TEST(the_game_forks_while_a_snippet_is_loaded, GCC) {
    start_forking_game(rig, "if (world->frames == 1) graft_run_snippet(\"idle.snippet.c\");"
                            "if (world->frames == 2) { pthread_atfork(release, 0, 0); spawn(0); end_child(0); }");
    rig_write(rig, "idle.snippet.c", "void snippet(void *context) {}\n");
    scene_ask_for(rig, "snippet");
    expect_version(rig, 0, 2);
    expect_held(rig, "snippet");
    scene_ask_for(rig, "fork");
    expect_frame(rig, "the child saw 2");
    expect_line(rig, "version 0, frame 3");
}
