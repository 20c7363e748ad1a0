/* Which edits change a type, which field takes over from which, and how each value is converted. */
#include "patch/data/migration.h"
#include "unit/migration_plan.h"

#define ENEMY(fields) "struct enemy { " fields " } boss;"

static uint32_t index_of(const struct migration_plan *plan, const struct wire_type *type) {
    return (uint32_t)(type - plan->types);
}

/* The runtime's answer when it meets an object that has no conversion. */
static void expect_unconvertible(const struct migration_plan *plan, const struct wire_type *type, const char *variable,
                                 const char *code, const char *message) {
    assert_true(type->flags & (WIRE_UNCONVERTIBLE | WIRE_ONLY_IF_ZERO));
    expect_refusal(plan,
                   (struct wire_migration_report){.refusal = WIRE_REFUSED_UNCONVERTIBLE, .type = index_of(plan, type)},
                   variable, code, message);
}

/* ---- Comparing types ---- */

PLANNER_TEST(a_typedef_or_a_qualifier_changes_no_layout) {
    offline_write(game, "game.c", "typedef int points; " ENEMY("int hp;"));
    offline_edit(game, "game.c", "int hp", "volatile points hp");
    assert_null(offline_plan(game)->migration);
}

PLANNER_TEST(an_enumerator_at_the_end_changes_no_layout) {
    offline_write(game, "game.c", "enum mood { CALM, ANGRY } mood;");
    offline_edit(game, "game.c", "ANGRY", "ANGRY, AFRAID");
    assert_null(offline_plan(game)->migration);
}

PLANNER_TEST(one_tag_in_two_units_is_two_types) {
    offline_write(game, "other.c", "static struct enemy { int hp, x; } minion; int hp(void) { return minion.hp; }");
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int hp, x;"), "hp, x", "x, hp");
    assert_true(type_of(&plan, "boss")->flags & WIRE_CHANGED);
    assert_false(type_of(&plan, "minion")->flags & WIRE_CHANGED);
}

PLANNER_TEST(a_struct_changes_with_a_struct_inside_it_but_not_with_one_that_it_points_at) {
    struct migration_plan plan =
        plan_edit(game, "game.c",
                  "struct at { int x; }; struct { struct at at; int hp; } boss; struct { struct at *at; } camera;",
                  "int x;", "int x, y;");
    expect_fields(&plan, "boss", " at:0>0 hp:4>8");
    assert_false(type_of(&plan, "camera")->flags & WIRE_CHANGED);
    assert_ptr_equal(&plan.types[type_of_field(&plan, "camera", "at")->target], type_of_field(&plan, "boss", "at"));
}

PLANNER_TEST(units_that_would_disagree_on_a_layout_are_refused) {
    offline_write(game, "enemy.h", "struct enemy { int hp; };\n");
    offline_write(game, "a.c", "#define ARMOR int\n#include \"enemy.h\"\nstruct enemy a;");
    offline_write(game, "b.c", "#define ARMOR long\n#include \"enemy.h\"\nstruct enemy b;");
    offline_edit(game, "enemy.h", "int hp;", "int hp; ARMOR armor;");
    assert_refused(game, "layout-not-shared");
}

/* ---- Matching fields ---- */

PLANNER_TEST(fields_are_matched_by_name) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int hp; char rank; int x;"),
                                           "int hp; char rank; int x;", "int x; float speed; int hp;");
    expect_fields(&plan, "boss", " hp:0>8 -rank x:8>0 +4");
    assert_false(root_of(&plan, "boss")->moves);
    expect_summary(&plan, "boss", 1, "enemy: added speed; removed rank; reordered hp; 1 object converted");
}

PLANNER_TEST(a_field_of_the_same_type_between_the_same_neighbours_is_a_rename) {
    struct migration_plan plan =
        plan_edit(game, "game.c", ENEMY("int x, hp, y;"), "int x, hp,", "long id; int x, health,");
    expect_fields(&plan, "boss", " x:0>8 hp:4>12 y:8>16 +0");
    assert_true(root_of(&plan, "boss")->moves);
    expect_summary(&plan, "boss", 1200, "enemy 12 → 24 bytes: added id; renamed hp to health; 1,200 objects moved");
}

