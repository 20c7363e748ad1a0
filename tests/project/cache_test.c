/* Preambles that outlast a run, and those that many units share. */
#include "desk.h"

#include "build/compile/cache.h"

#include <stdlib.h>
#include <string.h>

static const char unit[] = "#include \"a.h\"\nint value(void) { return SPEED + %d; }\n";

static void write_project(struct rig *rig) {
    rig_write(rig, "include/a.h", "#define SPEED 10\n");
    rig_write(rig, "src/a.c", rig_format(rig, unit, 0));
}

static void open_desk(struct desk *desk, struct rig *rig, const char *flags) {
    desk_init(desk, rig);
    desk->options.cache = rig_path(rig, ".cache");
    desk_start(desk, "src/a.c", rig_format(rig, "-I../first -I../include %s", flags));
}

static void open_file(struct desk *desk) {
    assert_true(project_draft(desk->project, "src/a.c", rig_read(desk->rig, "src/a.c")));
    desk_rest(desk);
}

/* Returns whether the compile used a preamble. */
static bool save(struct desk *desk, int number, const char *value) {
    rig_write(desk->rig, "tools/commands", "");
    desk_save(desk, "src/a.c", rig_format(desk->rig, unit, number));
    expect_round(desk, "[a.c]*");
    bool used = desk_commands(desk, "graft-preamble") && !desk_commands(desk, "-x c ../src/a.c");
    assert_string_equal(desk_value(desk, "a.c"), value);
    desk_apply(desk);
    return used;
}

/* One run of Graft, which leaves its preamble behind. Returns whether its first save found one. */
static bool run(struct rig *rig, const char *flags, int number, const char *value) {
    struct desk desk;
    open_desk(&desk, rig, flags);
    bool used = save(&desk, number, value);
    desk_rest(&desk);
    desk_deinit(&desk);
    return used;
}

GAME_TEST(the_next_run_finds_a_preamble_unless_something_in_it_has_changed, GCC | CLANG) {
    write_project(rig);
    assert_false(run(rig, "", 1, "11"));
    assert_true(run(rig, "", 2, "12"));
    rig_write(rig, "include/a.h", "#define SPEED 20\n");
    assert_false(run(rig, "", 3, "23"));
    rig_write(rig, "first/a.h", "#ifndef SPEED\n#define SPEED 30\n#endif\n");
    assert_false(run(rig, "", 4, "34"));
    assert_false(run(rig, "-DSPEED=40", 5, "45"));
    assert_true(run(rig, "", 6, "36"));
    rig->cc = rig_format(rig, "%s -DSPEED=50", rig->cc);
    assert_false(run(rig, "", 7, "57"));
    assert_string_equal(rig_shell(rig, 0, "stat -c %%a .cache .cache/preambles"), "700\n700\n");
}

GAME_TEST(a_damaged_entry_is_replaced, GCC | CLANG) {
    write_project(rig);
    run(rig, "", 1, "11");
    desk_await_next_tick();
    rig_shell(rig, 0, "printf garbage | dd of=$(echo .cache/preambles/*/*ch) bs=1 seek=5000 conv=notrunc");
    assert_false(run(rig, "", 2, "12"));
    rig_shell(rig, 0, "truncate -s 100 .cache/preambles/*/manifest");
    assert_false(run(rig, "", 3, "13"));
    rig_shell(rig, 0, "chmod u+x .cache/preambles/*/*ch");
    assert_true(run(rig, "", 4, "14"));
}

GAME_TEST(the_cache_may_be_removed_while_it_is_in_use, GCC | CLANG) {
    struct desk desk;
    write_project(rig);
    open_desk(&desk, rig, "");
    open_file(&desk);
    rig_shell(rig, 0, "rm -r .cache");
    assert_false(save(&desk, 1, "11"));
    desk_rest(&desk);
    assert_true(save(&desk, 2, "12"));
    desk_deinit(&desk);
}

