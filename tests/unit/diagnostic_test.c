/* Making and merging diagnostics. */
#include "base/memory.h"
#include "report/diagnostic.h"
#include "support/test.h"

#include <stdlib.h>

static struct diagnostic *add(struct diagnostic_list *list, const char *file, int line, int column, const char *text) {
    struct location location = {.file = file, .line = line, .column = column};
    return diagnostic_add(list, DIAGNOSTIC_UNDEFINED_SYMBOL, location, "%s", text);
}

TEST(a_message_is_the_cause_and_then_the_remedy) {
    for (int kind = 0; kind < DIAGNOSTIC_KIND_COUNT; kind++) {
        const struct diagnostic_description *description = diagnostic_describe(kind);
        struct diagnostic_list list = {0};
        const struct diagnostic *added = diagnostic_add(&list, kind, (struct location){.file = "/a.c"}, "It is %d.", 7);
        char *expected =
            description->remedy[0] ? string_format("It is 7. %s", description->remedy) : string_copy("It is 7.");
        assert_string_equal(added->message, expected);
        assert_int_equal(added->severity, description->severity);
        free(expected);
        list_deinit(&list, diagnostic_destroy);
    }
}

TEST(a_place_is_copied_and_counts_from_one) {
    char file[] = "/a.c";
    struct diagnostic_list list = {0};
    const struct diagnostic *added = add(&list, file, 0, 0, "x");
    file[1] = 'b';
    assert_string_equal(added->location.file, "/a.c");
    assert_int_equal(added->location.line, 1);
    assert_int_equal(added->location.column, 1);
    assert_int_equal(added->location.end_line, 0);
    list_deinit(&list, diagnostic_destroy);
}

TEST(merging_drops_only_exact_repeats) {
    struct diagnostic_list list = {0}, from = {0};
    add(&list, "/a.h", 3, 4, "x");
    add(&from, "/a.h", 3, 4, "x");
    add(&from, "/b.h", 3, 4, "x");
    add(&from, "/a.h", 9, 4, "x");
    add(&from, "/a.h", 3, 9, "x");
    add(&from, "/a.h", 3, 4, "y");
    add(&from, "/a.h", 3, 4, "y");
    diagnostics_merge(&list, &from);
    assert_int_equal(list.count, 5);
    list_deinit(&list, diagnostic_destroy);
    list_deinit(&from, diagnostic_destroy);
}

TEST(a_merged_copy_outlives_its_original_with_its_notes_and_severity) {
    struct diagnostic_list list = {0}, from = {0};
    struct diagnostic *original = add(&from, "/a.c", 1, 1, "x");
    original->severity = SEVERITY_WARNING;
    diagnostic_add_note(original, (struct location){"/b.h", 5, 2, 5, 8}, "declared %s", "here");
    diagnostics_merge(&list, &from);
    list_deinit(&from, diagnostic_destroy);

    const struct diagnostic *copy = list.items[0], *note = copy->notes.items[0];
    assert_int_equal(copy->severity, SEVERITY_WARNING);
    assert_string_equal(note->message, "declared here");
    assert_string_equal(note->location.file, "/b.h");
    assert_int_equal(note->location.end_column, 8);
    list_deinit(&list, diagnostic_destroy);
}

TEST(only_an_error_counts_as_one) {
    struct diagnostic_list list = {0};
    assert_false(diagnostics_have_error(&list));
    add(&list, "/a.c", 1, 1, "x")->severity = SEVERITY_WARNING;
    assert_false(diagnostics_have_error(&list));
    add(&list, "/a.c", 2, 1, "x");
    assert_true(diagnostics_have_error(&list));
    list_deinit(&list, diagnostic_destroy);
}
