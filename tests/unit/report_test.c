/* Events as JSON, and as a person reads them. */
#include "base/memory.h"
#include "front/protocol/json.h"
#include "front/protocol/terminal.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#define STRAY "\xef\xbf\xbd"

static void expect_printed(cJSON *json, const char *expected) {
    char *text = json_print(json);
    assert_string_equal(text, expected);
    free(text);
    cJSON_Delete(json);
}

TEST(json_is_always_utf8) {
    expect_printed(cJSON_CreateString("\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xae"),
                   "\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xae\"");
    expect_printed(cJSON_CreateString("caf\xe9"), "\"caf" STRAY "\"");
    expect_printed(cJSON_CreateString("\xc0\x80"), "\"" STRAY STRAY "\"");                     /* too long a form */
    expect_printed(cJSON_CreateString("\xed\xa0\x80"), "\"" STRAY STRAY STRAY "\"");           /* a surrogate */
    expect_printed(cJSON_CreateString("\xf4\x90\x80\x80"), "\"" STRAY STRAY STRAY STRAY "\""); /* past U+10FFFF */
}

TEST(an_address_keeps_all_its_bits) {
    cJSON *json = address_to_json(0xfffffffffffffffeU);
    uint64_t address = 0;
    assert_true(json_read_address(json, &address));
    assert_int_equal(address, 0xfffffffffffffffeU);
    cJSON_Delete(json);
    for (const char *const *text = (const char *[]){"", "-1", "0x1g", "0x10000000000000000", NULL}; *text; text++) {
        json = cJSON_CreateString(*text);
        assert_false(json_read_address(json, &address));
        cJSON_Delete(json);
    }
}

TEST(an_event_has_the_fields_of_its_kind) {
    expect_printed(event_to_json(&(struct event){.kind = EVENT_EXITED, .exit_status = 3}),
                   "{\"event\":\"exited\",\"status\":3}");
    expect_printed(event_to_json(&(struct event){.kind = EVENT_QUEUED, .message = "Stopped."}),
                   "{\"event\":\"queued\",\"files\":[],\"message\":\"Stopped.\",\"diagnostics\":[]}");
}

static void expect_shown(const char *event, bool colored, const char *expected) {
    struct terminal terminal = {.descriptor = -1, .colored = colored, .folder = string_copy("/game")};
    cJSON *json = cJSON_Parse(event);
    assert_non_null(json);
    terminal_print_event(&terminal, json);
    assert_string_equal(buffer_string(&terminal.text), expected);
    cJSON_Delete(json);
    terminal_deinit(&terminal);
}

TEST(an_outcome_is_one_line) {
    expect_shown("{\"event\":\"reloaded\",\"ms\":41.7,\"files\":[\"/game/a.c\",\"/games/b.c\"]}", false,
                 "graft: reloaded a.c, /games/b.c in 42 ms\n");
    expect_shown("{\"event\":\"queued\",\"message\":\"Stopped.\",\"files\":[\"a\",\"b\",\"c\",\"d\"]}", true,
                 "graft: \033[33mqueued\033[0m a, b and 2 more. Stopped.\n");
    expect_shown("{\"event\":\"exited\",\"status\":0}", false, "");
}

TEST(diagnostics_look_like_a_compilers_and_hold_no_escape_codes) {
    expect_shown("{\"event\":\"crashed\",\"diagnostics\":[{\"file\":\"/game/a.c\",\"line\":3,\"column\":5,"
                 "\"severity\":\"error\",\"code\":\"crash\",\"message\":\"Bad \\u001b[2J.\",\"notes\":["
                 "{\"file\":\"/game/main.c\",\"line\":9,\"column\":1,\"message\":\"called from main\"}]}]}",
                 false,
                 "graft: crashed and recovered\n"
                 "a.c:3:5: error: Bad ?[2J. [crash]\n"
                 "  main.c:9:1: note: called from main\n");
}
