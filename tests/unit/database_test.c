/* Finding and reading compile_commands.json. */
#include "base/file.h"
#include "build/commands/database.h"
#include "report/diagnostic.h"
#include "support/rig.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void expect_found(struct rig *rig, const char *program, const char *folder) {
    const char *name = rig_format(rig, "%s/compile_commands.json", folder);
    rig_write(rig, name, "[]");
    char *found = database_find(rig->folder, rig_path(rig, program));
    char *expected = path_resolve(rig->folder, name);
    assert_non_null(found);
    assert_string_equal(found, expected);
    free(expected);
    free(found);
}

GAME_TEST(a_database_is_found_in_the_usual_places, GCC) {
    rig_name_folder(rig, "game [1]");
    static const char *const folders[] = {"build", "build-debug", "cmake-build-debug", "out/build/x64", "build/Debug"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        expect_found(rig, "bin/game", folders[i]);
        assert_int_equal(unlink(rig_path(rig, rig_format(rig, "%s/compile_commands.json", folders[i]))), 0);
    }
    expect_found(rig, "any/where/bin/game", ".");
    expect_found(rig, "any/where/bin/game", "any/where");
}

GAME_TEST(both_forms_are_read_however_the_file_is_saved, GCC) {
    rig_write(rig, "build/db.json",
              "\xEF\xBB\xBF[\r\n"
              "{\"directory\": \".\", \"file\": \"../caf\\u00e9.c\", \"command\": \"cc -DA=\xE9 -c ../café.c\"},\r\n"
              "{\"directory\": \".\", \"file\": \"b.c\", \"arguments\": [\"cc\", \"-DB=a b\", \"b.c\"]},\r\n"
              "{\"directory\": \".\", \"file\": \"b.c\", \"arguments\": [\"clang\", \"-cc1\", \"b.c\"]}\r\n]\r\n");
    struct diagnostic_list problems = {0};
    struct string_list extra = {0};
    struct database *database = database_create(rig_path(rig, "build/db.json"), &problems);
    assert_non_null(database);
    static const char *const expected[][2] = {{"café.c", "-DA=\xE9"}, {"build/b.c", "-DB=a b"}};
    for (size_t i = 0; i < 2; i++) {
        const struct database_entry *entry = map_get(&database->by_file, rig_path(rig, expected[i][0]));
        assert_non_null(entry);
        assert_null(entry->next);
        struct command *command = database_command(database, entry, &extra, &problems);
        assert_string_equal(command->flags.items[0], expected[i][1]);
        command_release(command);
    }
    assert_int_equal(problems.count, 0);
    database_destroy(database);
}

static void expect_problem(struct rig *rig, const char *message) {
    struct diagnostic_list problems = {0};
    database_destroy(database_create(rig_path(rig, "db.json"), &problems));
    assert_int_equal(problems.count, 1);
    const struct diagnostic *problem = problems.items[0];
    assert_int_equal(problem->kind, DIAGNOSTIC_DATABASE_BROKEN);
    expect_contains(rig, problem->message, message);
    list_deinit(&problems, diagnostic_destroy);
}

GAME_TEST(a_bad_database_is_refused_with_the_cause, GCC) {
    rig_write(rig, "db.json", "{}");
    expect_problem(rig, "not a list");
    rig_write(rig, "db.json", "[{\"file\": \"a.c\", \"command\": \"cc\"}, {\"file\": 1}]");
    expect_problem(rig, "Entry 2");
    char *nested = memory_alloc(100001);
    rig_write(rig, "db.json", memset(nested, '[', 100000));
    free(nested);
    expect_problem(rig, "not valid JSON");
    assert_int_equal(truncate(rig_path(rig, "db.json"), DATABASE_SIZE_LIMIT + 1L), 0);
    expect_problem(rig, "limit of 256 MB");
}

TEST(targets_are_named_from_the_paths_of_objects) {
    static const char *const cases[][2] = {{"/b/src/CMakeFiles/game.dir/Debug/a.c.o", "game"},
                                           {"/b/game.p/src_a.c.o", "game"},
                                           {"/b/lib/libengine.so.1.2.p/a.c.o", "engine"},
                                           {"/b/libengine.a.p/a.c.o", "engine"},
                                           {"/b/obj/a.o", NULL}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *target = target_of_object(cases[i][0]);
        assert_true(string_equal(target, cases[i][1]));
        free(target);
    }
}
