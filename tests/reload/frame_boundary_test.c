/* Games that neither call graft_poll() nor link the runtime. */
#include "support/rig.h"

static void write_game(struct rig *rig, const char *declarations, const char *each_turn) {
    rig->without_graft_libs = true;
    rig_write(rig, "main.c",
              rig_format(rig,
                         "#include \"frames.h\"\n%s\nvoid frame(void);\n"
                         "int main(void) {\n"
                         "    for (enum frame_request request; (request = frame_request()) != FRAME_QUIT;) {\n"
                         "        %s;\n"
                         "        if (request == FRAME_RUN) frame();\n"
                         "    }\n"
                         "}\n",
                         declarations, each_turn));
    rig_write(rig, "game.c",
              "#include <stdio.h>\n"
              "static struct { int count; } state;\n"
              "void frame(void) { printf(\"old %d\", ++state.count); }\n");
}

/* Only at a safe point does a layout change go in. */
static void expect_safe_point(struct rig *rig) {
    rig_start(rig);
    expect_frame(rig, "old 1");
    rig_edit(rig, "game.c", "int count;", "double extra; int count;");
    expect_applied(rig, "game.c", "old", "new", "new 2");
}

GAME_TEST(sdl2_event_polling_is_a_safe_point, GCC | CLANG | RUN | DAP) {
    rig->libs = "-lSDL2";
    write_game(rig, "#include <SDL2/SDL.h>", "SDL_Init(SDL_INIT_EVENTS); for (SDL_Event e; SDL_PollEvent(&e);) {}");
    expect_safe_point(rig);
}

GAME_TEST(glfw_event_polling_is_a_safe_point, GCC | RUN) {
    rig->libs = "-lglfw";
    rig->flags = "-fno-plt -Wl,-z,now";
    write_game(rig, "void glfwPollEvents(void);", "glfwPollEvents()");
    expect_safe_point(rig);
}

GAME_TEST(a_library_built_with_the_game_has_its_boundary_too, GCC | CLANG | RUN) {
    rig_write(rig, "ray.c", "void EndDrawing(void) {}\n");
    write_game(rig, "void EndDrawing(void);", "EndDrawing()");
    expect_safe_point(rig);
}

GAME_TEST(the_boundary_still_counts_when_reloaded_code_calls_it, GCC | RUN) {
    rig->libs = "-lglfw";
    rig_write(rig, "input.c", "void glfwPollEvents(void);\nvoid input(void) { glfwPollEvents(); }\n");
    write_game(rig, "void input(void);", "input()");
    rig_start(rig);
    expect_edit(rig, "input.c", "void input", "\nvoid input", "reloaded");
    expect_applied(rig, "game.c", "old", "new", "new 1");
}

GAME_TEST(a_named_function_is_the_safe_point_and_keeps_its_arguments, GCC | CLANG | RUN) {
    rig->run_options = "--safe-point tick";
    rig_write(rig, "tick.c",
              "#include <stdlib.h>\n"
              "double tick(int a, double b) { if (a != 3 || b != 0.5) abort(); return b * 2; }\n");
    write_game(rig, "#include <stdlib.h>\ndouble tick(int, double);", "if (tick(3, 0.5) != 1) abort()");
    expect_safe_point(rig);
    expect_edit(rig, "tick.c", "b * 2", "b + b", "reloaded");
    expect_applied(rig, "game.c", "double extra;", "double extra, more;", "new 3");
}

GAME_TEST(an_unknown_safe_point_is_named, GCC | RUN) {
    rig->run_options = "--safe-point tock";
    write_game(rig, "", "");
    rig_launch(rig);
    expect_event(rig, "notice");
    expect_diagnostic(rig, .code = "unknown-safe-point", .message = "tock");
}

GAME_TEST(with_no_safe_point_code_reloads_and_layouts_are_refused, GCC | CLANG | RUN) {
    write_game(rig, "", "");
    rig_start(rig);
    expect_applied(rig, "game.c", "old", "new", "new 1");
    expect_edit(rig, "game.c", "int count;", "double extra; int count;", "refused");
    expect_diagnostic(rig, .code = "needs-safe-point", .file = "game.c", .at = "double extra");
    expect_frame(rig, "new 2");
}

