/* Whoever can reach a game's socket can run code in it, so only its user can; and the game outlives its bridge. */
#include "support/rig.h"
#include "wire/folder.h"
#include "wire/wire.h"

#include <poll.h>
#include <signal.h>
#include <sys/un.h>

static const char counter[] = "#include <stdio.h>\nvoid frame(void) { static int n; printf(\"%d\", ++n); }\n";

static struct sockaddr_un address_of_game(struct rig *rig) {
    char folder[WIRE_FOLDER_SIZE];
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    assert_true(wire_folder(folder));
    snprintf(address.sun_path, sizeof address.sun_path, "%s/game-%d", folder, rig_game_pid(rig));
    return address;
}

GAME_TEST(the_socket_is_in_a_private_folder_and_goes_with_the_game, GCC) {
    rig_write(rig, "game.c", counter);
    rig_start_alone(rig);
    struct sockaddr_un address = address_of_game(rig);
    assert_string_equal(rig_shell(rig, 0, "stat -c %%F %s", address.sun_path), "socket\n");
    assert_string_equal(rig_shell(rig, 0, "stat -c '%%a %%u' \"$(dirname %s)\"", address.sun_path),
                        rig_format(rig, "700 %u\n", geteuid()));
    rig_quit(rig);
    assert_int_equal(access(address.sun_path, F_OK), -1);
}

static void send_to_game(struct rig *rig, struct wire_header header) {
    struct sockaddr_un address = address_of_game(rig);
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_return_code(connect(peer, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(write(peer, &header, sizeof header), sizeof header);
    shutdown(peer, SHUT_WR);
    char bytes[4096];
    while (poll(&(struct pollfd){.fd = peer, .events = POLLIN}, 1, 60000) == 1 && read(peer, bytes, sizeof bytes) > 0)
        continue;
    close(peer);
}

GAME_TEST(the_game_survives_malformed_messages, GCC) {
    rig_write(rig, "game.c", counter);
    rig_start_alone(rig);
    const struct wire_header headers[] = {{0, 0},           {9999, 0},        {WIRE_LOAD, 0},
                                          {WIRE_LOAD, 100}, {WIRE_COMMIT, 0}, {WIRE_COMMIT, UINT32_MAX},
                                          {WIRE_PAUSE, 0}};
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        send_to_game(rig, headers[i]);
        expect_frame(rig, rig_format(rig, "%zu", i + 1));
    }
    rig_quit(rig);
}

GAME_TEST(reloaded_code_runs_on_when_the_bridge_is_killed, GCC) {
    rig_start_with(rig, "game.c", counter);
    expect_frame(rig, "1");
    expect_edit(rig, "game.c", "++n", "n += 10", "reloaded");
    assert_return_code(kill(rig->graft_pid, SIGKILL), 0);
    expect_frame(rig, "11");
    expect_frame(rig, "21");
}

GAME_TEST(a_game_that_closes_the_socket_gets_a_refusal_not_silence, RUN) {
    rig_start_c(rig, "#include <unistd.h>\n"
                     "void frame(void) { for (int i = 100; i < 1024; i++) close(i); printf(\"old\"); }\n");
    expect_frame(rig, "old");
    expect_edit(rig, "game.c", "old", "new", "refused");
    expect_terminal(rig, "runs on without its connection");
    expect_frame(rig, "old");
}
