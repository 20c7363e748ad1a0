/* patch_plan(): how an edit's definitions are matched, and when the edit is ready, needs more, or is refused. */
#include "unit/offline_game.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct patch *plan_and_need(struct offline_game *game, enum patch_need need) {
    struct patch *patch = offline_plan(game);
    assert_string_equal(offline_codes(game), "");
    assert_int_equal(patch->verdict, VERDICT_NEEDS);
    assert_int_equal(patch->need, need);
    return patch;
}

/* ---- Matching ---- */

PLANNER_TEST(an_edited_function_is_matched_and_an_added_one_is_new) {
    offline_write(game, "game.c", "int update(void) { return 1; }");
    offline_edit(game, "game.c", "1; }", "2; } int draw(void) { return 3; }");
    assert_ready(game, "");
    assert_ptr_equal(offline_match(game, "update")->live, offline_identity(game, "update"));
    assert_null(offline_match(game, "draw")->live);
}

PLANNER_TEST(a_static_is_matched_with_that_of_its_own_unit) {
    offline_write(game, "a.c", "static int count; int a(void) { return count++; }");
    offline_write(game, "b.c", "static int count; int b(void) { return count++; }");
    offline_edit(game, "b.c", "++", "--");
    assert_ready(game, "");
    assert_string_equal(path_name(offline_match(game, "count")->live->current->version->unit->file), "b.c");
}

PLANNER_TEST(a_local_static_is_matched_by_its_function_when_the_compiler_renumbers_it) {
    offline_write(game, "game.c", "int update(void) { static int count; return count++; }");
    offline_edit(game, "game.c", "; }", "; } int draw(void) { static int frames; return frames++; }");
    assert_ready(game, "");
    assert_ptr_equal(offline_match(game, "count")->live, offline_identity(game, "count"));
    assert_null(offline_match(game, "frames")->live);
}

PLANNER_TEST(a_cpp_static_survives_a_change_of_its_function_s_parameters) {
    offline_write(game, "game.cpp", "int update(int step) { static int count; return count += step; }");
    offline_edit(game, "game.cpp", "int step", "long step");
    assert_ready(game, "");
    assert_ptr_equal(offline_match(game, "count")->live, offline_identity(game, "count"));
}

PLANNER_TEST(an_external_that_goes_to_another_file_stays_the_same_variable) {
    offline_write(game, "a.c", "int score; int a(void) { return score; }");
    offline_write(game, "b.c", "extern int score; int b(void) { return score; }");
    offline_edit(game, "a.c", "int score", "extern int score");
    offline_edit(game, "b.c", "extern ", "");
    assert_ready(game, "");
    assert_ptr_equal(offline_match(game, "score")->live, offline_identity(game, "score"));
    assert_true(match_is_bound(offline_match(game, "score")));
}

PLANNER_TEST(a_function_that_becomes_a_variable_is_new) {
    offline_write(game, "game.c", "int level(void) { return 1; }");
    offline_edit(game, "game.c", "(void) { return 1; }", " = 1;");
    assert_ready(game, "");
    assert_null(offline_match(game, "level")->live);
}

PLANNER_TEST(a_variable_that_grows_moves) {
    offline_write(game, "game.c", "int scores[2], lives;");
    offline_edit(game, "game.c", "2", "3");
    assert_ready(game, "");
    assert_true(offline_match(game, "scores")->moves);
    assert_false(offline_match(game, "lives")->moves);
}

PLANNER_TEST(a_table_of_labels_belongs_to_its_generation) {
    offline_write(game, "game.c",
                  "int run(int i) { static void *to[] = {&&a, &&b}; goto *to[i]; a: i++; b: return i; }");
    offline_edit(game, "game.c", "i++", "i--");
    assert_ready(game, "");
    assert_true(offline_match(game, "to")->is_generation_local);
}

PLANNER_TEST(a_changed_signature_is_noted) {
    offline_write(game, "game.c", "int update(int step) { return step; } int draw(void) { return 0; }");
    offline_edit(game, "game.c", "int step", "float step");
    assert_ready(game, "");
    assert_true(offline_match(game, "update")->signature_changes);
    assert_false(offline_match(game, "draw")->signature_changes);
}

/* ---- Binding ---- */

PLANNER_TEST(the_address_of_another_unit_s_variable_is_written_into_the_object) {
    offline_write(game, "a.c", "int score;");
    offline_write(game, "b.c", "extern int score; int get(void) { return 0; }");
    offline_edit(game, "b.c", "0", "score");
    const struct binding *binding = &offline_plan(game)->binding;
    assert_int_equal(binding->missing.count, 0);
    const struct buffer *object = binding->objects.items[0];
    assert_non_null(memmem(object->bytes, object->size, &offline_identity(game, "score")->address, sizeof(uint64_t)));
}