GAME_TEST(a_safe_point_that_does_not_come_is_told_of, GCC | RUN) {
    rig->libs = "-lglfw";
    write_game(rig, "void glfwPollEvents(void);", "if (request == FRAME_RUN) glfwPollEvents()");
    rig_start(rig);
    expect_edit(rig, "game.c", "old", "new", "queued");
    expect_diagnostic(rig, .code = "no-safe-point");
    expect_frame(rig, "new 1");
    expect_event(rig, "reloaded");
}

GAME_TEST(a_script_may_start_the_game, GCC | RUN) {
    write_game(rig, "", "");
    rig_write(rig, "start", "#!/bin/sh\nenv true && exec build/game\n");
    rig->program = "./start";
    rig_start(rig);
    expect_applied(rig, "game.c", "old", "new", "new 1");
}

/* As a package manager gives it: optimized, and with neither Graft's flags nor debug info. */
static void link_prebuilt(struct rig *rig, const char *text) {
    rig_shell(rig, 0, "echo '%s' | cc -O2 -x c -c - -o window.o && ar rc libwindow.a window.o", text);
    rig->libs = "libwindow.a";
}

GAME_TEST(a_prebuilt_static_library_has_its_boundary_too, GCC | CLANG | RUN | DAP) {
    link_prebuilt(rig, "int drawn; void EndDrawing(void) { drawn++; }");
    rig_write(rig, "draw.c",
              "#include <stdlib.h>\nextern int drawn;\nvoid EndDrawing(void);\n"
              "void draw(void) { int before = drawn; EndDrawing(); if (drawn != before + 1) abort(); }\n");
    write_game(rig, "void draw(void);", "draw()");
    expect_safe_point(rig);
    expect_edit(rig, "draw.c", "before + 1", "1 + before", "reloaded");
    expect_applied(rig, "game.c", "double extra;", "double extra, more;", "new 3");
}

GAME_TEST(a_prebuilt_function_may_be_named_and_reached_by_a_tail_call, GCC | CLANG | RUN) {
    link_prebuilt(rig, "void present(void) {}");
    rig->flags = "-O2 -no-pie";
    rig->run_options = "--safe-point present";
    rig_write(rig, "draw.c", "void present(void);\nvoid draw(void) { present(); }\n");
    write_game(rig, "void draw(void);", "draw()");
    rig_write(rig, "game.c",
              "#include <stdio.h>\nstruct { int count; } state;\n"
              "void frame(void) { printf(\"old %d\", ++state.count); }\n");
    expect_safe_point(rig);
}

GAME_TEST(a_debugger_steps_over_a_prebuilt_boundary, GCC | EACH_LLDB) {
    link_prebuilt(rig, "int drawn; void EndDrawing(void) { drawn++; }");
    rig_write(rig, "draw.c", "void EndDrawing(void);\nvoid draw(void) {\n    EndDrawing();\n    int after = 1;\n}\n");
    write_game(rig, "void draw(void);", "draw()");
    rig_start(rig);
    rig_break(rig, "draw.c", "    EndDrawing", NULL);
    for (const char *const *step = (const char *[]){"next", "stepIn", NULL}; *step; step++) {
        expect_stop(rig, "draw.c", "    EndDrawing");
        resume_to(rig, *step, "draw.c", "after");
        rig_resume(rig, "continue");
    }
}

GAME_TEST(the_callback_of_sdl3_is_a_safe_point, GCC | RUN) {
    rig_write(rig, "app.c", "int SDL_AppIterate(void *state) { return state != 0; }\n");
    write_game(rig, "int SDL_AppIterate(void *);", "SDL_AppIterate(0)");
    expect_safe_point(rig);
}

GAME_TEST(a_plain_present_is_a_safe_point, GCC | RUN) {
    link_prebuilt(rig, "void eglSwapBuffers(void) {}");
    write_game(rig, "void eglSwapBuffers(void);", "eglSwapBuffers()");
    expect_safe_point(rig);
}

GAME_TEST(a_plain_present_gives_way_to_the_games_own_boundary, GCC | RUN) {
    link_prebuilt(rig, "void eglSwapBuffers(void) {} void EndDrawing(void) {}");
    write_game(rig, "void eglSwapBuffers(void), EndDrawing(void);",
               "eglSwapBuffers(); if (request == FRAME_RUN) EndDrawing()");
    rig_start(rig);
    expect_edit(rig, "game.c", "old", "new", "queued");
    expect_frame(rig, "new 1");
}
