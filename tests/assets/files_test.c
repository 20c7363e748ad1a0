/* Which changes on disk reach a watch's callback. */
#include "assets/game.h"

#include <stdio.h>

GAME_TEST(a_saved_file_is_loaded_once, GCC | RUN | DAP) {
    rig_name_folder(rig, "mon jeu \xc3\xa9");
    rig_write(rig, "l\xc3\xa9vel one.txt", "a");
    asset_game_start(rig, "WATCH(\"l\xc3\xa9vel one.txt\"); WATCH(\"l\xc3\xa9vel one.txt\");");
    rig_write(rig, "unwatched.txt", "x");
    expect_load_of(rig, "l\xc3\xa9vel one.txt", "b");
    assert_string_equal(pick_text(rig->event, "files.0"), rig_path(rig, "l\xc3\xa9vel one.txt"));
    rig_set_text(rig, "l\xc3\xa9vel one.txt", "c");
    rig_save_by_rename(rig);
    expect_loads(rig, "l\xc3\xa9vel one.txt=c@v1");
}

GAME_TEST(a_folder_covers_what_appears_in_it_but_not_an_editors_temporary_files, GCC | RUN) {
    rig_write(rig, "art/deep/a.txt", "a");
    asset_game_start(rig, "WATCH(\"art/\");");
    rig_shell(rig, 0,
              "cd art; mkdir .git; for f in .a.txt.swp a.txt~ '#a.txt#' 4913 a.tmp .git/x; do echo x >$f; done");
    expect_load_of(rig, "art/deep/a.txt", "b");
    expect_load_of(rig, "art/new.txt", "c");
    expect_load_of(rig, "art/x/y/z.txt", "d");
    rig_shell(rig, 0, "rm art/new.txt");
    expect_load_of(rig, "art/x/y/z.txt", "e");
}

GAME_TEST(a_path_may_appear_later_or_be_replaced, GCC | RUN) {
    rig_write(rig, "next/sub/a.txt", "b");
    asset_game_start(rig, "WATCH(\"out/art\"); WATCH(\"late.txt\");");
    expect_load_of(rig, "late.txt", "a");
    expect_load_of(rig, "out/art/sub/a.txt", "a");
    rig_shell(rig, 0, "mv out/art old; mv next out/art");
    expect_loads(rig, "out/art/sub/a.txt=b@v1");
    expect_load_of(rig, "out/art/sub/a.txt", "c");
}

GAME_TEST(links_are_followed, GCC | RUN) {
    rig_write(rig, "store/one.txt", "a");
    rig_write(rig, "store/two.txt", "two");
    rig_write(rig, "shared/b.txt", "a");
    rig_shell(rig, 0,
              "mkdir real; ln -s real art; cd real; ln -s ../store/one.txt a.txt; ln -s ../shared in; ln -s . loop");
    asset_game_start(rig, "WATCH(\"art\");");
    rig_write(rig, "store/one.txt", "b");
    expect_loads(rig, "art/a.txt=b@v1");
    assert_string_equal(pick_text(rig->event, "files.0"), rig_path(rig, "store/one.txt"));
    expect_load_of(rig, "art/in/b.txt", "c");
    rig_shell(rig, 0, "ln -s ../store/two.txt new; mv new real/a.txt");
    expect_loads(rig, "art/a.txt=two@v1");
}

GAME_TEST(half_a_save_is_never_loaded, GCC | RUN) {
    rig_write(rig, "art/slow.txt", "a");
    asset_game_start(rig, "WATCH(\"art\");");
    FILE *slow = fopen(rig_path(rig, "art/slow.txt"), "we");
    fputs("half", slow);
    fflush(slow);
    rig_shell(rig, 0, ": >>art/slow.txt"); /* another writer's close does not make it whole */
    expect_load_of(rig, "art/other.txt", "b");
    fputs("+rest", slow);
    fclose(slow);
    expect_loads(rig, "art/slow.txt=half+rest@v1");
}

GAME_TEST(a_path_is_relative_to_the_folder_that_the_game_was_in, GCC | RUN) {
    rig_write(rig, "data/a.txt", "a");
    asset_game_start(rig, "if (chdir(\"data\") || !WATCH(\"a.txt\") || chdir(\"..\")) return;");
    rig_write(rig, "data/a.txt", "b");
    expect_loads(rig, rig_format(rig, "%s=b@v1", rig_path(rig, "data/a.txt")));
}

GAME_TEST(a_watch_can_be_ended, GCC | RUN) {
    asset_game_start(rig, "WATCH(\"a.txt\"); WATCH(\"b.txt\"); graft_unwatch(\"a.txt\", load, &shelf);");
    rig_write(rig, "a.txt", "a");
    expect_load_of(rig, "b.txt", "b");
}

GAME_TEST(without_graft_the_calls_do_nothing_up_to_their_limit, GCC | RUN) {
    asset_game_write(rig, "char name[20]; int added = 0;"
                          "do sprintf(name, \"%d\", added); while (WATCH(name) && ++added);"
                          "graft_asset_error(\"a\", 1, 0); graft_asset_error(0, 1, \"b\"); graft_asset_loaded(\"a\");"
                          "graft_unwatch(0, load, &shelf);"
                          "printf(\"%d %d %d %d \", added, WATCH(\"x\"), WATCH(0), GRAFT_OPEN_FUNCTION(load));");
    rig_start_alone(rig);
    expect_frame(rig, "4096 1 0 0 none");
}

GAME_TEST(a_plugins_watches_go_with_it, GCC | RUN) {
    rig_write(rig, "plugin.c",
              "#include <graft.h>\n#include <stdlib.h>\n"
              "static void load(const char *file, void *user) { abort(); }\n"
              "__attribute__((constructor)) static void start(void) { graft_watch(\"a.txt\", load, 0); }\n");
    rig_plugin(rig, "plugin.so", "plugin.c", "");
    asset_game_start(rig, "void *dlopen(const char *, int); int dlclose(void *);"
                          "dlclose(dlopen(\"build/plugin.so\", 2)); WATCH(\"a.txt\");");
    expect_load_of(rig, "a.txt", "a");
}

GAME_TEST(a_graft_that_attaches_learns_of_the_watches_and_of_what_it_has_missed, GCC | RUN) {
    asset_game_write(rig, "WATCH(\"a.txt\");");
    rig_start_alone(rig);
    expect_frame(rig, "none");
    rig_write(rig, "a.txt", "a");
    rig_attach(rig);
    expect_event(rig, "ready");
    expect_loads(rig, "a.txt=a@v1");
}

GAME_TEST(a_save_that_the_editor_announces_and_reports_is_one, GCC | DAP) {
    asset_game_start(rig, "WATCH(\"art\");");
    rig_request(rig, "graft/saving", "'files': ['%s']", rig_path(rig, "art/a.txt"));
    rig_set_text(rig, "art/a.txt", "a");
    rig_save(rig);
    expect_loads(rig, "art/a.txt=a@v1");
    expect_load_of(rig, "art/b.txt", "b");
}
