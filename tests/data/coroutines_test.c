/* Calls that are under way in suspended coroutines. */
#include "support/rig.h"

static const char game[] = "#include <graft.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <ucontext.h>\n"
                           "#define APART __attribute__((noinline))\n"
                           "struct hero { int level; int score; };\n"
                           "struct task { int number; ucontext_t context; };\n"
                           "static ucontext_t host, *self;\n"
                           "struct hero *nobody;\n"
                           "static struct task *task;\n"
                           "static void script(void);\n"
                           "APART void yield(void) { swapcontext(self, &host); }\n"
                           "APART void start(void) {\n"
                           "    task = calloc(1, sizeof *task);\n"
                           "    getcontext(self = &task->context);\n"
                           "    task->context.uc_stack = (stack_t){.ss_sp = malloc(65536), .ss_size = 65536};\n"
                           "    task->context.uc_link = &host;\n"
                           "    makecontext(&task->context, script, 0);\n"
                           "}\n"
                           "APART struct hero *create(void) { struct hero *h = calloc(1, sizeof *h); h->level = 3; "
                           "return h; }\n"
                           "APART void play(struct hero *hero) { printf(\"%d %d\", hero->level, ++hero->score); }\n";

static const char resumes[] = "void frame(void) { if (!task) start(); swapcontext(&host, &task->context); }";

/* This script uses the hero's fields before and after a yield. */
static const char scene[] = "APART void scene(struct hero *h) { play(h), yield(); printf(\"%d \", h->level); }\n"
                            "static void script(void) { struct hero *h = create(); for (scene(h);; yield()) play(h); }";

static void start_game(struct rig *rig, const char *script, const char *frame) {
    rig_start_with(rig, "game.c", rig_format(rig, "%s%s\n%s\n", game, script, frame));
    expect_frame(rig, "3 1");
}

static void change_hero(struct rig *rig, const char *outcome) {
    expect_edit(rig, "game.c", "{ int level;", "{ long seed; int level;", outcome);
}

GAME_TEST(a_suspended_call_that_knows_the_layout_is_in_the_way_until_it_returns, GCC | CLANG) {
    start_game(rig, scene, resumes);
    change_hero(rig, "refused");
    expect_diagnostic(rig, .code = "layout-in-frame", .message = "scene()");
    expect_frame(rig, "3 3 2");
    rig_graft(rig, 0, "reload");
    expect_event(rig, "reloaded");
    expect_frame(rig, "3 3");
}

GAME_TEST(what_a_coroutine_alone_holds_follows_and_so_does_its_context, GCC | CLANG) {
    rig->flags = rig->compiler == GCC ? "-O2" : "-O0"; /* in a register, and on the stack */
    start_game(rig, "static void script(void) { for (struct hero *h = create();; yield()) play(h); }", resumes);
    rig_edit(rig, "game.c", "{ int number;", "{ char name[40]; int number;");
    change_hero(rig, "reloaded");
    expect_applied(rig, "game.c", "long seed;", "char title[24];", "3 2");
    expect_edit(rig, "game.c", "yield()) play(h);", "yield()) play(h), play(h);", "reloaded");
    expect_diagnostic(rig, .code = "running-function", .message = "`script`");
    expect_frame(rig, "3 3");
}

GAME_TEST(a_pointer_follows_in_a_coroutine_whose_stack_and_context_are_statics, GCC | CLANG) {
    rig->flags = rig->compiler == GCC ? "-O2" : "-O0";
    start_game(rig, "static void script(void) { for (struct hero *h = create();; yield()) play(h); }",
               "void frame(void) {\n"
               "    static ucontext_t context;\n"
               "    static char stack[65536];\n"
               "    if (!self) {\n"
               "        getcontext(self = &context);\n"
               "        context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};\n"
               "        makecontext(&context, script, 0);\n"
               "    }\n"
               "    swapcontext(&host, &context);\n"
               "}");
    change_hero(rig, "reloaded");
    expect_frame(rig, "3 2");
}

GAME_TEST(a_coroutine_whose_stack_is_freed_is_in_nobody_s_way, GCC) {
    start_game(rig, scene,
               "void frame(void) { start(); swapcontext(&host, &task->context); free(task->context.uc_stack.ss_sp); }");
    change_hero(rig, "reloaded");
    expect_frame(rig, "3 1");
}

/* The room keeps later calls from overwriting the return address of swapcontext(). */
GAME_TEST(a_call_that_the_end_of_a_coroutine_has_resumed_blocks_no_layout_change, GCC) {
    start_game(rig, "static struct hero one = {.level = 3};\nstatic void script(void) { play(&one); }",
               "static void run(struct hero *h) { volatile char room[200000]; swapcontext(&host, &task->context); "
               "h->score++; }\n"
               "void frame(void) { start(), run(&one); }");
    change_hero(rig, "reloaded");
    expect_frame(rig, "3 3");
}

GAME_TEST(a_safe_point_in_a_coroutine_sees_the_calls_of_its_thread, GCC) {
    rig_write(rig, "main.c", "void frame(void);\nint main(void) { frame(); }\n");
    start_game(rig,
               "#include \"frames.h\"\n"
               "static void script(void) { for (struct hero *h = create(); next_frame();) play(h); }",
               "void frame(void) { struct hero own = {7}; start(); swapcontext(&host, &task->context); play(&own); }");
    change_hero(rig, "refused");
    expect_diagnostic(rig, .code = "layout-in-frame", .message = "frame() holds own by value");
    expect_frame(rig, "3 2");
}

GAME_TEST(past_the_limit_code_reloads_and_layouts_are_refused, GCC) {
    start_game(rig, "static void script(void) { yield(); }",
               "void frame(void) {\n"
               "    for (int i = 0; i < 4100; i++) start(), swapcontext(&host, &task->context);\n"
               "    play(create());\n"
               "}");
    expect_edit(rig, "game.c", "level = 3", "level = 4", "reloaded");
    change_hero(rig, "refused");
    expect_diagnostic(rig, .code = "too-many-coroutines");
    expect_frame(rig, "4 1");
}
