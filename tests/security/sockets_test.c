/* The sockets run code in the game, so they are for its user alone, and for this machine alone. */
#include "base/file.h"
#include "support/rig.h"
#include "wire/folder.h"
#include "wire/wire.h"

#include <glob.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>

enum {
    NOBODY = 65534,
    WAIT_MS = 60000
};

static const char counter[] = "#include <stdio.h>\nvoid frame(void) { static int n; printf(\"%d\", ++n); }\n";

/* Preloads game/stranger.c into Graft, and so into the game too, which inherits LD_PRELOAD. */
static void preload_stranger(struct rig *rig) {
    rig_shell(rig, 0, "gcc -D_GNU_SOURCE -DSWITCH=\"\\\"$ROOT/strangers\\\"\" -shared -fPIC -o stranger.so '%s'",
              GRAFT_SOURCE_FOLDER "/tests/security/game/stranger.c");
    rig_wrap_graft(rig, "preload", rig_format(rig, "LD_PRELOAD='%s/stranger.so'", rig->folder));
}

static struct sockaddr_un address_of(struct rig *rig, const char *kind, pid_t pid, const char *rest) {
    char folder[WIRE_FOLDER_SIZE];
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    assert_true(wire_folder(folder));
    snprintf(address.sun_path, sizeof address.sun_path, "%s", rig_format(rig, "%s/%s-%d%s", folder, kind, pid, rest));
    return address;
}

static int connect_to(struct sockaddr_un address) {
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_return_code(connect(peer, (struct sockaddr *)&address, sizeof address), errno);
    return peer;
}

/* Root can be a real stranger. It keeps its right to the folder, so that only the check of the peer is in its way. */
static int connect_as_stranger(struct rig *rig, struct sockaddr_un address) {
    if (geteuid() != 0 || seteuid(NOBODY) != 0) {
        rig_write(rig, "strangers", "");
        return connect_to(address);
    }
    setfsuid(0);
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int result = connect(peer, (struct sockaddr *)&address, sizeof address);
    assert_return_code(seteuid(0), errno);
    assert_int_equal(result, 0);
    return peer;
}

/* Says `text`, and closes the socket. Returns whether anything came back before the other end hung up. */
static bool is_answered(int peer, const char *text) {
    char byte;
    send(peer, text, strlen(text), MSG_NOSIGNAL);
    assert_int_equal(poll(&(struct pollfd){.fd = peer, .events = POLLIN}, 1, WAIT_MS), 1);
    bool answered = read(peer, &byte, 1) == 1;
    close(peer);
    return answered;
}

static void expect_user_only(struct rig *rig, struct sockaddr_un address, const char *text) {
    assert_false(is_answered(connect_as_stranger(rig, address), text));
    unlink(rig_path(rig, "strangers"));
    assert_true(is_answered(connect_to(address), text));
}

GAME_TEST(the_games_socket_hangs_up_on_another_user, GCC) {
    rig_write(rig, "game.c", counter);
    preload_stranger(rig);
    rig_build(rig);
    rig_write(rig, "start", "#!/bin/sh\nLD_PRELOAD=./stranger.so exec build/game\n");
    rig->program = "./start";
    rig_start_alone(rig);
    expect_user_only(rig, address_of(rig, "game", rig_game_pid(rig), ""), "");
    expect_frame(rig, "1");
}

GAME_TEST(the_control_socket_hangs_up_on_another_user, GCC) {
    rig_write(rig, "game.c", counter);
    preload_stranger(rig);
    rig_start(rig);
    expect_user_only(rig, address_of(rig, "session", rig->graft_pid, "/control"),
                     "Content-Length: 20\r\n\r\n{\"command\":\"status\"}");
}

/* The game starts only when the test lets it, and finds the bridge still waiting. */
GAME_TEST(another_user_cant_pose_as_the_game, GCC) {
    rig_write(rig, "game.c", counter);
    preload_stranger(rig);
    rig_build(rig);
    rig_shell(rig, 0, "mkfifo go");
    rig_write(rig, "start", "#!/bin/sh\necho waiting\nread -r line < go\nexec build/game\n");
    rig->program = "./start";
    rig_launch(rig);
    expect_terminal(rig, "waiting");
    assert_false(is_answered(connect_as_stranger(rig, address_of(rig, "session", rig->graft_pid, "/game")), ""));
    rig_shell(rig, 0, "rm -f strangers; echo > go");
    expect_event(rig, "ready");
}

