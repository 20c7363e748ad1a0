/* Preambles that outlast a run, and those that many units share. */
#include "harness.h"

#include "build/compile/preamble/cache.h"

#include <stdlib.h>
#include <string.h>

static const char unit[] = "#include \"a.h\"\nint value(void) { return SPEED + %d; }\n";

static void write_project(struct rig *rig) {
    rig_write(rig, "include/a.h", "#define SPEED 10\n");
    rig_write(rig, "src/a.c", rig_format(rig, unit, 0));
}

static void open_harness(struct harness *harness, struct rig *rig, const char *flags) {
    harness_init(harness, rig);
    harness->options.cache = rig_path(rig, ".cache");
    harness_start(harness, "src/a.c", rig_format(rig, "-I../first -I../include %s", flags));
}

static void open_file(struct harness *harness) {
    assert_true(project_draft(harness->project, "src/a.c", rig_read(harness->rig, "src/a.c")));
    harness_rest(harness);
}

/* Returns whether the compile used a preamble. */
static bool save(struct harness *harness, int number, const char *value) {
    rig_write(harness->rig, "tools/commands", "");
    harness_save(harness, "src/a.c", rig_format(harness->rig, unit, number));
    expect_round(harness, "[a.c]*");
    bool used = harness_commands(harness, "graft-preamble") && !harness_commands(harness, "-x c ../src/a.c");
    assert_string_equal(harness_value(harness, "a.c"), value);
    harness_apply(harness);
    return used;
}

/* One run of Graft, which leaves its preamble behind. Returns whether its first save found one. */
static bool run(struct rig *rig, const char *flags, int number, const char *value) {
    struct harness harness;
    open_harness(&harness, rig, flags);
    bool used = save(&harness, number, value);
    harness_rest(&harness);
    harness_deinit(&harness);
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
    harness_await_next_tick();
    rig_shell(rig, 0, "printf garbage | dd of=$(echo .cache/preambles/*/*ch) bs=1 seek=5000 conv=notrunc");
    assert_false(run(rig, "", 2, "12"));
    rig_shell(rig, 0, "truncate -s 100 .cache/preambles/*/manifest");
    assert_false(run(rig, "", 3, "13"));
    rig_shell(rig, 0, "chmod u+x .cache/preambles/*/*ch");
    assert_true(run(rig, "", 4, "14"));
}

GAME_TEST(the_cache_may_be_removed_while_it_is_in_use, GCC | CLANG) {
    struct harness harness;
    write_project(rig);
    open_harness(&harness, rig, "");
    open_file(&harness);
    rig_shell(rig, 0, "rm -r .cache");
    assert_false(save(&harness, 1, "11"));
    harness_rest(&harness);
    assert_true(save(&harness, 2, "12"));
    harness_deinit(&harness);
}

static void expect_preamble_without_cache(struct rig *rig, int number, const char *value) {
    struct harness harness;
    open_harness(&harness, rig, "");
    open_file(&harness);
    open_file(&harness);
    assert_true(save(&harness, number, value));
    assert_int_equal(harness_commands(&harness, ".cache"), 0);
    harness_deinit(&harness);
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
    struct harness harness;
    harness_init(&harness, rig);
    write_project(rig);
    const char *files = "src/a.c";
    for (int i = 0; i < 7; i++) {
        rig_write(rig, rig_format(rig, "src/u%d.c", i), "#include \"a.h\"\nint speed = SPEED;\n");
        files = rig_format(rig, "%s src/u%d.c", files, i);
    }
    harness.options.processors = 2;
    harness_start(&harness, files, "-I../include");
    /* One plain compile takes the second processor, so that the rest follow the preamble on the first. */
    rig_write(rig, "tools/hold", "-x c ../src/");
    rig_write(rig, "tools/commands", "");
    harness_save(&harness, "include/a.h", "#define SPEED 20\n");
    while (harness_commands(&harness, "graft-preamble") < 8)
        harness_turn(&harness);
    harness_release(&harness);
    expect_round(&harness, "[a.c u0.c u1.c u2.c u3.c u4.c u5.c u6.c]*");
    assert_int_equal(harness_commands(&harness, "c-header"), 1);
    assert_string_equal(harness_value(&harness, "a.c"), "20");
    harness_deinit(&harness);
}