PLANNER_TEST(a_name_that_nothing_defines_is_listed_with_its_first_use) {
    offline_write(game, "game.c", "int roll(void);\nint update(void) {\nreturn 1; }");
    offline_edit(game, "game.c", "1", "roll()");
    const struct missing_symbol_list *missing = &offline_plan(game)->binding.missing;
    assert_int_equal(missing->count, 1);
    assert_string_equal(missing->items[0]->name, "roll");
    assert_int_equal(missing->items[0]->location.line, 3);
}

/* ---- Needs ---- */

PLANNER_TEST(a_variable_that_moves_needs_the_units_that_use_it) {
    offline_write(game, "a.c", "int scores[2];");
    offline_write(game, "b.c", "extern int scores[]; int best(void) { return scores[0]; }");
    offline_write(game, "c.c", "int other(void) { return 0; }");
    offline_edit(game, "a.c", "2", "3");
    const struct live_unit_list *units = &plan_and_need(game, PATCH_NEEDS_UNITS)->units;
    assert_int_equal(units->count, 1);
    assert_string_equal(path_name(units->items[0]->file), "b.c");
    offline_touch(game, "b.c");
    assert_ready(game, "");
}

PLANNER_TEST(a_removed_function_needs_its_callers_which_then_miss_it) {
    offline_write(game, "a.c", "int roll(void) { return 4; }");
    offline_write(game, "b.c", "int roll(void); int update(void) { return roll(); }");
    offline_edit(game, "a.c", "roll", "toss");
    plan_and_need(game, PATCH_NEEDS_UNITS);
    offline_touch(game, "b.c");
    assert_int_equal(offline_plan(game)->binding.missing.count, 1);
}

PLANNER_TEST(a_new_cpp_global_beside_a_live_one_needs_marks) {
    offline_write(game, "game.cpp", "int roll() { return 4; }\nint first = roll();\n");
    offline_edit(game, "game.cpp", "int first", "int second = roll();\nint first");
    const struct unit_rewrite *rewrite = &plan_and_need(game, PATCH_NEEDS_REWRITE)->rewrite;
    assert_int_equal(rewrite->kind, REWRITE_MARKS);
    assert_int_equal(rewrite->location.line, 2);
    assert_true(offline_match(game, "second")->is_new_global);
    assert_false(offline_match(game, "first")->is_new_global);
}

PLANNER_TEST(a_function_named_after_its_line_needs_its_running_name) {
    offline_write(game, "step.h",
                  "#define JOIN(a, b) a##b\n#define NAME(n) JOIN(step_, n)\n"
                  "#define STEP(value) int NAME(__LINE__)(void) { return value; }\n");
    offline_write(game, "game.c", "#include \"step.h\"\nSTEP(9)\n");
    offline_edit(game, "game.c", "STEP", "\nSTEP");
    struct patch *patch = plan_and_need(game, PATCH_NEEDS_REWRITE);
    assert_int_equal(patch->rewrite.kind, REWRITE_NAMES);
    char *text = patch_rewrite(patch, "int step_3(void);", NULL, &(struct diagnostic_list){0});
    assert_string_equal(text, "int step_2(void);");
    free(text);
}

PLANNER_TEST(a_new_member_with_a_constructor_needs_helpers) {
    offline_write(game, "game.cpp",
                  "struct Timer { int left; Timer() : left(3) {} };\n"
                  "struct Player { int health; };\nPlayer *player;\n");
    offline_edit(game, "game.cpp", "int health;", "int health; Timer timer;");
    assert_int_equal(plan_and_need(game, PATCH_NEEDS_REWRITE)->rewrite.kind, REWRITE_HELPERS);
}

static const char one_lambda[] =
    "int update() {\nauto first = [] { return 1; };\nint sum = 0;\nreturn first() + sum; }";

PLANNER_TEST(an_inserted_lambda_needs_the_front_end) {
    offline_write(game, "game.cpp", one_lambda);
    offline_edit(game, "game.cpp", "0", "[] { static int n; return n++; }()");
    plan_and_need(game, PATCH_NEEDS_LAMBDAS);
}

PLANNER_TEST(an_edit_beside_a_lambda_needs_no_front_end) {
    offline_write(game, "game.cpp", one_lambda);
    offline_edit(game, "game.cpp", "0", "5");
    assert_ready(game, "");
}

PLANNER_TEST(a_draft_that_changes_a_layout_needs_the_save) {
    offline_write(game, "game.c", "struct player { int health; } player;");
    offline_edit(game, "game.c", "int health;", "int armor, health;");
    offline_request(game)->is_draft = true;
    plan_and_need(game, PATCH_NEEDS_SAVE);
    assert_non_null(offline_plan(game)->migration);
}

