/* What a callback reports, and how long that holds. */
#include "assets/game.h"

#include <string.h>

static const cJSON *standing(struct rig *rig) {
    return pick(rig_request(rig, "graft/status", ""), "diagnostics");
}

GAME_TEST(an_error_stays_until_the_next_good_load, GCC | DAP) {
    asset_game_start(rig, "WATCH(\"art\");");
    rig_write(rig, "art/a.txt", "bad\nhere\n");
    expect_loads(rig, "art/a.txt=bad@v1");
    expect_diagnostic(rig, .code = "asset-error", .file = "art/a.txt", .at = "here", .message = "no good");
    expect_load_of(rig, "art/b.txt", "blame");
    expect_listed(rig, standing(rig), (struct wanted){.file = "art/a.txt", .severity = "error"});
    expect_load_of(rig, "art/a.txt", "good");
    expect_unlisted(rig, standing(rig), (struct wanted){.file = "art/a.txt"});
    expect_listed(rig, standing(rig), (struct wanted){.file = "other.txt"});
    expect_load_of(rig, "art/b.txt", "good");
    expect_unlisted(rig, standing(rig), (struct wanted){.code = "asset-error"});
}

GAME_TEST(an_error_at_the_start_is_shown_and_can_be_taken_back, GCC | RUN) {
    asset_game_start(rig, "graft_asset_error(\"first.txt\", 7, \"100%s wrong\");");
    expect_terminal(rig, "first.txt:7:1: error: 100%s wrong");
    expect_contains(rig, rig_graft(rig, 0, "status"), "100%s wrong");
    rig_graft(rig, 0, "eval -e 'graft_asset_loaded(\"first.txt\");'");
    assert_null(strstr(rig_graft(rig, 0, "status"), "wrong"));
}

GAME_TEST(a_crash_in_the_callback_harms_nothing, GCC | CLANG | RUN) {
    asset_game_start(rig, "WATCH(\"a.txt\");");
    rig_write(rig, "a.txt", "crash");
    expect_crash(rig, .file = "game.c", .at = "volatile");
    expect_loads(rig, "none");
    expect_load_of(rig, "a.txt", "good");
}
