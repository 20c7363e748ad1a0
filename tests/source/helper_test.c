/* The front end's process: whatever happens to it, every question gets one answer. */
#include "source/asking.h"

#include "base/system.h"
#include "support/processes.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

/* libclang obeys it. */
static const char crashing[] = "int before;\n#pragma clang __debug crash\n";

static void begin(struct asking *asking, struct rig *rig, unsigned timeout_ms) {
    rig_write(rig, "game.c", "int score;\n");
    asking_init(asking, rig, timeout_ms);
    asking_select(asking, "game.c", "gcc -c game.c");
}

static struct query *begin_text(struct asking *asking, const char *text) {
    return asking_begin(asking, &(struct question){.texts = &(struct file_text){asking->command->file, text}, 1});
}

static struct answer *recall(struct asking *asking, const char *text) {
    struct question question = {.texts = &(struct file_text){asking->command->file, text}, 1};
    return front_end_recall(asking->front_end, asking->command, &question);
}

static int start_helper(struct asking *asking) {
    assert_string_equal(ask_errors(asking, NULL), "");
    int helper = front_end_process_id(asking->front_end);
    assert_true(helper > 0);
    return helper;
}

GAME_TEST(one_helper_answers_all_questions_in_order, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    assert_int_equal(front_end_process_id(asking.front_end), 0);
    int helper = start_helper(&asking);
    begin_text(&asking, "int a = first;\n");
    begin_text(&asking, "int a = second;\n");
    expect_contains(rig, describe_errors(&asking, asking_await(&asking)), "first");
    expect_contains(rig, describe_errors(&asking, asking_await(&asking)), "second");
    assert_int_equal(front_end_process_id(asking.front_end), helper);
    asking_deinit(&asking);
    assert_true(system_has_ended(helper));
}

GAME_TEST(answers_are_remembered_by_text_and_command, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    assert_null(recall(&asking, "int a;\n"));
    struct answer *answer = ask(&asking, QUESTION_ERRORS, "int a;\n");
    assert_ptr_equal(recall(&asking, "int a;\n"), answer);
    assert_ptr_equal(ask(&asking, QUESTION_ERRORS, "int a;\n"), answer);
    assert_null(recall(&asking, "int b;\n"));
    asking_select(&asking, "game.c", "gcc -Wall -c game.c");
    assert_ptr_equal(recall(&asking, "int a;\n"), answer);
    asking_select(&asking, "game.c", "gcc -Da=b -c game.c");
    assert_null(recall(&asking, "int a;\n"));
    asking_deinit(&asking);
}

GAME_TEST(the_answer_that_was_used_longest_ago_is_forgotten, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    for (int i = 0; i < 100; i++) {
        ask(&asking, QUESTION_ERRORS, rig_format(rig, "int a%d;\n", i));
        assert_non_null(recall(&asking, "int a0;\n"));
    }
    assert_null(recall(&asking, "int a1;\n"));
    asking_deinit(&asking);
}

GAME_TEST(a_cancelled_question_gets_no_answer, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    struct query *under_way = begin_text(&asking, "int a = first;\n"),
                 *waiting = begin_text(&asking, "int a = second;\n");
    begin_text(&asking, "int a = third;\n");
    while (!front_end_process_id(asking.front_end))
        uv_run(asking.loop, UV_RUN_NOWAIT);
    query_cancel(under_way);
    query_cancel(waiting);
    expect_contains(rig, describe_errors(&asking, asking_await(&asking)), "third");
    assert_non_null(recall(&asking, "int a = first;\n"));
    assert_null(recall(&asking, "int a = second;\n"));
    asking_deinit(&asking);
}

GAME_TEST(a_text_may_be_larger_than_a_pipe, 0) {
    struct asking asking;
    struct buffer text = {0};
    begin(&asking, rig, 0);
    for (int i = 0; i < 50000; i++)
        buffer_format(&text, "int variable%d;\n", i);
    buffer_format(&text, "int a = last;\n");
    expect_contains(rig, ask_errors(&asking, text.bytes), "game.c:50001:9");
    buffer_deinit(&text);
    asking_deinit(&asking);
}

