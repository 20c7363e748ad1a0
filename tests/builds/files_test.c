/* Source files that come, go and change outside the editor. */
#include "build/compile/stamp.h"
#include "support/rig.h"

#include <sched.h>

static const char game[] = "#include <stdio.h>\nint bonus(void);\nvoid frame(void) { printf(\"%d\", 1); }\n";

GAME_TEST(a_new_file_and_its_first_call_go_in_together, GCC | CLANG | RUN | DAP) {
    rig->flags = "-DBONUS=7";
    rig_write(rig, "game.c", game);
    rig_start(rig);
    rig_set_text(rig, "bonus.c", "int bonus(void) { static int total; return total += BONUS; }\n");
    rig_edit(rig, "game.c", ", 1", ", bonus()");
    expect_save(rig, "reloaded");
    expect_frame(rig, "7");
    rig_edit(rig, "bonus.c", "BONUS", "2 * BONUS");
    expect_save(rig, "reloaded");
    expect_frame(rig, "21");
}

GAME_TEST(a_file_in_a_new_folder_comes_in_when_it_is_needed, RUN | DAP) {
    rig_write(rig, "game.c", game);
    rig_start(rig);
    rig_edit(rig, "game.c", ", 1", ", bonus()");
    expect_save(rig, "failed");
    rig_set_text(rig, "extras/deep/bonus.c", "int bonus(void) { return 7; }\n");
    expect_save(rig, "reloaded");
    expect_frame(rig, "7");
    rig_edit(rig, "extras/deep/bonus.c", "7", "8");
    expect_save(rig, "reloaded");
    expect_frame(rig, "8");
}

GAME_TEST(a_file_that_was_never_built_comes_in_once_it_is_mended, RUN | DAP) {
    rig_write(rig, "game.c", game);
    rig_build(rig);
    rig_write(rig, "bonus.c", "int bonus(void) { return oops; }\n");
    rig_start(rig);
    rig_edit(rig, "game.c", ", 1", ", bonus()");
    expect_save(rig, "failed");
    expect_diagnostic(rig, .file = "bonus.c", .at = "oops");
    rig_edit(rig, "bonus.c", "oops", "7");
    expect_save(rig, "reloaded");
    expect_frame(rig, "7");
}

GAME_TEST(a_source_newer_than_the_game_is_reported_and_reloads_on_request, RUN) {
    rig_write(rig, "game.c", game);
    rig_build(rig);
    rig_shell(rig, 0, "sed -i 's/, 1/, 2/' game.c && touch -r game.c -d '-2 seconds' build/game");
    /* Within one tick of the file system's clock, a change counts as a save made after the start. */
    while (stamp_now() <= stamp_of(rig_path(rig, "game.c")).changed)
        sched_yield();
    rig_launch(rig);
    expect_terminal(rig, "game.c is newer than the running game");
    rig_graft(rig, 0, "reload");
    expect_frame(rig, "2");
}

GAME_TEST(a_save_never_mixes_two_branches, DAP) {
    rig_write(rig, "game.c", "#include <stdio.h>\nint bonus(void);\nvoid frame(void) { printf(\"a %d\", bonus()); }\n");
    rig_write(rig, "bonus.c", "int bonus(void) { return 1; }\n");
    rig_start(rig);
    rig_shell(rig, 0, "sed -i 's/1/2/' bonus.c");
    expect_frame(rig, "a 1");
    rig_edit(rig, "game.c", "\"a ", "\"b ");
    expect_save(rig, "reloaded");
    expect_frame(rig, "b 2");
}

GAME_TEST(a_file_saved_on_windows_reloads_like_a_clean_one, GCC | CLANG) {
    rig_write(rig, "café.c",
              "\xEF\xBB\xBF/* d\xE9j\xE0 vu */\r\n#include <stdio.h>\r\n"
              "void frame(void) { printf(\"%d %d\", 1, __LINE__); }\r\n");
    rig_start(rig);
    rig_edit(rig, "café.c", ", 1", ", oops");
    expect_save(rig, "failed");
    expect_diagnostic(rig, .file = "café.c", .at = "oops");
    rig_edit(rig, "café.c", "oops", "2");
    expect_save(rig, "reloaded");
    expect_frame(rig, "2 3");
}