PLANNER_TEST(a_field_of_another_name_and_type_is_no_rename) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int x; int hp;"), "int hp", "float speed");
    expect_fields(&plan, "boss", " x:0>0 -hp +4");
}

PLANNER_TEST(a_field_is_found_inside_an_anonymous_struct) {
    struct migration_plan plan =
        plan_edit(game, "game.c", ENEMY("int hp, x;"), "int hp, x;", "struct { int y, x; }; int hp;");
    expect_fields(&plan, "boss", " hp:0>8 x:4>4 +0");
}

PLANNER_TEST(bases_that_change_places_are_matched_member_by_member) {
    struct migration_plan plan = plan_edit(
        game, "game.cpp", "struct body { int x; }; struct mind { int mood; }; struct enemy : body, mind {} boss;",
        "body, mind", "mind, body");
    expect_fields(&plan, "boss", " body:0>4 x:0>4 mind:4>0 mood:4>0");
}

/* ---- Conversions ---- */

PLANNER_TEST(a_number_is_converted_unless_only_its_sign_changes) {
    struct migration_plan plan =
        plan_edit(game, "game.c", ENEMY("int hp; int id;"), "int hp; int id;", "float hp; unsigned id;");
    const struct wire_type *hp = type_of_field(&plan, "boss", "hp");
    assert_int_equal(hp->old.number, WIRE_NUMBER_SIGNED);
    assert_int_equal(hp->new.number, WIRE_NUMBER_FLOAT);
    assert_int_equal(hp->flags, WIRE_CHANGED);
    assert_int_equal(type_of_field(&plan, "boss", "id")->flags, 0);
}

PLANNER_TEST(a_bit_field_is_placed_by_its_bits) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("unsigned rank : 3, hp : 4;"), "rank : 3", "rank : 9");
    const struct wire_field *hp = &plan.fields[type_of(&plan, "boss")->first + 1];
    assert_int_equal(8 * hp->old_offset + hp->old_shift, 3);
    assert_int_equal(8 * hp->new_offset + hp->new_shift, 9);
    assert_int_equal(hp->new_bits, 4);
}

PLANNER_TEST(fields_that_stay_together_are_copied_at_once) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int x, y, z, hp;"), "z, hp", "z, armor, hp");
    const struct wire_type *enemy = type_of(&plan, "boss");
    assert_int_equal(plan.fields[enemy->first].run_count, 3);
    assert_int_equal(plan.fields[enemy->first].run_size, 12);
    assert_true(enemy->flags & WIRE_SIMPLE);
}

PLANNER_TEST(enumerators_are_converted_by_name) {
    struct migration_plan plan = plan_edit(game, "game.c", "enum mood { CALM, ANGRY, AFRAID, DEAD } mood;",
                                           "CALM, ANGRY, AFRAID, DEAD", "AFRAID, CALM, DEAD");
    const struct wire_type *mood = type_of(&plan, "mood");
    const struct wire_value expected[] = {{0, 1, false}, {2, 0, false}, {3, 2, false}, {1, 0, true}};
    assert_int_equal(mood->count, 4);
    assert_memory_equal(&plan.values[mood->first], expected, sizeof expected);
    expect_refusal(&plan,
                   (struct wire_migration_report){
                       .refusal = WIRE_REFUSED_REMOVED_ENUMERATOR, .type = index_of(&plan, mood), .value = 1},
                   "mood", "layout-unconvertible",
                   "mood.ANGRY is removed, but the variable mood still holds the value ANGRY, which is gone.");
}

PLANNER_TEST(an_array_of_char_is_cut_short_as_text) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("char name[16];"), "16", "4");
    const struct wire_type *name = type_of_field(&plan, "boss", "name");
    assert_int_equal(name->old.count, 16);
    assert_int_equal(name->new.count, 4);
    assert_true(name->flags & WIRE_TEXT);
}

