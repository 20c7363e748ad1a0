/* Assets that are saved with code. */
#include "assets/game.h"

#include <stdio.h>

/* The asset stays open until the bridge has seen the code, so that the two are one save however slow the machine is. */
static void save_together(struct rig *rig, const char *text, const char *seen) {
    FILE *asset = fopen(rig_path(rig, "art/shader.txt"), "we");
    fputs(text, asset);
    fflush(asset);
    expect_load_of(rig, "art/marker.txt", "seen"); /* and so has the write before it */
    expect_save(rig, seen);
    fclose(asset);
}

static void start(struct rig *rig) {
    rig_write(rig, "art/shader.txt", "a");
    asset_game_start(rig, "WATCH(\"art\");");
}

static void expect_held(struct rig *rig) {
    expect_event(rig, "queued");
    expect_diagnostic(rig, .code = "asset-waits", .file = "art/shader.txt", .message = "game.c");
}

GAME_TEST(an_asset_waits_with_failed_code_and_is_loaded_in_the_safe_point_of_the_fix, GCC | CLANG | RUN | DAP) {
    start(rig);
    rig_edit(rig, "game.c", "shelf.count++", "oops");
    save_together(rig, "b", "failed");
    expect_held(rig);
    expect_load_of(rig, "art/alone.txt", "c");

    /* The callback's argument follows its object to a new layout. */
    rig_edit(rig, "game.c", "oops", "shelf.count++");
    rig_edit(rig, "game.c", "int count;", "double more[99]; int count;");
    expect_applied(rig, "game.c", "@v1", "@v2", "art/shader.txt=b@v2");
}

GAME_TEST(an_asset_is_loaded_alone_when_the_edit_is_taken_back, GCC | RUN) {
    start(rig);
    rig_edit(rig, "game.c", "shelf.count++", "oops");
    save_together(rig, "b", "failed");
    expect_held(rig);
    expect_edit(rig, "game.c", "oops", "shelf.count++", "unchanged");
    expect_loads(rig, "art/shader.txt=b@v1");
}

GAME_TEST(an_asset_waits_with_code_whose_module_is_disabled, GCC | RUN) {
    start(rig);
    rig_graft(rig, 0, "module disable game");
    rig_edit(rig, "game.c", "@v1", "@v2");
    save_together(rig, "b", "queued");
    expect_held(rig);
    rig_graft(rig, 0, "module enable game");
    expect_event(rig, "reloaded");
    expect_frame(rig, "art/shader.txt=b@v2");
}

GAME_TEST(an_asset_waits_for_code_that_the_editor_has_not_reported, GCC | DAP) {
    start(rig);
    FILE *asset = fopen(rig_path(rig, "art/shader.txt"), "we");
    fputs("b", asset);
    expect_load_of(rig, "art/marker.txt", "seen");
    rig_shell(rig, 0, "sed -i s/@v1/@v2/ game.c");
    rig_request(rig, "graft/status", "");
    fclose(asset);
    expect_held(rig);
    rig_request(rig, "graft/reload", "");
    expect_event(rig, "reloaded");
    expect_frame(rig, "art/shader.txt=b@v2");
}

GAME_TEST(at_a_breakpoint_an_asset_waits_for_continue, GCC | DAP) {
    start(rig);
    rig_break(rig, "game.c", "/* shown */", NULL);
    run_to_stop(rig, "game.c", "/* shown */");
    rig_clear_breakpoints(rig, "game.c");
    rig_write(rig, "art/shader.txt", "b");
    expect_contains(rig, pick_text(expect_event(rig, "queued"), "message"), "Continue");
    rig_resume(rig, "continue");
    expect_line(rig, "none");
    expect_loads(rig, "art/shader.txt=b@v1");
}

GAME_TEST(an_asset_waits_with_code_that_is_refused, GCC | RUN) {
    start(rig);
    rig_edit(rig, "game.c", "int count;", "char *count;");
    save_together(rig, "b", "refused");
    expect_held(rig);
    expect_frame(rig, "none");
}