static const char caller[] = "#include <stdio.h>\nint bonus(void);\nvoid frame(void) { printf(\"%d\", bonus()); }\n";
static const char counter[] = "static int total;\nint bonus(void) { return total += 1; }\n";

GAME_TEST(a_renamed_file_keeps_its_statics_there_and_back, RUN | DAP) {
    rig_write(rig, "game.c", caller);
    rig_write(rig, "bonus.c", counter);
    rig_start(rig);
    expect_frame(rig, "1");
    rig_shell(rig, 0, "mv bonus.c score.c && $GRAFT reload");
    expect_event(rig, "reloaded");
    rig_shell(rig, 0, "sed -i 's/+= 1/+= 10/' score.c && $GRAFT reload");
    expect_frame(rig, "11");
    rig_shell(rig, 0, "sed 's/+= 10/+= 100/' score.c > new && mv new bonus.c && $GRAFT reload");
    expect_frame(rig, "111");
}

GAME_TEST(a_removed_file_s_function_can_move_into_another, DAP) {
    rig_write(rig, "game.c", caller);
    rig_write(rig, "bonus.c", counter);
    rig_start(rig);
    rig_shell(rig, 0, "rm bonus.c");
    rig_edit(rig, "game.c", "int bonus(void);", "int bonus(void) { return 7; }");
    expect_save(rig, "reloaded");
    expect_frame(rig, "7");
}

GAME_TEST(a_file_that_was_built_empty_reloads, GCC | CLANG) {
    rig_write(rig, "game.c", game);
    rig_write(rig, "bonus.c", "/* to do */\n");
    rig_start(rig);
    rig_set_text(rig, "bonus.c", counter);
    expect_save(rig, "reloaded");
    rig_set_text(rig, "game.c", caller);
    expect_save(rig, "reloaded");
    expect_frame(rig, "1");
}

GAME_TEST(a_header_that_is_a_link_may_be_pointed_elsewhere, RUN) {
    rig_write(rig, "game.c", "#include <stdio.h>\n#include \"tune.h\"\nvoid frame(void) { printf(\"%d\", SPEED); }\n");
    rig_write(rig, "modes/slow.h", "#define SPEED 1\n");
    rig_write(rig, "modes/fast.h", "#define SPEED 9\n");
    rig_shell(rig, 0, "ln -s modes/slow.h tune.h");
    rig_start(rig);
    rig_edit(rig, "modes/slow.h", "1", "2");
    expect_save(rig, "reloaded");
    rig_shell(rig, 0, "ln -sf modes/fast.h tune.h");
    expect_event(rig, "reloaded");
    expect_frame(rig, "9");
    rig_edit(rig, "modes/fast.h", "9", "8");
    expect_save(rig, "reloaded");
    expect_frame(rig, "8");
}

GAME_TEST(a_source_changed_between_its_compile_and_the_link_is_newer_too, RUN) {
    rig_write(rig, "game.c", game);
    rig_build(rig);
    rig_shell(rig, 0,
              "sed -i 's/, 1/, 2/' game.c && touch build/game && "
              "find build -name '*.o' -exec touch -r game.c -d '-2 seconds' {} +");
    stamp_await_tick();
    rig_launch(rig);
    expect_terminal(rig, "game.c is newer than the running game");
}

GAME_TEST(a_folder_can_be_renamed, RUN | DAP) {
    rig_write(rig, "game.c", caller);
    rig_write(rig, "old/bonus.c", counter);
    rig_start(rig);
    expect_frame(rig, "1");
    rig_shell(rig, 0, "mv old new && sed -i 's/+= 1/+= 10/' new/bonus.c && $GRAFT reload");
    expect_frame(rig, "11");
}

static void write_ship_game(struct rig *rig) {
    rig_write(rig, "ship.h", "struct ship { int x; int hp; };\nint damage(int amount);\n");
    rig_write(rig, "sparks.c", "#include \"ship.h\"\nint sparks(struct ship *ship) { return damage(ship->hp); }\n");
    rig_write(rig, "game.c",
              "#include \"ship.h\"\n#include <stdio.h>\nint sparks(struct ship *ship);\n"
              "static struct ship ship = {.hp = 14};\nint damage(int amount) { return amount / 2; }\n"
              "void frame(void) { printf(\"%d %d\", ++ship.x, sparks(&ship)); }\n");
}

