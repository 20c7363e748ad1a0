/* Debugging after so many reloads that lldb has been made to forget the first generations. */
#include "client.h"

#include <glob.h>
#include <string.h>

enum {
    RELOADS = 49 /* the last one's load retires the first 16 */
};

/* A fiber that switches stacks by itself, so that no pause sees its calls. */
static const char fiber_source[] =
    "#include <cstdio>\n"
    "extern \"C\" { void yield(); void resume(void (*start)()); int value(); void work(); }\n"
    "static void run() {\n"
    "    try { work(); } catch (int thrown) { printf(\"caught %d \", thrown); }\n"
    "    for (;;) yield();\n"
    "}\n"
    "extern \"C\" void fail() {\n"
    "    throw 7;\n"
    "}\n"
    "extern \"C\" void frame() {\n"
    "    resume(run);\n"
    "    printf(\"%d\", value());\n"
    "}\n";

static const char switch_source[] =
    "static void *other, *stack[16384] __attribute__((aligned(16)));\n"
    "void swap(void **);\n"
    "__asm__(\".text\\nswap: push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; xchg (%rdi), %rsp;\"\n"
    "        \"pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\");\n"
    "void yield(void) { swap(&other); }\n"
    "void resume(void (*start)(void)) {\n"
    "    if (!other) stack[16382] = (void *)start, other = &stack[16376];\n"
    "    swap(&other);\n"
    "}\n";

static const char edited_source[] = "void yield(void), fail(void);\n"
                                    "int value(void) {\n"
                                    "    int number = 0;\n"
                                    "    return number;\n"
                                    "}\n"
                                    "void work(void) {\n"
                                    "    int mine = value();\n"
                                    "    yield();\n"
                                    "    fail();\n"
                                    "}\n";

static void reload_up_to(struct rig *rig, int first, int last) {
    for (int i = first; i <= last; i++)
        expect_edit(rig, "value.c", rig_format(rig, "number = %d;", i - 1), rig_format(rig, "number = %d;", i),
                    "reloaded");
}

static size_t count_descriptors(struct rig *rig) {
    glob_t found;
    assert_int_equal(glob(rig_format(rig, "/proc/%d/fd/*", rig_game_pid(rig)), 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static bool lldb_knows(struct rig *rig, int generation) {
    const char *modules = pick_text(evaluate(rig, 0, "repl", "`image list --basename"), "result");
    return strstr(modules, rig_format(rig, "generation-%d.", generation));
}

static void stop_in_value(struct rig *rig, const char *expected) {
    run_to_stop(rig, NULL, NULL);
    expect_contains(rig, pick_text(rig_stack(rig), "0.name"), "value");
    expect_watch(rig, "number", expected);
}

/* The fiber has been waiting in the first generation. */
static void throw_through_retired_code(struct rig *rig) {
    rig_break(rig, "fiber.cpp", "throw 7", NULL);
    run_to_stop(rig, "fiber.cpp", "throw 7");
    assert_false(lldb_knows(rig, 2));
    assert_string_equal(pick_text(rig_stack(rig), "1.name"), "work [old code]");
    assert_string_equal(pick_text(evaluate(rig, 1, "watch", "mine"), "result"), "1");
    rig_clear_breakpoints(rig, "fiber.cpp");
    finish_frame(rig, "caught 7 49");
}

static void go_to(struct rig *rig, int generation) {
    rig_request(rig, "graft/goTo", "'generation': %d", generation);
    expect_event(rig, "reloaded");
}

GAME_TEST(retired_generations_come_back_when_they_are_needed, EACH_LLDB) {
    rig_write(rig, "fiber.cpp", fiber_source);
    rig_write(rig, "switch.c", switch_source);
    rig_start_with(rig, "value.c", edited_source);
    reload_up_to(rig, 1, 1);
    expect_frame(rig, "1");
    size_t descriptors = count_descriptors(rig);
    rig_break(rig, "value.c", "fail();", NULL); /* it has to leave the code that is retired */
    reload_up_to(rig, 2, RELOADS);
    rig_clear_breakpoints(rig, "value.c");
    assert_int_equal(count_descriptors(rig), descriptors);
    throw_through_retired_code(rig);

    rig_break(rig, "value.c", "return number", NULL);
    stop_in_value(rig, "49");
    finish_frame(rig, "49");
    go_to(rig, 3);
    stop_in_value(rig, "3");
    assert_false(lldb_knows(rig, 2));
    finish_frame(rig, "3");
    reload_up_to(rig, RELOADS + 1, RELOADS + 1);
    stop_in_value(rig, "50");
    finish_frame(rig, "50");
    rig_quit(rig);
}
