/* The targets for what arrives on the bridge's sockets. The fuzzer is the other end: the editor, the game or a client.
 */
#include "base/list.h"
#include "base/memory.h"
#include "front/control/debug_requests.h"
#include "front/control/requests.h"
#include "front/control/stream.h"
#include "front/protocol/json.h"
#include "fuzz/targets.h"
#include "wire/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static void close_loop(uv_loop_t *loop) {
    uv_run(loop, UV_RUN_DEFAULT);
    if (uv_loop_close(loop) != 0) /* a handle was never closed */
        abort();
}

/* Lets the loop take each piece before the next is sent, and throws the answers away. */
static void feed(uv_loop_t *loop, int peer, const char *bytes, size_t size, size_t piece) {
    char answers[4096];
    for (size_t at = 0; at < size; at += piece) {
        send(peer, bytes + at, size - at < piece ? size - at : piece, MSG_NOSIGNAL | MSG_DONTWAIT);
        uv_run(loop, UV_RUN_NOWAIT);
        while (recv(peer, answers, sizeof answers, MSG_DONTWAIT) > 0)
            continue;
    }
}

static void echo(void *stream, cJSON *message) {
    json_stream_send(*(struct json_stream **)stream, message);
}

static void drop(void *stream, const char *error) {
    (void)error;
    json_stream_destroy(*(struct json_stream **)stream);
}

void fuzz_framing(const char *bytes, size_t size) {
    uv_loop_t loop;
    int ends[2];
    if (uv_loop_init(&loop) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        abort();
    struct json_stream *stream = NULL;
    stream = json_stream_create(&loop, ends[0], ends[0], (struct json_stream_hooks){&stream, echo, drop});
    feed(&loop, ends[1], bytes, size, size / (size % 7 + 1) + 1);
    close(ends[1]);
    close_loop(&loop);
}

/* A session whose game is this process, with a memory of zeros. */
struct mock {
    uv_loop_t loop;
    struct session *session;
    struct restarter *restarter;
    int game;
};

static void print_event(void *user, const struct event *event) {
    (void)user;
    cJSON *json = event_to_json(event);
    free(json_print(json));
    cJSON_Delete(json);
}

static void say_hello(int game) {
    struct {
        struct wire_header header;
        struct wire_hello body;
    } hello = {{WIRE_HELLO, sizeof hello.body}, {.version = WIRE_VERSION, .pid = getpid()}};
    int memory = open("/dev/zero", O_RDWR | O_CLOEXEC);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof memory)] = {0};
    memcpy(control, &(struct cmsghdr){CMSG_LEN(sizeof memory), SOL_SOCKET, SCM_RIGHTS}, sizeof(struct cmsghdr));
    memcpy(control + CMSG_LEN(0), &memory, sizeof memory);
    struct msghdr message = {.msg_iov = &(struct iovec){&hello, sizeof hello},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (sendmsg(game, &message, 0) != sizeof hello)
        abort();
    close(memory);
}

/* Its compiler makes nothing, so that no input is ever built. */
static void mock_init(struct mock *mock) {
    char *error = NULL;
    uv_loop_init(&mock->loop);
    struct session_options options = {.reloader.project = {.compiler = "false", .compile_commands = "commands.json"}};
    mock->session = session_create(&mock->loop, &options, &error);
    if (!mock->session)
        abort();
    mock->restarter = restarter_create(&mock->loop, session_reloader(mock->session), NULL, true);
    events_listen(session_events(mock->session), print_event, NULL);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/game", reloader_folder(session_reloader(mock->session)));
    mock->game = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!wire_connect(mock->game, &address))
        abort();
    say_hello(mock->game);
    uv_run(&mock->loop, UV_RUN_NOWAIT);
}

static void mock_deinit(struct mock *mock) {
    char *error = NULL;
    uv_run(&mock->loop, UV_RUN_NOWAIT);
    cJSON_Delete(request_perform(mock->session, mock->restarter, "status", NULL, &error));
    close(mock->game);
    uv_run(&mock->loop, UV_RUN_NOWAIT);
    restarter_destroy(mock->restarter);
    session_destroy(mock->session);
    close_loop(&mock->loop);
}

void fuzz_game_messages(const char *bytes, size_t size) {
    struct mock mock;
    char *messages = fuzz_confine(bytes, size);
    mock_init(&mock);
    feed(&mock.loop, mock.game, messages, size, size / 2 + 1);
    mock_deinit(&mock);
    free(messages);
}

static void load_live_program(struct mock *mock) {
    static const struct {
        struct wire_header header;
        struct wire_images images;
        struct wire_image image;
        char path[8];
    } report = {{WIRE_IMAGES, sizeof report - sizeof report.header}, {1, 1}, {.initial = 1, .path_size = 8}, "live"};
    feed(&mock->loop, mock->game, (const char *)&report, sizeof report, sizeof report);
}

static void ignore_event(void *user, const cJSON *event) {
    (void)user, (void)event;
}

/* A request on each line. debug/abandon is left out, since it signals the game. */
void fuzz_requests(const char *bytes, size_t size) {
    struct mock mock;
    char *lines = fuzz_confine(bytes, size);
    mock_init(&mock);
    load_live_program(&mock);
    struct debug_service *debugging = debug_service_create(session_debuggee(mock.session), ignore_event, NULL);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        cJSON *request = cJSON_Parse(line);
        const cJSON *arguments = json_member(request, "arguments");
        const char *debug = json_string(request, "debug");
        char *command = string_format("debug/%s", debug && !string_equal(debug, "abandon") ? debug : ""), *error = NULL;
        cJSON *body =
            debug ? debug_service_answer(debugging, command, arguments, &error)
                  : request_perform(mock.session, mock.restarter, json_string(request, "command"), arguments, &error);
        if (!body && !error) /* the client would get neither an answer nor a reason */
            abort();
        cJSON_Delete(body);
        free(error);
        free(command);
        cJSON_Delete(request);
        uv_run(&mock.loop, UV_RUN_NOWAIT);
    }
    debug_service_destroy(debugging);
    mock_deinit(&mock);
    free(lines);
}
