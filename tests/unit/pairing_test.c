/* Which loop, resume point and local of a function's old text is which in the new. */
#include "base/memory.h"
#include "unit/function_edit.h"

#include <stdlib.h>

/* The line of the body, from 1, on which the call goes on in the new text; 0 if it can't. */
static int resumed_line(const char *old_body, const char *new_body) {
    struct syntax *old = function_parse(old_body), *new = function_parse(new_body);
    struct pairing pairing;
    pairing_init(&pairing, old, new);
    struct point point = pairing_point(&pairing, function_waiting_point(old));
    int line = point_exists(point) ? syntax_line(new, new->effects.items[point.call].span.start) - 1 : 0;
    pairing_deinit(&pairing);
    syntax_release(old);
    syntax_release(new);
    return line;
}

static bool is_exact(const char *body, const char *from, const char *to) {
    struct function_edit edit;
    char *edited = function_replace(body, from, to);
    function_edit_init(&edit, body, edited);
    bool exact = pairing_is_exact(&edit.pairing, &edit.old_route, &edit.new_route);
    function_edit_deinit(&edit);
    free(edited);
    return exact;
}

/* `expected` has " NEW=OLD" for each local in scope, with "-" for one that keeps no value. */
static void expect_locals(const char *old_body, const char *new_body, const char *expected) {
    struct function_edit edit;
    struct buffer text = {0};
    function_edit_init(&edit, old_body, new_body);
    list_for_each (variable, &edit.new_route.scope) {
        int32_t old = edit.partners[*variable];
        if (edit.new->variables[*variable].statement != NONE)
            buffer_format(&text, " %s=%s", syntax_variable_name(edit.new, *variable),
                          old == NONE ? "-" : syntax_variable_name(edit.old, old));
    }
    assert_string_equal(buffer_string(&text), expected);
    buffer_deinit(&text);
    function_edit_deinit(&edit);
}

/* ---- Points ---- */

TEST(a_call_is_found_behind_new_statements) {
    assert_int_equal(resumed_line("for (;;) { frame(); }", "draw(1);\nfor (;;) { draw(2);\nframe(); }"), 3);
}

TEST(a_loop_is_known_by_its_statements_and_not_by_its_position) {
    const char *old = "while (count) { draw(1); play(\"a\"); frame(); }";
    const char *before = "while (other()) { unload(1); frame(); }\nwhile (count) { draw(2); play(\"a\"); frame(); }";
    const char *after = "while (count) { draw(2); play(\"a\"); frame(); }\nwhile (other()) { unload(1); frame(); }";
    assert_int_equal(resumed_line(old, before), 2);
    assert_int_equal(resumed_line(old, after), 1);
}

TEST(a_call_that_is_gone_has_no_point) {
    assert_int_equal(resumed_line("for (;;) { draw(1); frame(); }", "for (;;) { draw(1); other(); }"), 0);
}

TEST(a_call_that_has_been_doubled_has_no_point) {
    assert_int_equal(resumed_line("for (;;) { draw(1); frame(); }", "for (;;) { frame(); draw(1); frame(); }"), 0);
}

TEST(a_call_that_has_left_its_loop_has_no_point) {
    assert_int_equal(resumed_line("for (;;) { draw(1); frame(); }", "frame(); for (;;) { draw(1); }"), 0);
}

TEST(a_condition_takes_the_result_of_the_call_under_way) {
    struct syntax *condition = function_parse("while (frame()) draw(1);");
    struct syntax *statement = function_parse("for (;;) frame();");
    assert_true(point_takes_result(condition, function_waiting_point(condition)));
    assert_false(point_takes_result(statement, function_waiting_point(statement)));
    syntax_release(condition);
    syntax_release(statement);
}

TEST(a_statement_that_has_had_other_effects_has_no_point) {
    struct syntax *syntax = function_parse("for (;;) draw(other() + frame());");
    assert_false(point_exists(function_waiting_point(syntax)));
    syntax_release(syntax);
}

TEST(a_variable_length_array_is_an_obstacle) {
    struct syntax *syntax = function_parse("int cells[count]; for (;;) { draw(cells[0]); frame(); }");
    struct resume_obstacle obstacle = point_find_obstacle(syntax, function_waiting_point(syntax));
    assert_non_null(obstacle.clause);
    assert_true(string_starts_with(obstacle.clause, "`cells` "));
    free(obstacle.clause);
    syntax_release(syntax);
}

TEST(only_an_edit_to_what_this_iteration_has_run_makes_a_point_inexact) {
    const char *body = "draw(0); for (;;) { draw(1); frame(); draw(2); }";
    assert_true(is_exact(body, "draw(0)", "draw(5)"));
    assert_false(is_exact(body, "draw(1)", "draw(5)"));
    assert_true(is_exact(body, "draw(2)", "draw(5)"));
}

/* ---- Locals ---- */

TEST(locals_are_paired_by_name_in_any_order) {
    expect_locals("int a = 1, b = 2; for (;;) frame();", "int c = 3, b = 2, a = 1; for (;;) frame();", " c=- b=b a=a");
}

TEST(a_renamed_local_is_known_by_its_uses) {
    expect_locals("int a = 0, b = 0; for (;;) { draw(a); unload(b); frame(); }",
                  "int y = 0, x = 0; for (;;) { draw(x); unload(y); frame(); }", " y=b x=a");
}

TEST(the_same_initializer_alone_makes_no_rename) {
    expect_locals("int a = 0; for (;;) { a++; frame(); }", "int x = 0; for (;;) { draw(x); frame(); }", " x=-");
}

TEST(a_renamed_local_is_known_by_the_call_that_initializes_it) {
    expect_locals("int a = load(\"a\"); for (;;) frame();", "int y = load(\"b\"), x = load(\"a\"); for (;;) frame();",
                  " y=- x=a");
}

TEST(a_number_keeps_its_value_in_another_numeric_type_only) {
    const char *old = "int a = 1; for (;;) frame();";
    expect_locals(old, "double a = 1; for (;;) frame();", " a=a");
    expect_locals(old, "int a[2] = {1}; for (;;) frame();", " a=-");
    expect_locals(old, "struct ball a = {1}; for (;;) frame();", " a=-");
}

TEST(a_new_local_does_not_take_the_value_of_one_that_shadows_it) {
    expect_locals("for (;;) { int a = 1; frame(); }", "int a = 1; for (;;) { int a = 1; frame(); }", " a=- a=a");
}
