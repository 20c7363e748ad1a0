/* The build command of a session: before the start, at `graft restart` and at `graft reload --build`. */
#include "support/rig.h"

#include <string.h>

/* The build compiles from another folder, and generates a header from a list of names. */
static void write_project(struct rig *rig) {
    rig_name_folder(rig, "my gamé");
    rig_write(rig, "game.c",
              "#include \"build/names.h\"\n#include <stdio.h>\nstatic int count;\n"
              "void frame(void) {\n    printf(\"old %d %d\", ++count, SHIP);\n}\n");
    rig_write(rig, "names.txt", "SHIP = 1,\n");
    rig_write(rig, "make.sh",
              rig_format(rig,
                         "mkdir -p build; cd build; echo \"enum { $(cat ../names.txt) };\" > names.h\n"
                         "echo compiling; %s ../game.c ../main.c -o game\n",
                         rig->cc));
    rig_write(rig, "build.sh", "true\n");
    rig->database = NULL;
    rig->run_options = "--build 'sh make.sh'";
    rig->launch_fields = "'build': 'sh make.sh'";
}

static const cJSON *expect_build(struct rig *rig, const char *outcome) {
    const char *kinds = rig_format(rig, "building|%s", outcome);
    while (string_equal(pick_text(expect_event(rig, kinds), "event"), "building"))
        continue;
    return rig->event;
}

static void start(struct rig *rig) {
    rig_launch(rig);
    if (rig->driver != RUN)
        expect_build(rig, "built");
    expect_event(rig, "ready");
    expect_frame(rig, "old 1 1");
}

static void expect_restart(struct rig *rig) {
    expect_build(rig, "built");
    expect_event(rig, "restarting");
    expect_event(rig, "ready");
}

GAME_TEST(a_restart_runs_the_saved_code, GCC | CLANG | RUN | DAP) {
    write_project(rig);
    start(rig);
    rig_write(rig, "names.txt", "SHIP = 2,\n");
    rig_edit(rig, "game.c", "old", "new");
    expect_save(rig, "reloaded");
    rig_write(rig, "make.sh", rig_format(rig, "touch building\n%s", rig_read(rig, "make.sh")));
    expect_contains(rig, rig_graft(rig, 0, "restart"), "compiling\n");
    rig_read(rig, "building");
    /* Under `graft run`, the header that the build writes is a save. */
    while (!string_equal(pick_text(expect_event(rig, "building|built|reloaded|unchanged|restarting"), "event"),
                         "restarting"))
        continue;
    expect_event(rig, "ready");
    expect_frame(rig, "new 1 2");
    rig_edit(rig, "game.c", "new", "newer");
    expect_save(rig, "reloaded");
    expect_frame(rig, "newer 2 2");
    rig_quit(rig);
}

GAME_TEST(a_failed_build_leaves_the_game_running_and_shows_its_errors, GCC | CLANG | DAP) {
    write_project(rig);
    start(rig);
    rig_write(rig, "main.c", rig_format(rig, "%s\nint broken = oops;\n", rig_read(rig, "main.c")));
    expect_contains(rig, rig_graft(rig, 1, "restart"), "the old code runs on");
    assert_true(cJSON_IsTrue(pick(expect_build(rig, "failed"), "build")));
    struct wanted error = {.code = "compile-error", .file = "main.c", .at = "oops"};
    expect_listed(rig, pick(rig->event, "diagnostics"), error);
    expect_listed(rig, pick(rig_request(rig, "graft/status", NULL), "diagnostics"), error);
    expect_frame(rig, "old 2 1");

    const cJSON *response = rig_response(rig, rig_send(rig, "restart", NULL));
    expect_contains(rig, pick_text(response, "message"), "oops");
    expect_build(rig, "failed");
    rig_edit(rig, "main.c", "oops", "0");
    expect_save(rig, "reloaded");
    expect_unlisted(rig, pick(rig_request(rig, "graft/status", NULL), "diagnostics"),
                    (struct wanted){.severity = "error"});
}

GAME_TEST(a_failure_with_no_line_quotes_the_build, GCC) {
    write_project(rig);
    start(rig);
    rig_write(rig, "make.sh", "printf '\\033[31mno rule\\033[0m for it'; exit 2\n");
    rig_graft(rig, 1, "restart");
    expect_build(rig, "failed");
    expect_diagnostic(rig, .code = "build-failed", .message = "status 2.\nno rule for it");
    rig_write(rig, "make.sh", "rm build/game\n");
    expect_contains(rig, rig_graft(rig, 1, "restart"), "There is no program");
    expect_frame(rig, "old 2 1");
}