/* Returns its text. */
static const char *remove_sparks(struct rig *rig) {
    const char *text = rig_read(rig, "sparks.c");
    rig_shell(rig, 0, "rm sparks.c");
    if (rig->driver == DAP)
        rig_request(rig, "graft/saved", "'files': ['%s']", rig_path(rig, "sparks.c"));
    return text;
}

GAME_TEST(a_removed_file_gives_way_to_a_new_layout_once_nothing_calls_it, GCC | CLANG | RUN | DAP) {
    write_ship_game(rig);
    rig_start(rig);
    expect_frame(rig, "1 7");
    const char *sparks = remove_sparks(rig);
    rig_edit(rig, "ship.h", "int x;", "double angle; int x;");
    expect_save(rig, "failed");
    expect_diagnostic(rig, .code = "undefined-symbol", .message = "sparks");
    expect_frame(rig, "2 7");
    rig_edit(rig, "game.c", "sparks(&ship)", "ship.hp");
    expect_save(rig, "reloaded");
    expect_frame(rig, "3 14");
    rig_edit(rig, "game.c", "ship.hp)", "sparks(&ship))");
    expect_save(rig, "failed");
    rig_set_text(rig, "sparks.c", sparks);
    expect_save(rig, "reloaded");
    rig_graft(rig, 0, "reload");
    expect_frame(rig, "4 7");
}

GAME_TEST(a_removed_file_gives_way_to_a_new_signature, GCC | DAP) {
    write_ship_game(rig);
    rig_start(rig);
    remove_sparks(rig);
    rig_edit(rig, "ship.h", "int amount", "double amount");
    rig_edit(rig, "game.c", "int amount", "double amount");
    rig_edit(rig, "game.c", "sparks(&ship)", "damage(9.0)");
    expect_save(rig, "reloaded");
    expect_frame(rig, "1 4");
}

GAME_TEST(a_source_that_is_a_link_may_be_replaced_or_pointed_elsewhere, GCC | CLANG | RUN | DAP) {
    static const char text[] =
        "#include \"step.h\"\n#include <stdio.h>\nvoid frame(void) { static int x; printf(\"%d\", x += STEP); }\n";
    rig_write(rig, "step.h", "#define STEP 1\n");
    rig_write(rig, "common/game.c", text);
    rig_write(rig, "other/game.c", text);
    rig_write(rig, "build.sh",
              "ln -s common/game.c game.c; sed -i 's/+= /+= 100 * /' other/game.c; mkdir -p build\n"
              "\"$GRAFT\" build --output build/compile_commands.json -- $CC game.c main.c -o build/game\n");
    rig_start(rig);
    expect_frame(rig, "1");
    rig_edit(rig, "game.c", "+= ", "+= 10 * ");
    rig_save_by_rename(rig);
    expect_event(rig, "reloaded");
    expect_frame(rig, "11");
    rig_edit(rig, "game.c", "10 * ", "20 * ");
    expect_save(rig, "reloaded");
    expect_frame(rig, "31");
    rig_shell(rig, 0, "ln -sf other/game.c game.c; \"$GRAFT\" reload");
    expect_frame(rig, "131");
}

GAME_TEST(a_header_that_is_newer_than_the_game_stops_snippets_until_it_is_reloaded, GCC | RUN) {
    write_ship_game(rig);
    rig_build(rig);
    stamp_await_tick();
    rig_shell(rig, 0, "sed -i 's/int x;/double angle; int x;/' ship.h");
    stamp_await_tick();
    rig_start(rig);
    expect_contains(rig, rig_graft(rig, 1, "eval --scope game.c -e ship.hp"), "ship.h, whose edit has not gone in");
    expect_terminal(rig, "ship.h is newer than the running game");
    rig_graft(rig, 0, "reload");
    rig_shell(rig, 1, "\"$GRAFT\" status | grep source-newer");
    expect_contains(rig, rig_graft(rig, 0, "eval --scope game.c -e ship.hp"), "14");
}
