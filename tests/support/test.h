/* Declares tests. Each one adds itself to its executable's list, so a test file needs no main():
 *
 *     TEST(an_empty_list_has_no_items) { assert_int_equal(...); }
 *     GAME_TEST(a_static_keeps_its_value, GCC | CLANG | RUN | DAP) { ... }     see rig.h
 *
 * A game test runs once for each of its compilers and drivers, under a name such as a_static_keeps_its_value/gcc/dap.
 * The executable's arguments pick tests by any part of that name: `reload_state_test static/gcc`, or `... /clang/`. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka doesn't declare that a failed assertion ends the test, so the analyzer would go on past one. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_null
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

/* With no compiler named it is gcc, and with no driver `graft run`. */
enum variant {
    GCC = 1,
    CLANG = 2,
    RUN = 4,        /* under `graft run`, which watches the files */
    DAP = 8,        /* under `graft dap` and lldb-dap, told of saves as by an editor */
    EACH_LLDB = 16, /* DAP, and again with each lldb-dap in GRAFT_TEST_LLDB_DAP (paths between colons) */
};

struct rig;

/* The clang that tests use: "clang-19" if that is in PATH, and otherwise "clang". */
const char *test_clang(void);

void test_register(const char *name, void (*body)(void));
void test_register_game(const char *name, void (*body)(struct rig *), unsigned variants);
/* Runs the tests whose names hold one of `patterns` (shell wildcards work), or all. Returns the exit status. */
int test_run(int pattern_count, char **patterns);

#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        test_register(#name, name);                                                                                    \
    }                                                                                                                  \
    static void name(void)

#define GAME_TEST(name, variants)                                                                                      \
    static void name(struct rig *rig);                                                                                 \
    __attribute__((constructor)) static void register_##name(void) {                                                   \
        test_register_game(#name, name, variants);                                                                     \
    }                                                                                                                  \
    static void name(struct rig *rig)
