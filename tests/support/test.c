/* Keeps the list of declared tests, and hands the chosen ones to cmocka. */
#include "support/test.h"

#include "base/file.h"
#include "support/parts.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct test {
    char *name;
    void (*body)(void);
    void (*game_body)(struct rig *);
    enum variant compiler, driver;
    char *lldb_dap;
    struct rig *rig;
    bool passed;
};
DEFINE_LIST(test_list, struct test *);

static struct test_list tests;

static bool is_in_path(const char *program) {
    bool found = false;
    char *folders = string_copy(getenv("PATH"));
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = string_format("%s/%s", folder, program);
        found = access(path, X_OK) == 0;
        free(path);
    }
    free(folders);
    return found;
}

const char *test_clang(void) {
    return is_in_path("clang-19") ? "clang-19" : "clang";
}

static void add(struct test test) {
    list_push(&tests, memory_copy(&test, sizeof test));
}

static void test_destroy(struct test *test) {
    free(test->name);
    free(test->lldb_dap);
    free(test);
}

void test_register(const char *name, void (*body)(void)) {
    add((struct test){.name = string_copy(name), .body = body});
}

static void add_other_debuggers(const char *name, struct test test) {
    char *paths = string_copy(getenv("GRAFT_TEST_LLDB_DAP"));
    for (char *rest = paths, *path; (path = strsep(&rest, ":"));) {
        if (!path[0])
            continue;
        test.name = string_format("%s/%s", name, path_name(path));
        test.lldb_dap = string_copy(path);
        add(test);
    }
    free(paths);
}

void test_register_game(const char *name, void (*body)(struct rig *), unsigned variants) {
    variants |= variants & EACH_LLDB ? DAP : 0;
    variants |= (variants & CLANG ? 0 : GCC) | (variants & DAP ? 0 : RUN);
    for (unsigned compiler = GCC; compiler <= CLANG; compiler *= 2) {
        if (!(variants & compiler))
            continue;
        char *stem = string_format("%s/%s", name, compiler == GCC ? "gcc" : "clang");
        if (variants & RUN)
            add((struct test){string_format("%s/run", stem), .game_body = body, .compiler = compiler, .driver = RUN});
        if (variants & DAP)
            add((struct test){string_format("%s/dap", stem), .game_body = body, .compiler = compiler, .driver = DAP});
        if (variants & EACH_LLDB)
            add_other_debuggers(stem, (struct test){.game_body = body, .compiler = compiler, .driver = DAP});
        free(stem);
    }
}

static void run_one(void **state) {
    struct test *test = *state;
    if (test->body) {
        test->body();
    } else {
        test->rig = rig_create(test->compiler, test->driver);
        test->rig->lldb_dap = test->lldb_dap;
        test->game_body(test->rig);
    }
    test->passed = true;
}

static int clean_up(void **state) {
    struct test *test = *state;
    rig_destroy(test->rig, test->passed);
    return 0;
}

static bool is_chosen(const struct test *test, int pattern_count, char **patterns) {
    bool chosen = pattern_count == 0;
    for (int i = 0; i < pattern_count && !chosen; i++) {
        char *pattern = string_format("*%s*", patterns[i]);
        chosen = fnmatch(pattern, test->name, 0) == 0;
        free(pattern);
    }
    return chosen;
}

int test_run(int pattern_count, char **patterns) {
    struct CMUnitTest *chosen = memory_alloc(tests.count * sizeof *chosen);
    size_t count = 0;
    for (size_t i = 0; i < tests.count; i++) {
        struct test *test = tests.items[i];
        if (is_chosen(test, pattern_count, patterns))
            chosen[count++] = (struct CMUnitTest){test->name, run_one, NULL, clean_up, test};
    }
    if (!count)
        print_error("No test has such a name.\n");
    bool passed = count && _cmocka_run_group_tests("tests", chosen, count, NULL, NULL) == 0;
    free(chosen);
    list_deinit(&tests, test_destroy);
    return passed ? 0 : 1;
}
