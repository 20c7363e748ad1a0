/* A pool by itself, as in a release build: this test doesn't link the runtime. */
#define GRAFT_DISABLED
#include "include/graft_pool.h"
#include "support/test.h"

struct enemy {
    int id;
    int visits;
    char name[5];
};

GRAFT_POOL(enemy_pool, struct enemy);

static struct enemy_pool enemies;

static void fill(uint32_t capacity, int count) {
    enemy_pool_deinit(&enemies);
    assert_true(enemy_pool_init(&enemies, capacity));
    for (int i = 0; i < count; i++) {
        struct enemy *enemy = enemy_pool_add(&enemies);
        assert_non_null(enemy);
        enemy->id = i;
    }
}

static void visit(void *object) {
    ((struct enemy *)object)->visits++;
}

TEST(a_zeroed_pool_is_empty) {
    struct enemy_pool pool = {0};
    assert_null(enemy_pool_add(&pool));
    assert_null(enemy_pool_next(&pool, NULL));
    assert_null(enemy_pool_get(&pool, (struct graft_handle){0, 1}));
    assert_false(enemy_pool_remove(&pool, NULL));
    assert_int_equal(enemy_pool_count(&pool), 0);
    enemy_pool_deinit(&pool);
}

TEST(objects_are_contiguous_up_to_the_capacity) {
    fill(3, 0);
    struct enemy *first = enemy_pool_add(&enemies);
    assert_ptr_equal(enemy_pool_add(&enemies), first + 1);
    assert_ptr_equal(enemy_pool_add(&enemies), first + 2);
    assert_null(enemy_pool_add(&enemies));
    assert_int_equal(enemy_pool_count(&enemies), 3);
    fill(0, 0);
    assert_null(enemy_pool_add(&enemies));
}

TEST(a_handle_stays_stale_when_its_slot_is_reused) {
    fill(2, 2);
    struct enemy *enemy = &enemies.items[1];
    struct graft_handle old = enemy_pool_handle(&enemies, enemy);
    assert_ptr_equal(enemy_pool_get(&enemies, old), enemy);
    assert_true(enemy_pool_remove(&enemies, enemy));
    assert_null(enemy_pool_get(&enemies, old));

    enemy->id = 99; /* as a loop's body may, after it has removed its object */
    assert_ptr_equal(enemy_pool_add(&enemies), enemy);
    assert_int_equal(enemy->id, 0);
    assert_null(enemy_pool_get(&enemies, old));
    assert_ptr_equal(enemy_pool_get(&enemies, enemy_pool_handle(&enemies, enemy)), enemy);
}

TEST(what_is_not_a_live_object_is_turned_down) {
    fill(4, 2);
    struct enemy stranger = {0};
    assert_true(enemy_pool_remove(&enemies, &enemies.items[1]));
    struct enemy *wrong[] = {NULL,
                             &stranger,
                             &enemies.items[1],
                             &enemies.items[3],
                             &enemies.items[4],
                             (struct enemy *)&enemies.items[0].visits};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_null(enemy_pool_get(&enemies, enemy_pool_handle(&enemies, wrong[i])));
        assert_false(enemy_pool_remove(&enemies, wrong[i]));
    }
    assert_null(enemy_pool_get(&enemies, (struct graft_handle){UINT32_MAX, 1}));
    assert_null(enemy_pool_get(&enemies, (struct graft_handle){1, 2})); /* the free slot's own generation */
    assert_int_equal(enemy_pool_count(&enemies), 1);
}

TEST(a_slot_is_retired_before_its_generation_repeats) {
    fill(1, 1);
    struct graft_handle oldest = enemy_pool_handle(&enemies, enemies.items);
    enemies.slots.table[0].generation = UINT32_MAX;
    assert_true(enemy_pool_remove(&enemies, enemies.items));
    assert_null(enemy_pool_add(&enemies));
    assert_null(enemy_pool_get(&enemies, oldest));
}

