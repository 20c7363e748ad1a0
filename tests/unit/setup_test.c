/* What becomes of an edit to the statements that a running call has already been through. */
#include "base/memory.h"
#include "patch/frames/setup.h"
#include "unit/function_edit.h"
#include "wire/resume.h"

#include <stdlib.h>
#include <string.h>

#define LOOP " for (;;) frame();"

/* The call was made with a `count` of 1. */
static bool read_count(const void *user, int32_t variable, int64_t *value) {
    (void)user;
    *value = 1;
    return variable == 0;
}

/* Lists "run STATEMENT" or "store VALUE" for each task, and "warning: MESSAGE" or "error: MESSAGE" without the remedy.
 */
static void describe(const struct setup *setup, const struct syntax *syntax, struct buffer *text) {
    list_for_each (task, &setup->tasks) {
        bool is_part = task->store && setup->steps[task->statement] & WIRE_STEP_MERGE;
        struct span span = is_part ? task->store->span : syntax->statements[task->statement].span;
        buffer_format(text, "%s%s %.*s", text->size ? " | " : "", is_part ? "store" : "run",
                      (int)(span.end - span.start), syntax->text + span.start);
    }
    list_for_each (each, &setup->diagnostics) {
        const struct diagnostic *diagnostic = *each;
        size_t length = strlen(diagnostic->message) - strlen(diagnostic_describe(diagnostic->kind)->remedy) - 1;
        buffer_format(text, "%s%s: %.*s", text->size ? " | " : "",
                      diagnostic->severity == SEVERITY_ERROR ? "error" : "warning", (int)length, diagnostic->message);
    }
}

/* Plans one reload after those that `record` tells of, and updates it. */
static void expect_reload(struct setup_record *record, const char *old_body, const char *new_body,
                          const char *expected) {
    struct function_edit edit;
    struct setup setup;
    struct buffer text = {0};
    function_edit_init(&edit, old_body, new_body);
    setup_init(&setup,
               &(struct setup_request){&edit.old_route, &edit.new_route, edit.partners, record, read_count, NULL});
    describe(&setup, edit.new, &text);
    assert_string_equal(buffer_string(&text), expected);
    setup_record_deinit(record);
    *record = setup.record;
    setup.record = (struct setup_record){0};
    buffer_deinit(&text);
    setup_deinit(&setup);
    function_edit_deinit(&edit);
}

static void expect(const char *body, const char *from, const char *to, const char *expected) {
    struct setup_record record = {0};
    char *edited = function_replace(body, from, to);
    expect_reload(&record, body, edited, expected);
    setup_record_deinit(&record);
    free(edited);
}

#define NOT_RERUN "warning: run() has run this as it was before the edit, and doesn't run it again."

/* ---- What runs ---- */

TEST(comments_and_spacing_run_nothing) {
    expect("int a = load(\"a\"); draw(a);" LOOP, "draw(a);", "/* now */ draw( a );", "");
}

TEST(a_new_statement_runs) {
    expect("draw(1);" LOOP, "draw(1);", "draw(1); play(\"a\");", "run play(\"a\");");
}

TEST(a_new_local_gets_its_initializer) {
    expect("draw(1);" LOOP, "draw(1);", "draw(1); int a = load(\"a\");", "run a = load(\"a\")");
}

TEST(only_the_edited_field_of_an_initializer_is_stored) {
    expect("struct ball ball = {1, 2}; for (;;) { move(&ball); frame(); }", "2}", "7}", "store 7");
}

TEST(another_spelling_of_the_same_number_is_not_stored) {
    expect("int a = 400; for (;;) { a++; frame(); }", "400", "800 / 2", "");
}

TEST(a_store_that_reads_an_edited_one_is_made_again) {
    expect("int a = 1; int b = a * 2; for (;;) { draw(b); frame(); }", "a = 1", "a = 5", "store 5 | store a * 2");
}

TEST(a_store_that_a_later_one_overwrites_is_not_made_again) {
    expect("int a = 1; a = 2; for (;;) { a++; frame(); }", "a = 1", "a = 5", "");
}

TEST(only_the_branch_that_the_call_has_taken_counts) {
    const char *body = "int a = 0; if (count == 1) a = 10; else a = 20; for (;;) { draw(a); frame(); }";
    expect(body, "10", "11", "run a = 11;");
    expect(body, "20", "21", "");
}

/* ---- What doesn't ---- */

TEST(an_edited_call_is_not_made_again) {
    expect("play(\"a\");" LOOP, "\"a\"", "\"b\"", NOT_RERUN);
}

TEST(a_moved_call_is_not_made_again) {
    expect("play(\"a\"); draw(1);" LOOP, "play(\"a\"); draw(1);", "draw(1); play(\"a\");", "");
}

TEST(a_removed_call_gets_a_warning) {
    expect(
        "play(\"a\"); draw(1);" LOOP, "play(\"a\");", "",
        "warning: run() has already run `play(\"a\");`, which stood before this line, and that can't be taken back.");
}

TEST(an_edited_allocation_is_refused) {
    expect("int *cells = malloc(40); for (;;) { draw(cells[1]); frame(); }", "40", "80",
           "error: run() has allocated memory here already, and the edit may change how much.");
}

TEST(a_new_statement_does_not_use_a_handle_that_may_be_closed) {
    expect("int a = load(\"a\"); unload(a);" LOOP, "unload(a);", "draw(a); unload(a);",
           "warning: This can't run in the call that is under way: the set-up may have finished with `a`. If it "
           "hasn't, move this below its last use there.");
}

TEST(a_new_local_that_can_get_no_value_is_refused) {
    expect("draw(1);" LOOP, "draw(1);", "draw(1); struct ball *ball = &(struct ball){1, 2};",
           "error: This new local can't be given its value: it points at a compound literal or at memory from "
           "alloca(), which would not last.");
}

/* ---- From one reload to the next ---- */

TEST(an_edit_that_has_not_run_is_warned_of_until_it_is_taken_back) {
    struct setup_record record = {0};
    expect_reload(&record, "play(\"a\");" LOOP, "play(\"b\");" LOOP, NOT_RERUN);
    expect_reload(&record, "play(\"b\");" LOOP, "play(\"b\");" LOOP,
                  "warning: run() has been through this already, with a value that has been edited since, and doesn't "
                  "run it again.");
    expect_reload(&record, "play(\"b\");" LOOP, "play(\"a\");" LOOP, "");
    setup_record_deinit(&record);
}

TEST(a_call_that_is_removed_and_put_back_is_not_made_twice) {
    struct setup_record record = {0};
    expect_reload(
        &record, "play(\"a\");" LOOP, LOOP,
        "warning: run() has already run `play(\"a\");`, which stood before this line, and that can't be taken "
        "back.");
    expect_reload(&record, LOOP, "play(\"a\");" LOOP, "");
    setup_record_deinit(&record);
}
