/* The texts that the project hands out for the front end, and for rewriting. */
#include "project/desk.h"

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
    struct desk desk;
    struct file_text_list texts = {0};
    desk_init(&desk, rig);
    rig_write(rig, "old.h", "int one;\n");
    rig_write(rig, "a.c", "#include \"old.h\"\n");
    desk_start(&desk, "a.c", "");
    struct unit *unit = desk.units.items[0];
    rig_write(rig, "new.h", "int two;\n");
    desk_save(&desk, "a.c", "#include \"new.h\"\n");
    expect_round(&desk, "[a.c]*");
    const char *built = "a.c: #include \"old.h\"\nold.h: int one;\n",
               *saved = "a.c: #include \"new.h\"\nnew.h: int two;\n";
    object_file_texts(desk_object(&desk, "a.c"), &texts);
    assert_string_equal(describe(rig, &texts), saved);
    assert_true(unit_running_texts(unit, &texts));
    assert_string_equal(describe(rig, &texts), built);

    desk_apply(&desk);
    desk_save(&desk, "old.h", "int three;\n");
    project_drain(desk.project);
    desk_rest(&desk);
    assert_true(unit_generation_texts(unit, 1, &texts));
    expect_contains(rig, describe(rig, &texts), saved);
    assert_true(unit_generation_texts(unit, 0, &texts));
    assert_string_equal(describe(rig, &texts), built);
    desk_deinit(&desk);
}

static void keep_text(void *text, struct compile_result *result) {
    *(char **)text = string_copy(result->text ? result->text : "");
}

GAME_TEST(a_unit_is_preprocessed_from_its_overlay, GCC | CLANG) {
    struct desk desk;
    desk_init(&desk, rig);
    rig_write(rig, "a.h", "#define VALUE 1\n");
    rig_write(rig, "a.c", "#include \"a.h\"\nint on_disk = VALUE;\n");
    desk_start(&desk, "a.c", "");
    struct overlay overlay = {2,
                              {{rig_path(rig, "a.c"), "#include \"a.h\"\nint in_overlay = VALUE;\n"},
                               {rig_path(rig, "a.h"), "#define VALUE 2\n"}}};
    char *text = NULL;
    unit_preprocess(desk.units.items[0], false, &overlay, keep_text, (void *)&text);
    while (!text)
        desk_turn(&desk);
    expect_contains(rig, text, "int in_overlay = 2;");
    free(text);
    desk_deinit(&desk);
}
