/* The texts that the project hands out for the front end, and for rewriting. */
#include "harness.h"

#include "base/file.h"
#include "build/project/rewritten.h"
#include "build/units/texts.h"

#include <stdlib.h>

/* Empties the buffer. */
static const char *describe(struct rig *rig, struct file_text_list *texts) {
    const char *all = "";
    for (size_t i = 0; i < texts->count; i++)
        all = rig_format(rig, "%s%s: %s", all, path_name(texts->items[i].path), texts->items[i].text);
    list_clear(texts);
    return all;
}

GAME_TEST(each_generation_has_the_headers_that_it_was_made_from, GCC) {
    struct harness harness;
    struct file_text_list texts = {0};
    harness_init(&harness, rig);
    rig_write(rig, "old.h", "int one;\n");
    rig_write(rig, "a.c", "#include \"old.h\"\n");
    harness_start(&harness, "a.c", "");
    struct unit *unit = harness.units.items[0];
    rig_write(rig, "new.h", "int two;\n");
    harness_save(&harness, "a.c", "#include \"new.h\"\n");
    expect_round(&harness, "[a.c]*");
    const char *built = "a.c: #include \"old.h\"\nold.h: int one;\n",
               *saved = "a.c: #include \"new.h\"\nnew.h: int two;\n";
    object_file_texts(harness_object(&harness, "a.c"), &texts);
    assert_string_equal(describe(rig, &texts), saved);
    assert_true(unit_running_texts(unit, &texts));
    assert_string_equal(describe(rig, &texts), built);

    harness_apply(&harness);
    harness_save(&harness, "old.h", "int three;\n");
    project_drain(harness.project);
    harness_rest(&harness);
    assert_true(unit_generation_texts(unit, 1, &texts));
    expect_contains(rig, describe(rig, &texts), saved);
    assert_true(unit_generation_texts(unit, 0, &texts));
    assert_string_equal(describe(rig, &texts), built);
    harness_deinit(&harness);
}

static void keep_text(void *text, struct compile_result *result) {
    *(char **)text = string_copy(result->text ? result->text : "");
}

GAME_TEST(a_unit_is_preprocessed_from_its_overlay, GCC | CLANG) {
    struct harness harness;
    harness_init(&harness, rig);
    rig_write(rig, "a.h", "#define VALUE 1\n");
    rig_write(rig, "a.c", "#include \"a.h\"\nint on_disk = VALUE;\n");
    harness_start(&harness, "a.c", "");
    struct overlay overlay = {2,
                              {{rig_path(rig, "a.c"), "#include \"a.h\"\nint in_overlay = VALUE;\n"},
                               {rig_path(rig, "a.h"), "#define VALUE 2\n"}}};
    char *text = NULL;
    unit_preprocess(harness.units.items[0], false, &overlay, keep_text, (void *)&text);
    while (!text)
        harness_turn(&harness);
    expect_contains(rig, text, "int in_overlay = 2;");
    free(text);
    harness_deinit(&harness);
}
