/* A wrong request on the control socket gets an error, and costs neither the session nor the game. */
#include "front/control/client.h"
#include "front/control/discovery.h"
#include "support/rig.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char game[] = "#include <stdio.h>\n"
                           "void frame(void) { printf(\"old\"); }\n";

static void keep_error(void *answer, const cJSON *body, const char *error) {
    *(char **)answer = string_copy(body ? "accepted" : error);
}

static void expect_answer(struct rig *rig, uv_loop_t *loop, struct control_client *client,
                          const char *const request[static 3]) {
    char *answer = NULL;
    control_request(client, request[0], cJSON_Parse(request[1]), keep_error, &answer);
    while (!answer)
        uv_run(loop, UV_RUN_ONCE);
    const char *text = rig_format(rig, "%s", answer);
    free(answer);
    expect_contains(rig, text, request[2]);
}

GAME_TEST(each_request_is_answered_even_after_the_end, GCC) {
    static const char *const requests[][3] = {
        {"dance", "{}", "has no request 'dance'"},
        {"saved", "{\"files\": [\"a.c\", 7]}", "needs `files`"},
        {"saved", "[]", "needs `files`"},
        {"draft", "{\"file\": \"a.c\"}", "needs the strings `file` and `text`"},
        {"module", "{\"name\": \"game\", \"enabled\": \"no\"}", "the boolean `enabled`"},
        {"retry", "{\"id\": -1}", "needs `id`"},
        {"status", "{}", "accepted"},
    };
    rig_start_with(rig, "game.c", game);
    uv_loop_t loop;
    uv_loop_init(&loop);
    char *error = NULL;
    struct control_client *client =
        control_client_create(&loop, rig->graft_pid, (struct control_client_hooks){0}, &error);
    assert_non_null(client);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        expect_answer(rig, &loop, client, requests[i]);
    rig_quit(rig);
    for (int i = 0; i < 2; i++)
        expect_answer(rig, &loop, client, (const char *[]){"status", "{}", "session has ended"});
    control_client_destroy(client);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

GAME_TEST(a_client_that_breaks_the_framing_is_told_and_dropped, GCC) {
    rig_start_with(rig, "game.c", game);
    static const char input[] = "Content-Length: 1000000000\r\n\r\n";
    struct pollfd socket = {.fd = discovery_connect(rig->graft_pid), .events = POLLIN};
    assert_int_equal(write(socket.fd, input, strlen(input)), strlen(input));
    char reply[256] = {0};
    assert_int_equal(poll(&socket, 1, 60000), 1);
    assert_true(read(socket.fd, reply, sizeof reply - 1) > 0);
    close(socket.fd);
    expect_contains(rig, reply, "longer than the limit");
    expect_applied(rig, "game.c", "old", "new", "new");
    rig_quit(rig);
}
