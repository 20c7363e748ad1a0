/* Running tools. */
#include "base/process.h"
#include "support/test.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define SHELL(...) ((char *[]){"/bin/sh", "-c", __VA_ARGS__, NULL})

static void count_call(void *counter, struct process_result *result) {
    (void)result;
    ++*(int *)counter;
}

TEST(output_errors_and_status_are_kept_apart) {
    struct process_result result;
    assert_false(process_run(&(struct process_options){.arguments = SHELL("echo out; echo err >&2; exit 3")}, &result));
    assert_string_equal(buffer_string(&result.output), "out\n");
    assert_string_equal(buffer_string(&result.errors), "err\n");
    assert_int_equal(result.status, 3);
    process_result_deinit(&result);
}

TEST(a_tool_gets_its_arguments_folder_and_environment_as_given) {
    struct process_options options = {.arguments = SHELL("echo \"$0|$PWD|$ONLY|$HOME\"", "a b; $c"),
                                      .directory = "/",
                                      .environment = (char *[]){"ONLY=this", NULL}};
    struct process_result result;
    assert_true(process_run(&options, &result));
    assert_string_equal(buffer_string(&result.output), "a b; $c|/|this|\n");
    process_result_deinit(&result);
}

TEST(long_output_on_both_streams_arrives_whole) {
    struct process_options options = {.arguments = SHELL("printf %1000000s >&2; printf %2000000s")};
    struct process_result result;
    assert_true(process_run(&options, &result));
    assert_int_equal(result.errors.size, 1000000);
    assert_int_equal(result.output.size, 2000000);
    process_result_deinit(&result);
}

TEST(a_killed_tool_has_not_succeeded) {
    struct process_result result;
    assert_false(process_run(&(struct process_options){.arguments = SHELL("kill -KILL $$")}, &result));
    assert_int_equal(result.signal, SIGKILL);
    process_result_deinit(&result);
}

TEST(a_tool_that_hangs_times_out) {
    struct process_result result;
    assert_false(process_run(&(struct process_options){.arguments = SHELL("sleep 1000"), .timeout_ms = 1}, &result));
    assert_int_equal(result.error, UV_ETIMEDOUT);
    process_result_deinit(&result);
}

TEST(a_missing_tool_is_reported_once_from_the_loop) {
    struct process_options options = {.arguments = (char *[]){"/no/such/tool", NULL}};
    uv_loop_t loop;
    int calls = 0;
    assert_int_equal(uv_loop_init(&loop), 0);
    process_start(&loop, &options, count_call, &calls);
    assert_int_equal(calls, 0);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(calls, 1);
    assert_int_equal(uv_loop_close(&loop), 0);

    struct process_result result;
    assert_false(process_run(&options, &result));
    assert_int_equal(result.error, UV_ENOENT);
}

/* The tool's child inherits a pipe, which closes only when it is dead. */
TEST(cancelling_ends_the_children_too_and_does_not_call_back) {
    int ends[2], calls = 0;
    char script[100], byte;
    uv_loop_t loop;
    assert_int_equal(pipe(ends), 0);
    snprintf(script, sizeof script, "(echo >/dev/fd/%d; exec sleep 1000) & wait", ends[1]);
    assert_int_equal(uv_loop_init(&loop), 0);
    struct process *process =
        process_start(&loop, &(struct process_options){.arguments = SHELL(script)}, count_call, &calls);
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 1);

    process_cancel(process);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
    assert_int_equal(calls, 0);
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 60000), 1);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    close(ends[0]);
}

/* The priority is lowered just after the start, so the tool waits for it. Not every kernel has autogroups. */
TEST(a_background_tool_is_niced_and_so_is_its_session) {
    struct process_options options = {
        .arguments = SHELL("until [ $(nice) = 19 ]; do sleep 0.01; done; group=/proc/self/autogroup\n"
                           "while [ -w $group ] && grep -qv 'nice 10' $group; do sleep 0.01; done"),
        .timeout_ms = 120000,
        .priority = PRIORITY_LOW};
    struct process_result result;
    assert_true(process_run(&options, &result));
    process_result_deinit(&result);
}