GAME_TEST(a_question_outlives_a_helper_that_is_killed, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    int helper = start_helper(&asking);
    kill(helper, SIGSTOP);
    begin_text(&asking, "int a = next;\n");
    uv_run(asking.loop, UV_RUN_NOWAIT); /* it has been sent */
    kill(helper, SIGKILL);
    expect_contains(rig, describe_errors(&asking, asking_await(&asking)), "'next'");
    assert_int_not_equal(front_end_process_id(asking.front_end), helper);
    asking_deinit(&asking);
}

GAME_TEST(a_text_that_always_crashes_it_is_a_problem_of_that_question_alone, 0) {
    struct asking asking;
    begin(&asking, rig, 0);
    struct answer *answer = ask(&asking, QUESTION_ERRORS, crashing);
    expect_contains(rig, describe_errors(&asking, answer), "was ended by signal");
    expect_contains(rig, answer->problem, "game.c");
    assert_int_equal(answer_problem_kind(answer), DIAGNOSTIC_FRONT_END_FAILED);
    assert_null(recall(&asking, crashing));
    start_helper(&asking);
    asking_deinit(&asking);
}

GAME_TEST(a_helper_that_hangs_is_replaced, 0) {
    struct asking asking;
    begin(&asking, rig, 3000);
    int helper = start_helper(&asking);
    kill(helper, SIGSTOP);
    struct answer *answer = ask(&asking, QUESTION_ERRORS, "int a;\n");
    expect_contains(rig, describe_errors(&asking, answer), "was stopped after 3 s");
    assert_int_equal(answer_problem_kind(answer), DIAGNOSTIC_FRONT_END_FAILED);
    assert_string_equal(ask_errors(&asking, "int a;\n"), "");
    assert_true(system_has_ended(helper));
    asking_deinit(&asking);
}

static void expect_missing(struct asking *asking, const char *library, const char *advice) {
    setenv("GRAFT_LIBCLANG", library, 1);
    struct answer *answer = ask(asking, QUESTION_ERRORS, NULL);
    unsetenv("GRAFT_LIBCLANG");
    expect_contains(asking->rig, describe_errors(asking, answer), advice);
    assert_int_equal(answer_problem_kind(answer), DIAGNOSTIC_FRONT_END_MISSING);
}

static const char *build_library(struct rig *rig, int version) {
    rig_write(rig, "library.c",
              "struct string { const char *text; unsigned flags; };\n"
              "struct string clang_getClangVersion(void) { return (struct string){BANNER}; }\n"
              "const char *clang_getCString(struct string string) { return string.text; }\n"
              "void clang_disposeString(struct string string) {}\n");
    rig_shell(rig, 0, "$CC -shared -fPIC '-DBANNER=\"clang version %d.1.0\"' library.c -o %d.so", version, version);
    return rig_path(rig, rig_format(rig, "%d.so", version));
}

GAME_TEST(what_is_missing_is_named_and_may_be_installed_later, 0) {
    struct asking asking;
    const char *old = build_library(rig, 14), *bare = build_library(rig, 99);
    begin(&asking, rig, 0);
    expect_missing(&asking, "absent.so", "sudo apt install libclang1-19 libclang-common-19-dev");
    expect_missing(&asking, old, "not libclang 19 or later");
    expect_missing(&asking, bare, "sudo apt install libclang-common-99-dev");
    start_helper(&asking);
    asking_deinit(&asking);
}

static bool is_small(struct asking *asking) {
    uv_run(asking->loop, UV_RUN_NOWAIT);
    return system_resident_size(front_end_process_id(asking->front_end)) <= 250 * 1000 * 1000;
}

GAME_TEST(an_idle_helper_gives_its_memory_back, 0) {
    struct asking asking;
    struct buffer text = {0};
    begin(&asking, rig, 0);
    buffer_format(
        &text, "int a;\n#define A a++; a++; a++; a++; a++; a++; a++; a++; a++; a++;\n#define B A A A A A A A A A A\n");
    for (int i = 0; i < 20000; i++)
        buffer_format(&text, "void f%d(void) { B }\n", i);
    assert_string_equal(ask_errors(&asking, text.bytes), "");
    for (uint64_t deadline = rig_deadline(); !is_small(&asking); poll(NULL, 0, 10))
        assert_true(uv_hrtime() / 1000000 < deadline);
    assert_string_equal(ask_errors(&asking, "int b;\n"), "");
    buffer_deinit(&text);
    asking_deinit(&asking);
}