TEST(loops_visit_each_live_object_once) {
    fill(8, 5);
    enemy_pool_remove(&enemies, &enemies.items[0]);
    enemy_pool_remove(&enemies, &enemies.items[3]);
    enemy_pool_each(&enemies, visit);
    assert_int_equal(enemy_pool_each_guarded(&enemies, visit), 0);
    for (struct enemy *enemy = enemy_pool_next(&enemies, NULL); enemy; enemy = enemy_pool_next(&enemies, enemy))
        visit(enemy);
    const int expected[8] = {0, 3, 3, 0, 3};
    assert_non_null(enemies.items);
    for (int i = 0; i < 8; i++)
        assert_int_equal(enemies.items[i].visits, expected[i]);
}

static int removals;

static void remove_self_and_neighbour(void *object) {
    struct enemy *enemy = object;
    assert_int_equal(enemy->id % 2, 0);
    removals += enemy_pool_remove(&enemies, enemy + 1) + enemy_pool_remove(&enemies, enemy);
}

TEST(a_loop_may_remove_objects) {
    fill(6, 6);
    enemy_pool_each(&enemies, remove_self_and_neighbour);
    assert_int_equal(removals, 6);
    assert_int_equal(enemy_pool_count(&enemies), 0);
}

TEST(random_use_agrees_with_a_list_of_all_handles) {
    enum {
        CAPACITY = 16,
        STEPS = 3000
    };
    static struct graft_handle handles[STEPS];
    static bool alive[STEPS];
    uint32_t random = 1, made = 0, count = 0;
    fill(CAPACITY, 0);
    for (int step = 0; step < STEPS; step++) {
        random = random * 1664525 + 1013904223;
        struct enemy *enemy = &enemies.items[(random >> 16) % CAPACITY];
        if (random >> 30 == 0) {
            enemy = enemy_pool_add(&enemies);
            assert_int_equal(enemy != NULL, count < CAPACITY);
            if (enemy) {
                enemy->id = (int)made;
                handles[made] = enemy_pool_handle(&enemies, enemy);
                alive[made++] = true, count++;
            }
        } else {
            int id = enemy->id;
            if (enemy_pool_remove(&enemies, enemy))
                alive[id] = false, count--;
        }
        assert_int_equal(enemy_pool_count(&enemies), count);
        for (uint32_t i = 0; i < made; i++) {
            enemy = enemy_pool_get(&enemies, handles[i]);
            assert_int_equal(enemy ? enemy->id : -1, alive[i] ? (int)i : -1);
        }
    }
    assert_true(made > 10 * CAPACITY);
}

TEST(a_copy_brings_back_objects_handles_and_free_slots) {
    fill(5, 3);
    struct graft_handle kept = enemy_pool_handle(&enemies, &enemies.items[2]);
    enemy_pool_remove(&enemies, &enemies.items[1]);
    struct enemy_pool checkpoint;
    assert_true(enemy_pool_init(&checkpoint, 3));
    assert_true(enemy_pool_copy(&checkpoint, &enemies));

    enemy_pool_remove(&enemies, &enemies.items[2]);
    for (struct enemy *enemy; (enemy = enemy_pool_add(&enemies));)
        enemy->id = 99;
    assert_false(enemy_pool_copy(&checkpoint, &enemies));
    assert_true(enemy_pool_copy(&enemies, &checkpoint));
    enemy_pool_deinit(&checkpoint);

    assert_int_equal(enemy_pool_count(&enemies), 2);
    assert_int_equal(enemy_pool_get(&enemies, kept)->id, 2);
    assert_int_equal(enemies.items[4].id, 0);
    assert_ptr_equal(enemy_pool_add(&enemies), &enemies.items[1]);
    assert_ptr_equal(enemy_pool_add(&enemies), &enemies.items[3]);
    assert_int_equal(enemy_pool_count(&enemies), 4);
    assert_non_null(enemy_pool_get(&enemies, enemy_pool_handle(&enemies, &enemies.items[3])));

    assert_true(enemy_pool_copy(&enemies, &checkpoint)); /* which is empty now */
    assert_null(enemy_pool_next(&enemies, NULL));
}