PLANNER_TEST(a_draft_that_changes_only_code_is_ready) {
    offline_write(game, "game.c", "int update(void) { return 1; }");
    offline_edit(game, "game.c", "1", "2");
    offline_request(game)->is_draft = true;
    assert_ready(game, "");
}

/* ---- Refusals and warnings ---- */

PLANNER_TEST(a_second_definition_is_a_build_error_of_the_unit_that_adds_it) {
    offline_write(game, "a.c", "int score = 1;");
    offline_write(game, "b.c", "int lives = 1;");
    offline_write(game, "c.c", "int level = 1;");
    offline_edit(game, "b.c", "lives", "score");
    offline_touch(game, "c.c");
    const struct patch *patch = offline_plan(game);
    assert_string_equal(offline_codes(game), "duplicate-symbol");
    assert_true(patch->is_build_error);
    assert_true(patch->plan->units.items[0]->caused_error);
    assert_false(patch->plan->units.items[1]->caused_error);
}

PLANNER_TEST(a_changed_signature_with_a_caller_outside_the_edit_is_refused) {
    offline_write(game, "a.c", "int roll(int sides) { return sides; }");
    offline_write(game, "b.c", "int roll(int); int update(void) { return roll(6); }");
    offline_edit(game, "a.c", "int sides", "float sides");
    assert_refused(game, "stale-caller");
}

PLANNER_TEST(a_function_without_room_for_a_jump_is_refused) {
    offline_write(game, "game.c", "int update(void) { return 1; }");
    offline_add_flag(game, "game.c", "-fpatchable-function-entry=0");
    offline_edit(game, "game.c", "1", "2");
    assert_refused(game, "not-patchable");
}

PLANNER_TEST(a_unit_built_without_full_debug_info_is_refused) {
    offline_write(game, "game.c", "int update(void) { return 1; }");
    offline_add_flag(game, "game.c", "-g1");
    offline_edit(game, "game.c", "1", "2");
    assert_refused(game, "debug-info-missing");
}

PLANNER_TEST(an_alias_that_becomes_a_function_of_its_own_is_refused) {
    offline_write(game, "game.c", "int a(void) { return 1; } int b(void) __attribute__((alias(\"a\")));");
    offline_edit(game, "game.c", "__attribute__((alias(\"a\")));", "{ return 2; }");
    assert_refused(game, "folded-function");
}

PLANNER_TEST(a_new_variable_in_a_custom_section_is_refused) {
    offline_write(game, "game.c", "__attribute__((section(\"commands\"))) int jump = 1;");
    offline_edit(game, "game.c", "jump = 1", "jump = 1, duck = 2");
    assert_refused(game, "linker-section");
}

PLANNER_TEST(edited_data_in_assembly_is_refused) {
    offline_write(game, "game.c",
                  "int lives; __asm__(\".pushsection .rodata; .globl map; map: .long 1; .popsection\");");
    offline_edit(game, "game.c", ".long 1", ".long 2");
    assert_refused(game, "assembly-data");
}

PLANNER_TEST(a_thread_local_beyond_the_runtime_s_room_is_refused) {
    offline_write(game, "game.c", "int lives;");
    offline_edit(game, "game.c", ";", "; _Thread_local char scratch[5000];");
    assert_refused(game, "thread-local-room");
}

PLANNER_TEST(a_live_global_that_changes_its_class_is_refused) {
    offline_write(game, "game.cpp",
                  "struct A { int a; A() {} ~A() {} };\nstruct B { float b; B() {} ~B() {} };\nA one;\n");
    offline_edit(game, "game.cpp", "A one", "B one");
    assert_refused(game, "global-changes-class");
}

PLANNER_TEST(link_time_optimization_is_refused) {
    offline_write(game, "game.c", "int lives;");
    offline_touch(game, "game.c");
    offline_request(game)->objects.items[0].is_link_time_optimized = true;
    assert_refused(game, "link-time-optimized");
}

PLANNER_TEST(an_object_that_is_cut_off_or_unreadable_is_refused) {
    offline_write(game, "game.c", "int lives;");
    offline_touch(game, "game.c");
    offline_request(game)->objects.items[0].contents.size /= 2;
    assert_refused(game, "bad-object");
    offline_request(game)->objects.items[0].read_error = ENOENT;
    assert_refused(game, "bad-object");
}

PLANNER_TEST(another_number_of_same_named_statics_is_warned_of) {
    offline_write(game, "game.c", "void update(void) { { static int n; n++; } }");
    offline_edit(game, "game.c", "n++; }", "n++; } { static int n; n--; }");
    assert_ready(game, "twin-statics");
}

PLANNER_TEST(an_edited_dynamic_initializer_is_warned_of) {
    offline_write(game, "game.cpp", "int roll(int sides) { return sides; }\nint first = roll(6);\n");
    offline_edit(game, "game.cpp", "6", "8");
    assert_ready(game, "initializer-not-rerun");
}
