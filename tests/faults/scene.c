#include "faults/scene.h"

#include "base/file.h"
#include "base/system.h"
#include "support/processes.h"
#include "wire/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <uv.h>

static const char source[] = "#include \"stages.h\"\n"
                             "#include <stdio.h>\n"
                             "#include <stdlib.h>\n"
                             "struct world { /* more */ int frames; };\n"
                             "static struct world *world;\n"
                             "void frame(void) {\n"
                             "    check_health();\n"
                             "    if (!world) world = calloc(1, sizeof *world);\n"
                             "    /* mischief */\n"
                             "    printf(\"version %d, frame %d\", 0 /* version */, ++world->frames);\n"
                             "}\n";

/* Writes a script that stands in front of a real tool. When asked to hold, the script waits in a child process, as a
 * compiler's driver waits for the compiler proper. scene_release() ends that child's wait. */
static void write_tool(struct rig *rig, const char *name, const char *stage, const char *condition, const char *real) {
    rig_write(rig, rig_format(rig, "tools/%s", name),
              rig_format(rig,
                         "#!/bin/sh\n"
                         "root='%s'\n"
                         "if test -e \"$root/asked/%s\" && %s && rm \"$root/asked/%s\"; then\n"
                         "    (exec 4<> \"$root/release\"; echo %s $$ > '%s/frames'; read -r line <&4)\n"
                         "fi\n"
                         "PATH=${PATH#\"$root/tools:\"} exec %s \"$@\"\n",
                         rig->folder, stage, condition, stage, stage, rig->parts->scratch, real));
}

void scene_write(struct rig *rig) {
    rig_write(rig, "game.c", source);
    rig_write(rig, "stages.h", rig_read(rig, GRAFT_SOURCE_FOLDER "/tests/faults/game/stages.h"));
    rig_write(rig, "stages.c", rig_read(rig, GRAFT_SOURCE_FOLDER "/tests/faults/game/stages.c"));
    /* Work in the background makes no object of the edited text. */
    write_tool(rig, "cc", "compile",
               "(for word; do case $word in *.c) file=$word ;; *.o) made=1 ;; esac; done\n"
               "        test -n \"$made\" && grep -qs 'int added' \"$file\")",
               rig->cc);
    write_tool(rig, "ld", "link", "true", "ld");
    rig_wrap_graft(rig, "tools/graft", rig_format(rig, "PATH='%s/tools':$PATH", rig->folder));
    rig->flags = "-D_GNU_SOURCE -I'" GRAFT_SOURCE_FOLDER "/runtime' -pthread";
    rig_shell(rig, 0, "mkdir asked; mkfifo release");
    rig->cc = rig_path(rig, "tools/cc");
}

void scene_start(struct rig *rig) {
    scene_write(rig);
    rig_start(rig);
    expect_version(rig, 0, 1);
}

void scene_edit(struct rig *rig) {
    int version = 1;
    while (strstr(rig_read(rig, "game.c"), rig_format(rig, "added%d;", version)))
        version++;
    rig_edit(rig, "game.c", "/* more */", rig_format(rig, "/* more */ int added%d;", version));
    rig_edit(rig, "game.c", rig_format(rig, " %d /* version */", version - 1),
             rig_format(rig, " %d /* version */", version));
}

void expect_version(struct rig *rig, int version, int frames) {
    expect_frame(rig, rig_format(rig, "version %d, frame %d", version, frames));
}

void scene_ask_for(struct rig *rig, const char *name) {
    assert_true(file_write(rig_path(rig, rig_format(rig, "asked/%s", name)), "", 0));
}

pid_t expect_held(struct rig *rig, const char *stage) {
    const char *line = rig_take_line(rig), *start = rig_format(rig, "%s ", stage);
    if (!string_starts_with(line, start))
        rig_fail(rig, "expected the stage %s, but got \"%s\"", stage, line);
    return (pid_t)strtol(line + strlen(start), NULL, 10);
}

pid_t scene_save_until(struct rig *rig, const char *stage) {
    scene_ask_for(rig, stage);
    rig_save(rig);
    return expect_held(rig, stage);
}

void scene_release(struct rig *rig) {
    int release = open(rig_path(rig, "release"), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    assert_int_equal(write(release, "\n", 1), 1);
    close(release);
}

void expect_only(struct rig *rig, const char *code, const char *message) {
    expect_diagnostic(rig, .code = code, .message = message);
    assert_int_equal(cJSON_GetArraySize(pick(rig->event, "diagnostics")), 1);
}

static int ms_until(uint64_t deadline) {
    uint64_t now = uv_hrtime() / 1000000;
    return now < deadline ? (int)(deadline - now) : 0;
}

void expect_end(struct rig *rig, pid_t pid) {
    struct pollfd end = {.fd = system_open_process(pid), .events = POLLIN};
    if (end.fd >= 0) {
        poll(&end, 1, ms_until(rig_deadline()));
        close(end.fd);
    }
    if (!system_has_ended(pid))
        rig_fail(rig, "process %d has not ended", pid);
}

void scene_kill_bridge(struct rig *rig) {
    assert_return_code(kill(rig->graft_pid, SIGKILL), errno);
    expect_end(rig, rig->graft_pid);
}

void expect_clean_end(struct rig *rig) {
    rig_ask_to_quit(rig);
    assert_int_equal(pick_number(expect_event(rig, "exited"), "status"), 0);
    if (rig->driver == DAP)
        rig_request(rig, "disconnect", NULL);
    expect_nothing_left(rig);
}

bool scene_has_entry(struct rig *rig, const char *kind, pid_t pid) {
    char folder[WIRE_FOLDER_SIZE];
    assert_true(wire_folder(folder));
    return access(rig_format(rig, "%s/%s-%d", folder, kind, pid), F_OK) == 0;
}

/* The rig has made the test a subreaper, so a process whose parent has ended is the test's child. */
static bool reap_all(uint64_t deadline) {
    sigset_t child, before;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &before);
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) >= 0 && ms_until(deadline))
        if (!ended)
            sigtimedwait(&child, NULL, &(struct timespec){.tv_sec = ms_until(deadline) / 1000 + 1});
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ended < 0;
}

void expect_nothing_left(struct rig *rig) {
    pid_t game = rig_game_pid(rig);
    if (!reap_all(rig_deadline()))
        rig_fail(rig, "a process is left");
    assert_false(scene_has_entry(rig, "session", rig->graft_pid));
    assert_false(scene_has_entry(rig, "game", game));
    assert_false(scene_has_entry(rig, "generations", game));
}
