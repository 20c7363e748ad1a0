/* How a line of one text is found in an edited text. */
#include "base/lines.h"
#include "support/test.h"

static void expect_map(const char *from, const char *to, int line, int same, int similar, int nearest) {
    struct line_map map;
    line_map_init(&map, from, to);
    assert_int_equal(line_map_same(&map, line), same);
    assert_int_equal(line_map_similar(&map, line), similar);
    assert_int_equal(line_map_nearest(&map, line), nearest);
    line_map_deinit(&map);
}

TEST(an_unknown_text_maps_each_line_to_itself) {
    expect_map(NULL, "a\n", 7, 7, 7, 7);
}

TEST(lines_move_down_past_an_insertion) {
    expect_map("a\nb\n}\n", "a\nnew\n\nb\n}\n", 1, 1, 1, 1);
    expect_map("a\nb\n}\n", "a\nnew\n\nb\n}\n", 3, 5, 5, 5);
}

TEST(repeated_lines_go_by_their_neighbours) {
    const char *from = "f() {\nn++;\n}\ng() {\nn++;\n}\n", *to = "e() {\nn++;\n}\nf() {\nn++;\n}\ng() {\nn++;\n}\n";
    expect_map(from, to, 2, 5, 5, 5);
    expect_map(from, to, 5, 8, 8, 8);
}

TEST(a_function_that_was_moved_is_followed) {
    expect_map("f() {\nn++;\n}\ng() {\nn++;\n}\n", "g() {\nn++;\n}\nf() {\nn++;\n}\n", 2, 5, 5, 5);
}

TEST(an_edited_line_is_similar_but_not_the_same) {
    expect_map("{\nspeed = 10;\n}\n", "{\nlog_it();\nspeed = 25;\n}\n", 2, 0, 3, 3);
}

TEST(a_line_that_is_gone_has_only_a_place) {
    expect_map("a\nb\nc\nd\n", "a\nd\n", 3, 0, 0, 2);
    expect_map("a\nrun();\nd\n", "new\na\nx = 1\nd\n", 2, 0, 0, 3);
    expect_map("a\nb\n", "", 2, 0, 0, 1);
}

TEST(indentation_line_endings_and_a_byte_order_mark_do_not_count) {
    expect_map("a\nb\n",
               "\xef\xbb\xbf"
               "a\r\n\r\n    b\r\n",
               1, 1, 1, 1);
    expect_map("a\nb\n",
               "\xef\xbb\xbf"
               "a\r\n\r\n    b\r\n",
               2, 3, 3, 3);
}

TEST(a_line_past_the_end_maps_to_none) {
    expect_map("a\n", "b\na\n", 9, 0, 0, 9);
}