PLANNER_TEST(a_union_may_gain_a_member) {
    struct migration_plan plan =
        plan_edit(game, "game.c", "union value { int count; } value;", "int count;", "int count; double time;");
    assert_true(type_of(&plan, "value")->flags & WIRE_CHANGED);
    assert_false(type_of(&plan, "value")->flags & (WIRE_ONLY_IF_ZERO | WIRE_UNCONVERTIBLE));
}

/* ---- Refusals ---- */

PLANNER_TEST(a_union_whose_bytes_would_move_must_be_empty) {
    struct migration_plan plan = plan_edit(
        game, "game.c", "struct at { int x, y; }; union value { struct at at; long id; } value;", "x, y", "y, x");
    expect_unconvertible(
        &plan, type_of(&plan, "value"), "value", "layout-unconvertible",
        "at.x is reordered, but it is in a union in the variable value, and nothing says which member is in use.");
}

PLANNER_TEST(a_number_that_becomes_a_pointer_must_be_zero) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int target;"), "int target", "char *target");
    expect_unconvertible(
        &plan, type_of_field(&plan, "boss", "target"), "boss", "layout-unconvertible",
        "enemy.target changes from int to char *, but the variable boss holds a value that has no conversion");
}

PLANNER_TEST(bytes_that_are_sized_by_a_changed_struct_must_be_zero) {
    struct migration_plan plan =
        plan_edit(game, "game.c", ENEMY("int hp;") "char saved[sizeof boss];", "hp", "armor, hp");
    expect_unconvertible(&plan, type_of(&plan, "saved"), "saved", "layout-untyped",
                         "saved changes from char[4] to char[8], but the variable saved has bytes that may be a enemy "
                         "in its old layout");
}

PLANNER_TEST(a_report_that_is_cut_short_is_a_failure) {
    struct migration_plan plan = plan_edit(game, "game.c", ENEMY("int hp;"), "hp", "armor, hp");
    struct diagnostic_list errors = {0};
    migration_finish(plan.patch->migration, false, "", 1, &(struct buffer){0}, &errors);
    assert_int_equal(errors.count, 1);
    assert_int_equal(errors.items[0]->kind, DIAGNOSTIC_MIGRATION_FAILED);
    list_deinit(&errors, diagnostic_destroy);
}

/* ---- Containers. One test has them all, since the library's headers take most of a second to compile. ---- */

PLANNER_TEST(each_container_is_described_by_its_own_rules) {
    offline_write(game, "game.cpp",
                  "#include <deque>\n#include <list>\n#include <optional>\n#include <set>\n"
                  "struct enemy { int hp; };\n"
                  "struct { std::list<enemy> list; std::optional<enemy> boss; std::deque<enemy> wave; std::set<enemy "
                  "*> seen; } *level;\n"
                  "long first() { return level->list.front().hp; }");
    offline_edit(game, "game.cpp", "int hp", "long hp");
    struct migration_plan plan = plan_migration(game);
    const struct wire_field *members = &plan.fields[plan.types[type_of(&plan, "level")->target].first];
    const struct wire_type *boss = &plan.types[members[1].type], *inner[4];
    for (size_t i = 0; i < 4; i++) /* the base class or the member that does the work */
        inner[i] = &plan.types[plan.fields[plan.types[members[i].type].first].type];

    assert_int_equal(inner[0]->container.kind, WIRE_CONTAINER_LIST);
    assert_true(plan.types[inner[0]->container.node].flags & WIRE_CHANGED);

    const struct wire_field *value = &plan.fields[boss->first + 1];
    assert_int_equal(boss->tag.offset, sizeof(int));
    assert_true(value->hints & WIRE_HINT_ALTERNATIVE);
    assert_int_equal(plan.types[value->type].new.size, sizeof(long));

    expect_unconvertible(
        &plan, inner[2], "level", "layout-of-class",
        "enemy.hp changes from int to long int, but the variable level holds a std::deque, whose elements can't move.");
    expect_unconvertible(
        &plan, inner[3], "level", "layout-of-class",
        "enemy.hp changes from int to long int, but the variable level holds a set or a map, whose keys are addresses "
        "that would change.");
}