GAME_TEST(breakpoints_outlast_restarts, EACH_LLDB) {
    write_project(rig);
    start(rig);
    rig_break(rig, "game.c", "printf", NULL);
    rig_edit(rig, "game.c", "static int count;", "\n\nstatic int count;");
    expect_save(rig, "reloaded");
    rig_graft(rig, 0, "restart");
    expect_restart(rig);
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "printf");
    rig_request(rig, "restart", NULL);
    expect_restart(rig);
    rig_begin_frame(rig);
    expect_stop(rig, "game.c", "printf");
    expect_watch(rig, "count", "0");
}

GAME_TEST(a_game_that_ignores_sigterm_restarts_with_no_build, GCC) {
    rig_write(rig, "game.c",
              "#include <signal.h>\n#include <stdio.h>\nstatic int count;\n"
              "void frame(void) { signal(SIGTERM, SIG_IGN); printf(\"%d\", ++count); }\n");
    rig_start(rig);
    expect_frame(rig, "1");
    expect_contains(rig, rig_graft(rig, 1, "reload --build"), "--build COMMAND");
    expect_contains(rig, rig_graft(rig, 0, "restart"), "No build command");
    expect_event(rig, "restarting");
    expect_event(rig, "ready");
    expect_frame(rig, "1");
}

GAME_TEST(an_attached_game_is_not_restarted, GCC) {
    rig_write(rig, "game.c", "void frame(void) {}\n");
    rig_start_alone(rig);
    rig_game_pid(rig);
    rig_attach(rig);
    expect_event(rig, "ready");
    expect_contains(rig, rig_graft(rig, 1, "restart"), "didn't start this game");
}

GAME_TEST(a_failed_first_build_starts_nothing, GCC) {
    rig_write(rig, "game.c", "int broken = oops;\n");
    expect_contains(rig, rig_graft(rig, 1, "run --build 'cc game.c' -- touch started"), "the game was not started");
    rig_shell(rig, 1, "test -e started");
}

GAME_TEST(a_failed_build_fails_the_launch, DAP) {
    rig_write(rig, "game.c", "int broken = oops;\n");
    rig_open_adapter(rig);
    const cJSON *response = rig_response(rig, rig_send(rig, "launch", "'program': 'game', 'build': 'cc game.c'"));
    expect_contains(rig, pick_text(response, "message"), "game.c:1: ");
    expect_build(rig, "failed");
    expect_diagnostic(rig, .file = "game.c", .at = "oops");
    response = rig_response(rig, rig_send(rig, "launch", "'program': 'game', 'build': ['make']"));
    expect_contains(rig, pick_text(response, "message"), "`build` must be a shell command");
}

/* The build holds a lock, which is free once all of it has ended. */
GAME_TEST(stopping_the_debugger_ends_its_build, DAP) {
    rig_shell(rig, 0, "mkfifo never");
    rig_open_adapter(rig);
    rig_send(rig, "launch", "'program': 'game', 'build': 'exec 3>>lock; flock 3; echo waiting; cat never'");
    while (!strstr(pick_text(expect_event(rig, "building"), "output"), "waiting"))
        continue;
    rig_request(rig, "disconnect", NULL);
    rig_shell(rig, 0, "flock lock true");
}

GAME_TEST(a_stale_generated_header_is_renewed, GCC | RUN | DAP) {
    write_project(rig);
    start(rig);
    rig_write(rig, "names.txt", "SHIP = 1, ROCK = 7,\n");
    rig_edit(rig, "game.c", "SHIP", "ROCK");
    expect_save(rig, "failed");
    expect_diagnostic(rig, .code = "generated-file", .file = "game.c", .at = "ROCK", .message = "names.h");
    rig_graft(rig, 0, "reload --build");
    expect_frame(rig, "old 2 7");
}

GAME_TEST(a_restart_ends_the_session_of_an_attached_debugger, GCC) {
    write_project(rig);
    start(rig);
    pid_t run = rig->graft_pid;
    rig_open_adapter(rig);
    int attach = rig_send(rig, "attach", "'pid': %d", rig_game_pid(rig));
    expect_dap_event(rig, "initialized");
    rig_request(rig, "configurationDone", NULL);
    rig_response(rig, attach);
    rig_graft(rig, 0, "restart --pid %d", run);
    expect_dap_event(rig, "terminated");
    expect_frame(rig, "old 1 1");
}