static void expect_preamble_without_cache(struct rig *rig, int number, const char *value) {
    struct desk desk;
    open_desk(&desk, rig, "");
    open_file(&desk);
    open_file(&desk);
    assert_true(save(&desk, number, value));
    assert_int_equal(desk_commands(&desk, ".cache"), 0);
    desk_deinit(&desk);
}

GAME_TEST(a_cache_that_is_unusable_or_full_or_open_to_others_is_done_without, GCC) {
    write_project(rig);
    rig_write(rig, ".cache", "no folder");
    expect_preamble_without_cache(rig, 1, "11");
    rig_shell(rig, 0, "rm .cache; mkdir -p .cache/preambles; chmod 777 .cache/preambles");
    expect_preamble_without_cache(rig, 2, "12");
    rig_shell(rig, 0, "chmod 700 .cache/preambles");
    rig_write(
        rig, "tools/full",
        "#!/bin/sh\ncase \"$*\" in *.cache*)\n"
        "    echo \"graft-preamble.h:1:1: fatal error: cannot write PCH file: No space left on device\" >&2; exit 1\n"
        "esac\nexec gcc \"$@\"\n");
    rig->cc = rig_path(rig, "tools/full");
    expect_preamble_without_cache(rig, 3, "13");
    assert_string_equal(rig_shell(rig, 0, "ls .cache/preambles"), "");
}

GAME_TEST(an_entry_that_another_graft_holds_is_shared_and_never_removed, GCC) {
    const char *folder = rig_path(rig, "cache");
    char *cache = cache_prepare(folder);
    struct buffer notes = {0}, read = {0};
    buffer_format(&notes, "notes");
    struct cache_entry first, second;
    assert_true(cache_create(&first, cache, 0));
    assert_false(cache_open(&second, cache, 0, &read));
    assert_false(cache_create(&second, cache, 0));
    assert_true(cache_publish(&first, &notes));
    assert_true(cache_open(&second, cache, 0, &read));
    assert_string_equal(read.bytes, "notes");
    cache_close(&second);
    rig_shell(rig, 0, "cd '%s'; mkdir huge; truncate -s 2G huge/file; touch -d 2001-01-01 0*", cache);
    for (uint64_t name = 1; name < (uint64_t)2 * CACHE_ENTRY_LIMIT; name++) {
        assert_true(cache_create(&second, cache, name));
        assert_true(cache_publish(&second, &notes));
        cache_close(&second);
    }
    assert_string_equal(rig_shell(rig, 0, "cd '%s'; test ! -e huge && ls | wc -l", cache), "65\n");
    assert_true(cache_open(&second, cache, 0, &read));
    cache_close(&second);
    cache_close(&first);
    buffer_deinit(&notes);
    buffer_deinit(&read);
    free(cache);
}

GAME_TEST(the_users_of_an_edited_header_share_a_preamble_that_holds_it, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    write_project(rig);
    const char *files = "src/a.c";
    for (int i = 0; i < 7; i++) {
        rig_write(rig, rig_format(rig, "src/u%d.c", i), "#include \"a.h\"\nint speed = SPEED;\n");
        files = rig_format(rig, "%s src/u%d.c", files, i);
    }
    desk.options.processors = 2;
    desk_start(&desk, files, "-I../include");
    /* One plain compile takes the second processor, so that the rest follow the preamble on the first. */
    rig_write(rig, "tools/hold", "-x c ../src/");
    rig_write(rig, "tools/commands", "");
    desk_save(&desk, "include/a.h", "#define SPEED 20\n");
    while (desk_commands(&desk, "graft-preamble") < 8)
        desk_turn(&desk);
    desk_release(&desk);
    expect_round(&desk, "[a.c u0.c u1.c u2.c u3.c u4.c u5.c u6.c]*");
    assert_int_equal(desk_commands(&desk, "c-header"), 1);
    assert_string_equal(desk_value(&desk, "a.c"), "20");
    desk_deinit(&desk);
}