GAME_TEST(graft_does_not_talk_to_another_users_socket, GCC) {
    rig_write(rig, "game.c", counter);
    rig_start_alone(rig);
    const char *trusting = rig->graft;
    preload_stranger(rig);
    rig_write(rig, "strangers", "");
    expect_contains(rig, rig_graft(rig, 1, "attach %d", rig_game_pid(rig)), "not a game of yours");

    const char *wary = rig->graft;
    rig->graft = trusting;
    rig_attach(rig);
    expect_event(rig, "ready");
    rig_graft(rig, 0, "status");
    rig->graft = wary;
    expect_contains(rig, rig_graft(rig, 1, "status"), "No game runs under Graft");
}

GAME_TEST(a_folder_is_private_only_if_it_is_real_and_closed, GCC) {
    rig_shell(rig, 0, "mkdir -m 700 closed; mkdir -m 710 group; mkdir -m 704 others; ln -s closed link; touch file");
    assert_true(wire_folder_is_private(rig_path(rig, "closed")));
    static const char *const bad[] = {"group", "others", "link", "file", "absent"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(wire_folder_is_private(rig_path(rig, bad[i])));
}

/* The made-up user has a folder of this test's own, which must stay empty. */
GAME_TEST(neither_end_uses_a_folder_of_another_user, GCC) {
    unsigned uid = 4000000000U + (unsigned)getpid();
    rig_write(rig, "game.c", counter);
    rig_write(rig, "main.c", "#include <stdlib.h>\nint main(void) { _Exit(0); }\n");
    rig_build(rig);
    preload_stranger(rig);
    const char *said = rig_shell(rig, 0,
                                 "export STRANGER_UID=%u\n"
                                 "\"$GRAFT\" run -- build/game || test $? = 1\n"
                                 "LD_PRELOAD=./stranger.so build/game\n"
                                 "rmdir /tmp/graft-$STRANGER_UID",
                                 uid);
    expect_contains(rig, said, rig_format(rig, "/tmp/graft-%u is not a private folder of yours", uid));
}

static const char *read_proc(struct rig *rig, const char *path) {
    struct buffer text = {0};
    file_read(path, SIZE_MAX, &text);
    const char *copy = rig_format(rig, "%s", buffer_string(&text));
    buffer_deinit(&text);
    return copy;
}

/* Neither on the network, nor under an abstract name, which no folder guards. */
static void expect_local(struct rig *rig, const char *inode) {
    static const char *const tables[] = {"tcp", "tcp6", "udp", "udp6"};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        assert_null(
            strstr(read_proc(rig, rig_format(rig, "/proc/net/%s", tables[i])), rig_format(rig, " 0 %s ", inode)));
    assert_null(strstr(read_proc(rig, "/proc/net/unix"), rig_format(rig, " %s @", inode)));
}

/* Checks the sockets of a process, and returns their number. */
static int count_sockets(struct rig *rig, long pid) {
    glob_t descriptors = {0};
    int count = 0;
    glob(rig_format(rig, "/proc/%ld/fd/*", pid), 0, NULL, &descriptors);
    for (size_t i = 0; i < descriptors.gl_pathc; i++) {
        char target[64] = "";
        if (readlink(descriptors.gl_pathv[i], target, sizeof target - 1) > 0 &&
            string_starts_with(target, "socket:[")) {
            expect_local(rig, rig_format(rig, "%lu", strtoul(target + strlen("socket:["), NULL, 10)));
            count++;
        }
    }
    globfree(&descriptors);
    return count;
}

static long parent_of(struct rig *rig, long pid) {
    const char *line = strstr(read_proc(rig, rig_format(rig, "/proc/%ld/status", pid)), "PPid:");
    return line ? strtol(line + strlen("PPid:"), NULL, 10) : 0;
}

/* Under the debugger, lldb-server and lldb-dap stand between the game and the bridge. */
GAME_TEST(nothing_listens_on_the_network, RUN | EACH_LLDB) {
    rig_start_with(rig, "game.c", counter);
    expect_edit(rig, "game.c", "++n", "n += 2", "reloaded");
    assert_true(count_sockets(rig, rig->graft_pid) > 0);
    assert_true(count_sockets(rig, rig_game_pid(rig)) > 0);
    for (long pid = parent_of(rig, rig_game_pid(rig)); pid != rig->graft_pid; pid = parent_of(rig, pid)) {
        assert_true(pid > 1);
        count_sockets(rig, pid);
    }
}
