/* The main thread's entities are a ring that runs through an array and the heap. */
#define FLAW
#define STAMP 0

#include "entity.h"
#include "game.h"

static struct entity array[IN_ARRAY];
static struct entity *head;
static int *cursor; /* into the middle of one */

struct entity *entity_create(int id) {
    struct entity *entity = id < IN_ARRAY ? &array[id] : allocate(sizeof *entity);
    entity->id = id;
    entity->label[0] = (char)(id + 1);
    return entity;
}

void entities_init(void) {
    struct entity *last = head = entity_create(0);
    for (int id = 1; id < IN_ARRAY + ON_HEAP; id++)
        last = last->next = entity_create(id);
    last->next = head;
    cursor = &last->id;
}

#define ADVANCE(type, name)                                                                                            \
    entity->name = (type)(((long)entity->name + step) % VALUE_LIMIT);                                                  \
    print_number(",", (long)entity->name);

void entity_turn(struct entity *entity) {
    int step = rules_step(entity->id);
    print_number(" #", entity->label[0]);
    FIELDS(ADVANCE)
}

void entities_turn(void) {
    FLAW;
    print_number(" entities=", STAMP);
    print_number(" cursor=", *cursor);
    struct entity *entity = head;
    do {
        entity_turn(entity);
        entity = entity->next;
    } while (entity != head);
}

/* The workers call this all the time, so a pause often finds one in here. */
_Bool entity_tick(struct entity *entity, long ticks) {
    struct entity *copy = allocate(sizeof *copy);
    *copy = *entity;
    entity->ticks = copy->ticks + 1;
    _Bool agrees = copy->ticks == ticks && copy->label[0] == entity->id + 1;
    release(copy);
    return agrees;
}
