/* The soak's game. Its edits are new values for the macros that open the other files, and ../model.c mirrors all that
 * it computes. Only main.c includes headers of the system, so that the others compile in a moment. */
#pragma once

#include "numbers.h"

struct entity;

/* entities.c */
void entities_init(void);
/* Advances the main thread's entities. */
void entities_turn(void);
struct entity *entity_create(int id);
/* Advances an entity's values, and prints them. */
void entity_turn(struct entity *entity);
/* Counts in the entity. Returns whether it agreed with the caller's own count. */
_Bool entity_tick(struct entity *entity, long ticks);

/* rules.c */
void rules_turn(void);
int rules_step(int id);

/* work.c: what a worker does between its ticks. Returns the file's stamp. */
int work(void);

/* script.c: the coroutine */
void script_run(void);

/* hazards.c */
void hazard_visit(enum site site);
void hazards_print(void);

/* main.c */
void script_yield(void);
void *allocate(unsigned long size);
void release(void *block);
void print_number(const char *before, long number);
_Bool guard(void (*function)(void *));
