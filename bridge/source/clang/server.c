/* The helper's loop: reads a request, parses its unit, and writes the answer. When no request has come for a moment, it
 * gives up parsed units until it is small enough. If even that is not enough, it ends, and the bridge starts another
 * helper at the next question. */
#include "base/file.h"
#include "base/memory.h"
#include "base/system.h"
#include "source/clang/questions.h"

#include <malloc.h>
#include <poll.h>
#include <unistd.h>

enum {
    IDLE_AFTER_MS = 300,
    IDLE_SIZE_LIMIT = 230 << 20, /* under the 250 MB that the manual promises */
};

static struct answer *answer_request(struct parser *parser, const struct buffer *message) {
    struct answer *answer = answer_create();
    struct parse_request request;
    struct parse parse;
    if (!request_decode(message, &request))
        answer->problem = string_copy("Graft has been replaced by another version while it ran. Restart the game.");
    else if (!parser_read(parser, &request, &parse))
        answer->problem = string_format("libclang can't read %s with the flags and folder of its compile command. "
                                        "Rebuild and restart the game.",
                                        path_name(request.file));
    else
        answer_question(&parse, &request.question, answer);
    request_deinit(&request);
    return answer;
}

/* Returns false once the bridge has gone. */
static bool serve_one(struct parser *parser, const struct helper_setup *setup) {
    struct buffer request = {0}, reply = {0};
    bool is_open = message_read(setup->requests, &request);
    if (is_open) {
        struct answer *answer = answer_request(parser, &request);
        reply_encode(answer, &reply);
        answer_release(answer);
        is_open = message_write(setup->answers, &reply);
    }
    buffer_deinit(&request);
    buffer_deinit(&reply);
    return is_open;
}

static bool has_request(const struct helper_setup *setup) {
    return poll(&(struct pollfd){.fd = setup->requests, .events = POLLIN}, 1, IDLE_AFTER_MS) > 0;
}

/* Returns false if the process is still too large with no unit left. */
static bool shrink(struct parser *parser) {
    do {
        malloc_trim(0);
        if (system_resident_size(getpid()) <= IDLE_SIZE_LIMIT)
            return true;
    } while (parser_forget(parser));
    return false;
}

__attribute__((visibility("default"))) void graft_source_serve(const struct helper_setup *setup) {
    struct parser *parser = parser_create(setup);
    while (serve_one(parser, setup) && (has_request(setup) || shrink(parser)))
        continue;
    parser_destroy(parser);
}
